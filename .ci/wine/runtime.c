/* What Rust's standard library takes from the static half of Microsoft's C runtime, which Debian
   cannot have. Enough for a test DLL only: no static initialiser is run. */
#define IN_SECTION(name) __attribute__((used, section(name)))

/* The linker sorts sections by the text after `$`, so these bracket the thread-local data and the
   thread callbacks. */
IN_SECTION(".tls") static char data_begin;
IN_SECTION(".tls$ZZZ") static char data_end;
IN_SECTION(".CRT$XLA") static const void* const before_callbacks = 0;
IN_SECTION(".CRT$XLZ") static const void* const after_callbacks = 0;

unsigned long _tls_index;

/* IMAGE_TLS_DIRECTORY64, which the linker finds by this name. */
const struct {
  const void *begin, *end, *index, *callbacks;
  unsigned zero_fill, characteristics;
} _tls_used = {&data_begin, &data_end, &_tls_index, &before_callbacks + 1, 0, 0};

/* Referred to, never read. */
int _fltused;
const void* type_info_methods __asm__("??_7type_info@@6B@");

/* libgcc has the stack probe under another name. */
__attribute__((naked)) void __chkstk(void) { __asm__("jmp ___chkstk_ms"); }

int _DllMainCRTStartup(void* module, unsigned long reason, void* reserved) { return 1; }
