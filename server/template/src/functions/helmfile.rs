//! The functions that helmfile adds or defines otherwise. Charts have none of them.

use bstr::ByteSlice;
use values::formats::json;
use values::formats::yaml::{self, Numbers, Reading};
use values::{FileId, Map, Problem, Result, Text, Value};

use super::formats::thaw;
use super::{element, yaml_document};
use crate::function::{Body, Function, Slot, Traced, Type, function};

const FUNCTIONS: &[Function] = &[
    function!("get" => get(path, arguments), "Reads a dotted path from the last argument. A default may come before that."),
    function!("getOrNil" => get_or_nil(path, holder), "Reads a dotted path, or gives nil."),
    function!("setValueAtPath" => set_value_at_path(path, value, map), "Sets a dotted path in a map, and gives the map."),
    function!("toYaml" => yaml_document(value), "The value as YAML, with a final newline."),
    function!("fromYaml" => from_yaml(text), "Reads YAML of any shape, and fails if it is not valid."),
    function!("fromJson" => from_json(text), "Reads JSON of any shape, or gives nil."),
];

macro_rules! hosted {
    ($slots:expr => $($name:literal)*) => {
        &[$(Function {
            name: $name,
            summary: "Looks outside the template.",
            names: &["argument"],
            slots: &[$slots],
            body: Body::Hosted,
        }),*]
    };
}

const HOSTED: [&[Function]; 2] = [
    hosted!(Slot::One(Type::Any) => "env" "requiredEnv" "expandenv" "readFile" "readDir"
        "readDirEntries" "isFile" "isDir" "fetchSecretValue" "expandSecretRefs" "getHostByName"
        "randAlpha" "randAlphaNum" "randAscii" "randNumeric" "randBytes"),
    hosted!(Slot::Rest(Type::Any) => "exec" "envExec" "now" "uuidv4" "randInt"),
];

pub fn find(name: &[u8]) -> Option<&'static Function> {
    let mut own = HOSTED.into_iter().chain([FUNCTIONS]).flatten();
    own.find(|function| function.name.as_bytes() == name)
        .or_else(|| super::find(if name == b"sprigGet" { b"get" } else { name }))
}

/// The value at `path`, or else a nil whose cause is the key that is absent.
fn follow(path: &[u8], holder: &Value) -> Result<Result<Value, Value>> {
    let mut value = holder.clone();
    for key in path.split_str(".").filter(|_| !path.is_empty()) {
        let Some(map) = value.as_map().cloned() else {
            return Err(format!("{} has no key `{}`", value.type_name(), key.as_bstr()).into());
        };
        let holder_cause = value.cause.clone();
        value = element(&value, &map, &Text::new(key));
        value.cause = value.cause.or(holder_cause);
        if map.get(key).is_none() {
            return Ok(Err(value));
        }
    }
    Ok(Ok(value))
}

fn get(path: &Text, arguments: &[Value]) -> Result<Value> {
    match arguments {
        [holder] => follow(path, holder)?.map_err(|_| format!("`{path}` is not set").into()),
        [default, holder] => Ok(follow(path, holder)?.unwrap_or_else(|absent| {
            let cause = values::Cause::chosen(default.cause.clone(), Vec::from_iter(absent.cause));
            default.clone().caused_by(cause)
        })),
        _ => Err("takes a path, perhaps a default, and a map".into()),
    }
}

fn get_or_nil(path: &Text, holder: &Value) -> Value {
    follow(path, holder).map_or(Value::NIL, |found| found.unwrap_or_else(|absent| absent))
}

fn set_value_at_path(path: &Text, value: &Value, map: &Value) -> Result<Value> {
    let (above, key) = path.rsplit_once_str(".").unwrap_or((b"", path));
    let holder: Option<Map> = follow(above, map)?.ok().and_then(|it| it.as_map().cloned());
    let holder = holder.ok_or_else(|| format!("`{}` is not a map", above.as_bstr()))?;
    holder.insert(Text::new(key), value.clone());
    Ok(map.clone())
}

fn from_yaml(text: Traced) -> Result<Value> {
    let reading =
        Reading { numbers: Numbers::Exact, refuses_duplicates: false, merges_documents: false };
    let node = yaml::read(FileId::NONE, text.text, reading);
    Ok(thaw(&node.map_err(|_| Problem::new("the text is not valid YAML"))?, text))
}

fn from_json(text: Traced) -> Value {
    json::read(FileId::NONE, text.text).map_or(Value::NIL, |node| thaw(&node, text))
}
