//! Reports a panic without its message, which may quote a value: standard error ends up in logs.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::io::Write;

pub fn report_without_values() {
    std::panic::set_hook(Box::new(|panic| {
        let place = panic.location().map(|place| format!(" at {place}")).unwrap_or_default();
        // Only a message that was not formatted is sure to be our own words.
        let reason = panic.payload().downcast_ref::<&str>();
        let reason = reason.unwrap_or(&"the details are left out, since they may hold values");
        let mut log = std::io::stderr().lock();
        _ = writeln!(log, "error: helm-layers panicked{place}, which is a bug: {reason}");
        let backtrace = Backtrace::capture();
        if backtrace.status() == BacktraceStatus::Captured {
            _ = writeln!(log, "{backtrace}");
        }
    }));
}
