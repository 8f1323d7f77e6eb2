//! Carries messages between the standard streams and the service.
//!
//! The transport of `tower-lsp-server` ends at the first malformed message or panic, leaves `$/`
//! requests unanswered, and waits for ever for a client that left a question open.

use std::collections::VecDeque;
use std::io::{self, Write};
use std::panic::AssertUnwindSafe;
use std::pin::pin;
use std::sync::Arc;

use futures_util::future::{Either, select};
use futures_util::{FutureExt, SinkExt, StreamExt};
use serde::{Deserialize, Serialize};
use serde_json::Value as Json;
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::sync::{OwnedSemaphorePermit, Semaphore, oneshot};
use tower_lsp_server::jsonrpc::{Error, Id, Request, Response, Result};
use tower_lsp_server::{ClientSocket, LspService};
use tower_service::Service;

use super::server::Server;
use super::{framing, from_lsp, lifetime};

/// Requests in flight. Some wait for a person, such as one that offers a choice.
const CONCURRENCY: usize = 64;
const CANCEL: &str = "$/cancelRequest";

enum Incoming {
    Call(Request),
    Answer(Response),
    Malformed(Id, Error),
}

/// A call, or the response that refuses a malformed one.
type Queued = std::result::Result<Request, Response>;

/// Returns after `exit` or the end of the input, when all answers are written.
pub async fn serve(mut service: LspService<Server>, socket: ClientSocket) {
    let server = service.inner().clone();
    let (input, mut answered) = read_input(server.clone());
    let (output, written) = write_output(server.clone());
    let (mut calls, mut answers) = socket.split();
    let (to_client, sender) = (output.clone(), server.clone());
    let forwarding = tokio::spawn(async move {
        while let Some(call) = calls.next().await {
            // Work that was under way at the shutdown has nothing more to tell.
            if call.id().is_some() || !sender.state().is_shut_down {
                _ = to_client.send(encode(&call)).await;
            }
        }
    });
    tokio::spawn(async move {
        while let Some(answer) = answered.recv().await {
            _ = answers.send(answer).await;
        }
    });

    let mut queue =
        Queue { input, waiting: VecDeque::new(), places: Arc::new(Semaphore::new(CONCURRENCY)) };
    while let Some((message, place)) = queue.next(&mut service).await {
        match message {
            Err(refusal) => _ = output.send(encode(&refusal)).await,
            Ok(call) if call.method() == "exit" => {
                lifetime::end_soon(server.clone());
                // This cancels the requests in flight.
                _ = service.call(call).await;
                break;
            }
            Ok(call) => {
                let (response, output) = (respond(&mut service, call), output.clone());
                let mut work = Box::pin(async move {
                    if let Some(response) = response.await {
                        _ = output.send(encode(&response)).await;
                    }
                    drop(place);
                });
                // Each handler runs up to its first await before the next message is looked at.
                if work.as_mut().now_or_never().is_none() {
                    tokio::spawn(work);
                }
            }
        }
    }
    forwarding.abort();
    drop(output);
    _ = written.await;
}

/// Hands out the messages in order, each request when it has a place among those in flight.
struct Queue {
    input: UnboundedReceiver<Queued>,
    waiting: VecDeque<Queued>,
    places: Arc<Semaphore>,
}

impl Queue {
    async fn next(
        &mut self,
        service: &mut LspService<Server>,
    ) -> Option<(Queued, Option<OwnedSemaphorePermit>)> {
        if self.waiting.is_empty() {
            self.waiting.push_back(self.input.recv().await?);
        }
        while self.waiting[0].as_ref().is_ok_and(|call| call.id().is_some()) {
            let place = pin!(self.places.clone().acquire_owned());
            let event = match select(place, pin!(self.input.recv())).await {
                Either::Left((place, _)) => Either::Left(place),
                Either::Right((None, place)) => Either::Left(place.await),
                Either::Right((Some(message), _)) => Either::Right(message),
            };
            match event {
                Either::Left(place) => return Some((self.waiting.pop_front()?, place.ok())),
                // It goes past the others, since it may be all that can free a place.
                Either::Right(Ok(call)) if call.method() == CANCEL && call.id().is_none() => {
                    self.cancel_waiting(&call);
                    respond(service, call).await;
                }
                Either::Right(message) => self.waiting.push_back(message),
            }
        }
        Some((self.waiting.pop_front()?, None))
    }

    fn cancel_waiting(&mut self, cancellation: &Request) -> Option<()> {
        let id = Id::deserialize(cancellation.params()?.get("id")?).ok()?;
        let is_meant = |it: &Queued| it.as_ref().is_ok_and(|call| call.id() == Some(&id));
        self.waiting.remove(self.waiting.iter().rposition(is_meant)?);
        self.waiting.push_front(Err(Response::from_error(id, Error::request_cancelled())));
        Some(())
    }
}

/// Every request gets a response, whatever becomes of its handler.
fn respond(
    service: &mut LspService<Server>,
    call: Request,
) -> impl Future<Output = Option<Response>> + use<> {
    let id = call.id().cloned();
    AssertUnwindSafe(service.call(call)).catch_unwind().map(|outcome| {
        let error = match outcome {
            Ok(Ok(Some(response))) => return Some(response),
            Ok(Ok(None)) => Error::method_not_found(),
            Ok(Err(_)) | Err(_) => Error::internal_error(),
        };
        Some(Response::from_error(id?, error))
    })
}

fn classify(message: Result<Json>) -> Incoming {
    let mut message = match message {
        Ok(message) => message,
        Err(error) => return Incoming::Malformed(Id::Null, error),
    };
    let id = message.get("id").and_then(|id| Id::deserialize(id).ok());
    match (message.get("method"), id) {
        (None, None) => Incoming::Malformed(Id::Null, Error::invalid_request()),
        // Whoever asked must not wait for ever for a better answer.
        (None, Some(id)) => Incoming::Answer(
            serde_json::from_value(message)
                .unwrap_or_else(|_| Response::from_error(id, Error::parse_error())),
        ),
        (Some(_), id) => {
            from_lsp::clamp_positions(&mut message);
            // Clients spell "no parameters" in several ways, and the library takes one for each
            // method. It would refuse a `shutdown` and still stop serving.
            match message["method"].as_str() {
                Some("shutdown") => message["params"] = Json::Null,
                Some("initialized") => message["params"] = Json::Object(Default::default()),
                _ => {}
            }
            serde_json::from_value(message).map_or_else(
                |_| Incoming::Malformed(id.unwrap_or_default(), Error::invalid_request()),
                Incoming::Call,
            )
        }
    }
}

fn encode(message: &impl Serialize) -> String {
    let body = serde_json::to_string(message).expect("a message holds only JSON");
    format!("Content-Length: {}\r\n\r\n{body}", body.len())
}

/// Reads ahead without a bound, to see the end of the input however busy the server is.
/// Answers go past the queue, since every request in flight may be waiting for one.
fn read_input(server: Server) -> (UnboundedReceiver<Queued>, UnboundedReceiver<Response>) {
    let ((queue, queued), (answers, answered)) =
        (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    std::thread::spawn(move || {
        let mut input = io::stdin().lock();
        while let Some(message) = framing::read(&mut input) {
            match classify(message) {
                Incoming::Call(call) => _ = queue.send(Ok(call)),
                Incoming::Malformed(id, error) => {
                    _ = queue.send(Err(Response::from_error(id, error)))
                }
                Incoming::Answer(answer) => _ = answers.send(answer),
            }
        }
        lifetime::end_soon(server);
    });
    (queued, answered)
}

/// The receiver wakes when the last sender is gone and everything is written.
fn write_output(server: Server) -> (mpsc::Sender<String>, oneshot::Receiver<()>) {
    let (sender, mut messages) = mpsc::channel::<String>(CONCURRENCY);
    let (done, written) = oneshot::channel();
    std::thread::spawn(move || {
        let mut output = io::stdout().lock();
        _ = std::iter::from_fn(|| messages.blocking_recv())
            .try_for_each(|text| output.write_all(text.as_bytes()).and_then(|()| output.flush()));
        lifetime::end_soon(server);
        _ = done.send(());
    });
    (sender, written)
}
