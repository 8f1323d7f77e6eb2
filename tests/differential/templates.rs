//! Rounds that exercise the template language.

use crate::grammar::Grammar;
use crate::round::Round;
use crate::run::preview;

/// Starting Helm costs far more than running a snippet, so a chart holds many.
const SNIPPETS: usize = 40;

/// One failure would hide every other snippet, so those that we refuse are taken out. The rest
/// must render alike, and on every other seed one of the refused must fail in Helm too.
pub fn generate(grammar: &mut Grammar, major: &str) -> Vec<Round> {
    let mut bare = Round { flags: vec!["--set=count=2,items[1]=x".into()], ..Round::default() };
    bare.add("chart/Chart.yaml", "apiVersion: v2\nname: top\nversion: 1.2.3\n");
    bare.add("chart/values.yaml", grammar.draw("<VALUES>"));
    bare.add("chart/note.txt", "one\ntwo\n");
    bare.add("chart/templates/_shared.tpl", grammar.draw("<SHARED>"));
    bare.add("chart/charts/sub/Chart.yaml", "apiVersion: v2\nname: sub\nversion: 0.1.0\n");
    bare.add("chart/charts/sub/templates/sub.yaml", grammar.draw("<SUBCHART_TEMPLATE>"));

    let mut accepted: Vec<_> = (0..SNIPPETS).map(|number| Snippet::new(grammar, number)).collect();
    let mut refused = Vec::new();
    while let Some(errors) = our_errors(major, &with_snippets(&bare, &accepted)) {
        let before = accepted.len();
        refused.extend(accepted.extract_if(.., |snippet| errors.contains(&snippet.name)));
        if accepted.len() == before {
            break;
        }
    }
    grammar.random.shuffle(&mut refused);
    let alone = refused.chunks(1).take(grammar.random.usize(..2));
    [&accepted[..]].into_iter().chain(alone).map(|some| with_snippets(&bare, some)).collect()
}

/// What our binary complains of, if it fails.
fn our_errors(major: &str, round: &Round) -> Option<String> {
    let run = preview(major, &[], round, round.write().path());
    (run.status == Some(1)).then_some(run.errors)
}

struct Snippet {
    name: String,
    text: String,
}

impl Snippet {
    fn new(grammar: &mut Grammar, number: usize) -> Snippet {
        let name = format!("snippet{number:02}");
        let mut body: Vec<char> = grammar.draw("<FILE>").replace("OWN", &name).chars().collect();
        if grammar.one_in(4) {
            let start = grammar.random.usize(..=body.len());
            let end = body.len().min(start + grammar.random.usize(..3));
            body.splice(start..end, grammar.draw("<TYPO>").chars());
        }
        Snippet { name, text: grammar.draw("<VARIABLES>") + &String::from_iter(body) }
    }
}

/// Each snippet's output is quoted into a comment, so that it need not be YAML.
fn with_snippets(bare: &Round, snippets: &[Snippet]) -> Round {
    let mut round = bare.clone();
    for Snippet { name, text } in snippets {
        round.add(format!("chart/templates/_{name}.tpl"), text.as_str());
        let call = format!("# {{{{ include \"top/templates/_{name}.tpl\" . | quote }}}}\n");
        round.add(format!("chart/templates/{name}.yaml"), call);
    }
    round
}
