//! The functions that Argo CD adds for an ApplicationSet's templates. Charts have none of them.

use bstr::ByteSlice;
use values::{Data, Result, Value};

use crate::function::{Function, function};

const FUNCTIONS: &[Function] = &[
    function!("normalize" => normalize(name), "Makes a name fit for DNS."),
    function!("slugify" => slugify(arguments), "Makes a short name of words and dashes. A length, and whether to keep words whole, may come first."),
];

const ONLY_IN_HELM: [&str; 7] =
    ["include", "required", "lookup", "toToml", "fromToml", "fromJsonArray", "getHostByName"];

pub fn find(name: &[u8]) -> Option<&'static Function> {
    let own = FUNCTIONS.iter().find(|function| function.name.as_bytes() == name);
    own.or_else(|| super::find(name).filter(|function| !ONLY_IN_HELM.contains(&function.name)))
}

/// What Argo CD calls a normalized name.
pub fn normalize(name: &[u8]) -> String {
    const MAX_LENGTH: usize = 253;
    let fit = |it: char| if it.is_ascii_alphanumeric() || it == '.' { it } else { '-' };
    let name = String::from_iter(name.to_lowercase().chars().map(fit).take(MAX_LENGTH));
    name.trim_matches(['-', '.']).into()
}

fn slugify(arguments: &[Value]) -> Result<String> {
    let (limit, keeps_words, name) = match &Vec::from_iter(arguments.iter().map(|it| &it.data))[..]
    {
        [Data::Str(name)] => (50, true, name),
        [Data::Int(limit), Data::Str(name)] => (limit.wide(), true, name),
        [Data::Int(limit), Data::Bool(flag), Data::Str(name)] => (limit.wide(), *flag, name),
        _ => return Err("it takes a name, which a length and a boolean may come before".into()),
    };
    let (limit, mut name) = (usize::try_from(limit).unwrap_or(0), normalize(name));
    if !keeps_words {
        name.truncate(limit);
    }
    let words = name.split(['-', '.']).filter(|word| !word.is_empty());
    let mut slug = Vec::from_iter(words).join("-");
    if (1..slug.len()).contains(&limit) {
        slug.truncate(slug[..=limit].rfind('-').unwrap_or(limit));
    }
    Ok(slug)
}
