/* Rust's standard library imports this from bcryptprimitives.dll, which wine 8 does not have. */
#include <windows.h>

#include <ntsecapi.h>

__declspec(dllexport) BOOL ProcessPrng(BYTE* bytes, SIZE_T count) {
  return RtlGenRandom(bytes, (ULONG)count);
}
