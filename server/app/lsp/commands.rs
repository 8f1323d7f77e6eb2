//! Code actions that give any LSP client the preview and the choice of target, without a plugin.

use std::path::PathBuf;

use analysis::LensKind;
use serde_json::{Value as Json, json};
use tower_lsp_server::gen_lsp_types::*;
use tower_lsp_server::jsonrpc::{Error, Result};

use super::server::Server;
use super::state::View;
use super::{from_lsp, to_lsp};

const SHOW_PREVIEW: &str = "helmLayers.showPreview";
const SELECT_ENVIRONMENT: &str = "helmLayers.selectEnvironment";
const SELECT_INSTANCE: &str = "helmLayers.selectInstance";
const MAX_CHOICES: usize = 20;
pub const ALL: [&str; 3] = [SHOW_PREVIEW, SELECT_ENVIRONMENT, SELECT_INSTANCE];

pub fn actions(view: &View, params: &CodeActionParams) -> Option<Vec<CodeActionResponse>> {
    // Editors ask for certain kinds on every save, and none of these may run then.
    if params.context.only.as_ref().is_some_and(|kinds| !kinds.is_empty()) {
        return None;
    }
    let uri = &params.text_document.uri;
    let choices = analysis::choices(&view.snapshot, &from_lsp::path(uri)?);
    let target = choices.current?;
    let mut offered = vec![(SHOW_PREVIEW, format!("Render preview ({})", target.name()), None)];
    let instances = choices.instances.iter().filter(|_| target.instance().is_some());
    let addresses = instances.filter_map(|it| Some(it.instance()?.address())).collect();
    for (command, setting, options) in [
        (SELECT_ENVIRONMENT, "environment", choices.environments),
        (SELECT_INSTANCE, "instance", addresses),
    ] {
        if options.len() > 1 && view.client.has("/window/showMessage") {
            offered.push((command, format!("Choose {setting}…"), None));
        } else if options.len() > 1 {
            // A client that cannot ask gets each choice as an action of its own.
            let each = options.into_iter().take(MAX_CHOICES);
            offered.extend(each.map(|name| (command, format!("Use {setting} {name}"), Some(name))));
        }
    }
    let takes_actions = view.client.has(super::capabilities::ACTION_LITERALS);
    let action = |(name, title, choice): (&str, String, Option<String>)| {
        let command = Command {
            title: title.clone(),
            tooltip: None,
            command: name.into(),
            arguments: Some([json!(uri)].into_iter().chain(choice.map(Json::from)).collect()),
        };
        match takes_actions {
            true => CodeActionResponse::CodeAction(CodeAction {
                title,
                command: Some(command),
                ..Default::default()
            }),
            false => CodeActionResponse::Command(command),
        }
    };
    Some(offered.into_iter().map(action).collect())
}

pub fn lenses(view: &View, uri: &Uri) -> Option<Vec<CodeLens>> {
    let convert = |lens: analysis::Lens| {
        let command = match lens.kind {
            LensKind::Preview => SHOW_PREVIEW,
            LensKind::Target => SELECT_ENVIRONMENT,
            // No command for showing references is common to all editors, so this one only informs.
            LensKind::References => "",
        };
        let command = Command {
            title: lens.title,
            tooltip: None,
            command: command.into(),
            arguments: Some(vec![json!(uri)]),
        };
        Some(CodeLens {
            range: to_lsp::range(view, lens.span)?,
            command: Some(command),
            data: None,
        })
    };
    Some(
        analysis::lenses(&view.snapshot, &from_lsp::path(uri)?)
            .into_iter()
            .filter_map(convert)
            .collect(),
    )
}

/// The first argument is a document's URI. A second names the choice; without it the user is asked.
pub async fn execute(server: &Server, params: ExecuteCommandParams) -> Result<Option<Json>> {
    let argument =
        |position: usize| params.arguments.as_ref()?.get(position)?.as_str().map(String::from);
    let path = argument(0)
        .and_then(|uri| from_lsp::path(&Uri(uri)))
        .ok_or_else(|| Error::invalid_params("the first argument must be a file's URI"))?;
    let setting = match params.command.as_str() {
        SHOW_PREVIEW => return show_preview(server, path).await,
        SELECT_ENVIRONMENT => "environment",
        SELECT_INSTANCE => "instance",
        _ => return Err(Error::invalid_params("there is no such command")),
    };
    let choice = match argument(1) {
        Some(choice) => Some(choice),
        None => ask_user(server, path, setting).await?,
    };
    if let Some(choice) = choice {
        server.update(|state| {
            from_lsp::update_settings(
                &mut state.view.snapshot.settings,
                &json!({ setting: choice }),
            )
        });
    }
    Ok(None)
}

async fn show_preview(server: &Server, path: PathBuf) -> Result<Option<Json>> {
    let last_good = server.last_good.clone();
    let written = server.ask(move |view| {
        let preview = analysis::preview(&view.snapshot, &last_good, &path, None);
        view.mirror.write_preview(&view.snapshot.sources, &path, preview)
    });
    let file = written.await?.map_err(|problem| to_lsp::refusal(problem.message.clone()))?;
    let uri = to_lsp::uri(&file).ok_or_else(Error::internal_error)?;
    let request = ShowDocumentParams {
        uri: uri.clone(),
        external: None,
        take_focus: Some(true),
        selection: None,
    };
    let can_show = server.state().view.client.has("/window/showDocument/support");
    if !can_show || server.client.show_document(request).await != Ok(true) {
        server
            .client
            .show_message(MessageType::Info, format!("The preview is in {}", file.display()))
            .await;
    }
    Ok(Some(json!(uri)))
}

async fn ask_user(server: &Server, path: PathBuf, setting: &str) -> Result<Option<String>> {
    let choices = server.ask(move |view| analysis::choices(&view.snapshot, &path)).await?;
    // Each is a title and the value that it stands for.
    let options: Vec<(String, String)> = match setting {
        "environment" => {
            choices.environments.into_iter().map(|name| (name.clone(), name)).collect()
        }
        _ => choices
            .instances
            .iter()
            .filter_map(|target| Some((target.name(), target.instance()?.address())))
            .collect(),
    };
    let items = options.iter().map(|(title, _)| MessageActionItem {
        title: title.clone(),
        properties: Default::default(),
    });
    let picked = server
        .client
        .show_message_request(
            MessageType::Info,
            format!("Choose the {setting}"),
            Some(items.collect()),
        )
        .await?;
    Ok(picked
        .and_then(|picked| Some(options.into_iter().find(|(title, _)| *title == picked.title)?.1)))
}
