//! Ends the process when its client has gone, whatever work is still running.

use std::time::Duration;

use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::server::Server;

/// How long the answers that are under way may still take.
const GRACE: Duration = Duration::from_secs(2);
const CHECK_INTERVAL: Duration = Duration::from_secs(1);

pub fn end_soon(server: Server) {
    std::thread::spawn(move || {
        std::thread::sleep(GRACE);
        end(&server)
    });
}

/// Another child of the editor may hold our input open after the editor has died.
pub fn end_with_process(server: Server, id: u32) {
    let (Ok(mut system), id) = (System::new(), Pid::from_u32(id)) else { return };
    let mut is_running = move || {
        let wanted = ProcessRefreshKind::nothing().without_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&[id]), true, wanted);
        system.process(id).is_some_and(|process| process.status() != ProcessStatus::Zombie)
    };
    // A client outside our container, or on another machine, names a process that cannot be seen.
    if is_running() {
        std::thread::spawn(move || {
            while is_running() {
                std::thread::sleep(CHECK_INTERVAL);
            }
            end(&server)
        });
    }
}

fn end(server: &Server) {
    std::process::exit(server.finish().into())
}
