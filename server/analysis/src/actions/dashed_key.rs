//! The fix for `.Values.my-key`, which does not parse: `index .Values "my-key"`.

use bstr::ByteSlice;
use chart::File;
use values::Dialect;

use super::Action;
use crate::edit::{Edit, index_call};

pub fn fix(file: &File, offset: usize) -> Option<Action> {
    let text = file.text();
    let is_part =
        |byte: &&u8| byte.is_ascii_alphanumeric() || b"$._-".contains(byte) || !byte.is_ascii();
    let range = offset - text.get(..offset)?.iter().rev().take_while(is_part).count()
        ..offset + text[offset..].iter().take_while(is_part).count();
    let problems = file.template().problems(Dialect::ATDTOOL);
    problems
        .iter()
        .find(|problem| problem.span.is_some_and(|span| range.contains(&(span.start as usize))))?;
    let chain = text[range.clone()]
        .to_str()
        .ok()
        .filter(|chain| chain.starts_with(['.', '$']) && !chain.ends_with(['-', '.']))?;
    let (holder, keys) = chain.split_at(chain[..chain.find('-')?].rfind('.')?);
    let call = index_call(&text[..range.start], holder, keys[1..].split('.'));
    (!text[..range.start].ends_with(b")")).then(|| Action {
        title: format!("Write `{call}`"),
        is_fix: true,
        edit: Edit { path: file.path.clone(), range, text: call },
    })
}
