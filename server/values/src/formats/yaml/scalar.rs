//! What a scalar stands for, as a value and as a key.

use base64::Engine;
use base64::engine::{GeneralPurpose, general_purpose::PAD};

use super::fault::Fault;
use super::libyaml::{Scalar, Style};
use super::{Numbers, plain, timestamp};
use crate::formats::json;
use crate::{Content, IntType, Node, Span, Text, float};

const BASE64: GeneralPurpose =
    GeneralPurpose::new(&base64::alphabet::STANDARD, PAD.with_decode_allow_trailing_bits(true));

impl Scalar<'_> {
    /// The content with exact numbers, or `None` if it is the scalar's own text.
    #[inline]
    pub fn resolve(&self, span: Span) -> Result<Option<Content>, Fault> {
        match self.tag {
            None if self.style == Style::Plain => Ok(plain::resolve(self.text)),
            None => Ok(None),
            Some(_) => self.standard_tag().map_or(Ok(None), |tag| tagged(self.text, tag, span)),
        }
    }

    pub fn is_merge_key(&self) -> bool {
        self.text == b"<<"
            && match self.tag {
                None => self.style == Style::Plain,
                Some(tag) => tag == b"!" || self.standard_tag() == Some(b"merge"),
            }
    }

    fn standard_tag(&self) -> Option<&[u8]> {
        self.tag?.strip_prefix(b"tag:yaml.org,2002:")
    }
}

fn tagged(text: &[u8], tag: &[u8], span: Span) -> Result<Option<Content>, Fault> {
    let content = plain::resolve(text);
    let found = match (tag, &content) {
        (b"binary", _) => {
            let letters: Vec<u8> = text.iter().copied().filter(|c| !b"\r\n".contains(c)).collect();
            let bytes = BASE64.decode(letters).map_err(|_| Fault::bad_binary(span))?;
            return Ok(Some(Content::Str(Text::new(&*json::valid_utf8(&bytes)))));
        }
        (b"timestamp", _) if timestamp::is_timestamp(text) => return Ok(None),
        (b"float", Some(Content::Int(int))) if int.go_type == IntType::Int64 => {
            return Ok(Some(Content::Float(int.as_i64() as f64)));
        }
        (b"null" | b"bool" | b"int" | b"float" | b"timestamp", _) => match content {
            Some(Content::Null) => "null",
            Some(Content::Bool(_)) => "bool",
            Some(Content::Int(_)) => "int",
            Some(_) => "float",
            None => "str",
        },
        _ => return Ok(None),
    };
    if found.as_bytes() == tag {
        Ok(content)
    } else {
        Err(Fault::wrong_tag(span, text, found, tag))
    }
}

/// The text that a key turns into, or else the key, which is unusable. A number must be exact.
#[inline]
pub fn key_text(key: Node) -> Result<Text, Node> {
    Ok(match key.content {
        Content::Str(text) => text,
        Content::Bool(flag) => flag.to_string().into(),
        Content::Int(int) if int.go_type == IntType::Int64 => int.to_string().into(),
        Content::Float(number) => plain::respell_float(float::shortest_single(number)).into(),
        _ => return Err(key),
    })
}

impl Numbers {
    pub(super) fn text_fields(self) -> &'static [&'static str] {
        if let Numbers::TextAt(paths) = self { paths } else { &[] }
    }

    /// Gives an exact number this type. One that is not finite stays as it is.
    #[inline]
    pub(super) fn convert(self, content: &mut Content) {
        *content = match (self, &*content) {
            (Numbers::Float, Content::Int(int)) => Content::Float(int.wide() as f64),
            (Numbers::Json, Content::Int(int)) => Content::Number(int.to_string().into()),
            (Numbers::Json, Content::Float(number)) => match float::json(*number) {
                Some(text) => Content::Number(text.into()),
                None => return,
            },
            _ => return,
        };
    }
}
