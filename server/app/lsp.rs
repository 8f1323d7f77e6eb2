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
mod fixes;
mod framing;
mod from_lsp;
mod lifetime;
mod outlines;
mod pages;
mod position;
mod preview_files;
mod publish;
mod server;
mod state;
mod to_lsp;
mod transport;
mod tree;
mod windows_uri;

use std::path::PathBuf;
use std::process::ExitCode;

use tower_lsp_server::LspService;

use server::Server;

pub fn serve(current_folder: PathBuf) -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_time()
        .thread_stack_size(crate::STACK_SIZE)
        .build();
    let runtime = runtime.expect("a runtime without I/O needs nothing that can be refused");
    let methods = LspService::build(|client| Server::new(client, current_folder))
        .custom_method("helmLayers/preview", Server::preview)
        .custom_method("helmLayers/targets", Server::targets)
        .custom_method("helmLayers/blame", Server::blame)
        .custom_method("helmLayers/outputRanges", Server::output_ranges)
        .custom_method("helmLayers/page", Server::page)
        .custom_method("helmLayers/pageSource", Server::page_source)
        .custom_method("helmLayers/pageRanges", Server::page_ranges)
        .custom_method("helmLayers/environments", Server::environments)
        .custom_method("helmLayers/layers", Server::layers);
    #[cfg(debug_assertions)]
    let methods = methods.custom_method("helmLayers/panic", Server::panic);
    let (service, socket) = methods.finish();
    let server = service.inner().clone();
    runtime.block_on(transport::serve(service, socket));
    // Nobody waits for the work that is still running.
    runtime.shutdown_background();
    server.finish().into()
}
