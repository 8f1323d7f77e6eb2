//! A value as TOML sees it, which has no nulls and no records.

use super::{LOCAL_DATE, LOCAL_DATETIME, LOCAL_TIME};
use crate::formats::descend;
use crate::{Data, Record, Result, Text, Value};

pub struct Item {
    pub form: Form,
    pub source: Value,
}

pub enum Form {
    Scalar,
    /// Spelled out already, and written without quotes.
    Time(String),
    Array(Vec<Item>),
    /// Plain keys come first, since a key below a header belongs to that section.
    Table(Vec<(Text, Option<Item>)>),
}

impl Item {
    /// `None` for a null, which a table leaves out.
    pub fn of(value: &Value, depth: usize) -> Result<Option<Item>> {
        // Every table repeats the keys above it.
        crate::work::spend_on_writing(value, 10 * depth)?;
        let form = match &value.data {
            Data::Missing | Data::Nil => return Ok(None),
            Data::List(list) if list.is_nil() => return Ok(None),
            Data::Map(map) if map.is_nil() => return Ok(None),
            Data::List(list) => Form::array(list.items().iter().cloned(), depth)?,
            Data::Bytes(bytes) => Form::array(bytes.iter().copied().map(Value::from), depth)?,
            Data::Map(map) => Form::table(map.snapshot().into_iter(), depth)?,
            Data::Record(record) => match (record.type_name(), record.marshal()) {
                ("time.Time", Some(Value { data: Data::Str(time), .. })) => {
                    Form::Time(spell_time(&**record, &time.lossy()))
                }
                ("time.Duration", _) => {
                    return Item::of(&record.display().unwrap_or_default().into(), depth);
                }
                (_, Some(plain)) => return Item::of(&plain, depth),
                (_, None) => {
                    let fields = record.fields().iter();
                    Form::table(
                        fields.map(|field| (field.name.into(), field.value.clone())),
                        depth,
                    )?
                }
            },
            _ => Form::Scalar,
        };
        Ok(Some(Item { form, source: value.clone() }))
    }

    /// Whether it gets a header, unless it lies in an array that is written on one line.
    pub fn is_section(&self) -> bool {
        let is_table = |item: &Item| matches!(item.form, Form::Table(_));
        match &self.form {
            Form::Array(items) => !items.is_empty() && items.iter().all(is_table),
            _ => is_table(self),
        }
    }
}

impl Form {
    fn array(items: impl Iterator<Item = Value>, depth: usize) -> Result<Form> {
        let refused = "toml: cannot encode array with nil element";
        let items = items.map(|item| Ok(Item::of(&item, descend(depth)?)?.ok_or(refused)?));
        items.collect::<Result<_>>().map(Form::Array)
    }

    fn table(entries: impl Iterator<Item = (Text, Value)>, depth: usize) -> Result<Form> {
        let entries = entries.map(|(key, value)| Ok((key, Item::of(&value, descend(depth)?)?)));
        let mut entries = entries.collect::<Result<Vec<_>>>()?;
        entries.sort_by_cached_key(|(_, item)| item.as_ref().is_some_and(Item::is_section));
        Ok(Form::Table(entries))
    }
}

/// A time that `fromToml` read is written with just the parts that it had there.
fn spell_time(time: &dyn Record, rfc_3339: &str) -> String {
    let (date, rest) = rfc_3339.split_once('T').unwrap_or((rfc_3339, ""));
    let clock = rest.split(['Z', '+', '-']).next().unwrap_or_default();
    match time.display().unwrap_or_default().lossy().rsplit(' ').next() {
        Some(LOCAL_DATE) => date.into(),
        Some(LOCAL_TIME) => clock.into(),
        Some(LOCAL_DATETIME) => format!("{date}T{clock}"),
        _ => rfc_3339.into(),
    }
}
