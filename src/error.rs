//! Failures. The message lives in a fixed buffer for each thread, so that a failing query
//! allocates nothing and a `Result` stays one word wide.

use arrayvec::ArrayString;
use std::cell::RefCell;
use std::collections::TryReserveError;
use std::fmt::{self, Write};

/// Room for a few paths and their causes. A longer message is cut.
const MESSAGE_BYTES: usize = 2048;

thread_local! {
    /// Always ends in its only NUL.
    static MESSAGE: RefCell<Message> = const { RefCell::new(Message(ArrayString::new_const())) };
}

/// The kind of a failure. `fail!` makes one and records its message.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Error {
    Argument,
    Memory,
    File,
    Limit,
    Internal,
}

pub type Result<T> = std::result::Result<T, Error>;

/// `fail!(Argument, "margin is {margin}")` is an `Error::Argument` with that message.
#[macro_export]
macro_rules! fail {
    ($kind:ident, $($message:tt)+) => {
        $crate::error::Error::$kind.saying(format_args!($($message)+))
    };
}

/// Returns `fail!(..)` unless the condition holds.
#[macro_export]
macro_rules! ensure {
    ($condition:expr, $($failure:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err($crate::fail!($($failure)+));
        }
    };
}

impl Error {
    #[cold]
    pub fn saying(self, text: fmt::Arguments) -> Self {
        let mut message = Message(ArrayString::new());
        // An error here only means that the text was cut short.
        let _ = message.write_fmt(text);
        message.0.push('\0');
        MESSAGE.set(message);
        self
    }

    /// Puts a place, such as a file or a link, before the message.
    #[cold]
    pub fn within(self, place: impl fmt::Display) -> Self {
        let inner = MESSAGE.with_borrow(|message| message.0);
        self.saying(format_args!("{place}: {}", inner.trim_end_matches('\0')))
    }
}

/// Lends this thread's last message: NUL-terminated, or empty if nothing has failed.
pub fn with_message<T>(read: impl FnOnce(&str) -> T) -> T {
    MESSAGE.with_borrow(|message| read(&message.0))
}

impl From<TryReserveError> for Error {
    fn from(cause: TryReserveError) -> Self {
        fail!(Memory, "out of memory: {cause}")
    }
}

struct Message(ArrayString<MESSAGE_BYTES>);

impl Write for Message {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for letter in text.chars().filter(|&letter| letter != '\0') {
            if self.0.remaining_capacity() <= letter.len_utf8() {
                return Err(fmt::Error);
            }
            self.0.push(letter);
        }
        Ok(())
    }
}
