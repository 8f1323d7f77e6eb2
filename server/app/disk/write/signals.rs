//! Holds back the signals that would end the process while it has temporary files.

use std::sync::atomic::{AtomicI32, Ordering};

use libc::{SIG_IGN, c_int, sighandler_t};

#[cfg(unix)]
const ENDING: [c_int; 4] = [libc::SIGINT, libc::SIGTERM, libc::SIGHUP, libc::SIGQUIT];
#[cfg(not(unix))]
const ENDING: [c_int; 2] = [libc::SIGINT, libc::SIGTERM];

/// The latest signal, or 0.
static CAUGHT: AtomicI32 = AtomicI32::new(0);

/// When it is dropped, a signal that came meanwhile takes effect. There is one at a time.
pub struct Deferred {
    handlers_before: Vec<(c_int, sighandler_t)>,
}

impl Deferred {
    pub fn new() -> Deferred {
        extern "C" fn catch(signal: c_int) {
            CAUGHT.store(signal, Ordering::SeqCst);
        }
        let handlers = ENDING.map(|signal| (signal, catch as *const () as sighandler_t));
        // Past a limit on file size, the write then fails as it does on a full disk.
        #[cfg(unix)]
        let handlers = handlers.into_iter().chain([(libc::SIGXFSZ, SIG_IGN)]);
        let install = |(signal, handler)| {
            // SAFETY: The handler only stores to an atomic.
            unsafe {
                let before = libc::signal(signal, handler);
                // What `nohup` ignores stays ignored.
                if before == SIG_IGN {
                    libc::signal(signal, SIG_IGN);
                }
                (signal, before)
            }
        };
        Deferred { handlers_before: handlers.into_iter().map(install).collect() }
    }

    pub fn have_come(&self) -> bool {
        CAUGHT.load(Ordering::SeqCst) != 0
    }
}

impl Drop for Deferred {
    fn drop(&mut self) {
        for &(signal, handler) in &self.handlers_before {
            // SAFETY: The handler is the one that `signal` had.
            unsafe { libc::signal(signal, handler) };
        }
        if let signal @ 1.. = CAUGHT.swap(0, Ordering::SeqCst) {
            // SAFETY: Any signal may be raised.
            unsafe { libc::raise(signal) };
        }
    }
}
