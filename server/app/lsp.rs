//! The language server. Each handler converts in, asks `analysis`, and converts out.
//!
//! Handlers interleave at every await, so each changes the state or takes its snapshot before its
//! first one. The work itself runs on other threads.

mod blame;
mod capabilities;
mod commands;
mod documents;
mod editing;
mod extensions;
mod from_lsp;
mod outlines;
mod pages;
mod position;
mod preview_files;
mod publish;
mod server;
mod state;
mod to_lsp;
mod tree;

use std::path::PathBuf;
use std::process::ExitCode;

use tower_lsp_server::LspService;

use server::Server;

/// Requests in flight. Some wait for a person, such as one that offers a choice.
const CONCURRENCY: usize = 64;

pub fn serve(current_folder: PathBuf) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(crate::STACK_SIZE)
        .build();
    let runtime = runtime.expect("a runtime without I/O needs nothing that can be refused");
    let (service, socket) = LspService::build(|client| Server::new(client, current_folder))
        .custom_method("helmLayers/preview", Server::preview)
        .custom_method("helmLayers/targets", Server::targets)
        .custom_method("helmLayers/blame", Server::blame)
        .custom_method("helmLayers/outputRanges", Server::output_ranges)
        .custom_method("helmLayers/page", Server::page)
        .custom_method("helmLayers/pageSource", Server::page_source)
        .custom_method("helmLayers/pageRanges", Server::page_ranges)
        .custom_method("helmLayers/environments", Server::environments)
        .custom_method("helmLayers/layers", Server::layers)
        .finish();
    let server = service.inner().clone();
    let transport = tower_lsp_server::Server::new(tokio::io::stdin(), tokio::io::stdout(), socket);
    runtime.block_on(transport.concurrency_level(CONCURRENCY).serve(service));
    // A thread may still be blocked on standard input.
    runtime.shutdown_background();
    if server.finish() { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
