//! A safe wrapper around libyaml's parser, from which Helm's own descends.

use std::ffi::{CStr, c_void};
use std::mem::MaybeUninit;
use std::ops::Range;
use std::ptr::NonNull;

use libyaml_rs as sys;

/// Helm checks the encoding of this many bytes at a time, which decides how far past the end of a
/// document a bad byte is still noticed.
const CHUNK: usize = 512;

pub struct Parser<'a>(NonNull<State<'a>>);

/// libyaml keeps a pointer to `unread`, so this stays in one place and is never borrowed whole.
struct State<'a> {
    parser: sys::yaml_parser_t,
    /// The latest event, which owns the text that [`Event`] borrows.
    event: sys::yaml_event_t,
    unread: &'a [u8],
}

pub struct Event<'a> {
    pub kind: Kind<'a>,
    pub anchor: Option<&'a [u8]>,
    pub range: Range<usize>,
}

#[derive(Clone, Copy)]
pub enum Kind<'a> {
    /// The start of the stream, or of a document that may name its version with `%YAML 1.x`.
    Start {
        minor_version: Option<i32>,
    },
    Scalar(Scalar<'a>),
    Alias(&'a [u8]),
    List {
        flow: bool,
    },
    Map {
        flow: bool,
    },
    /// The end of a collection, a document or the stream.
    End,
}

#[derive(Clone, Copy)]
pub struct Scalar<'a> {
    pub text: &'a [u8],
    pub tag: Option<&'a [u8]>,
    pub style: Style,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Style {
    Plain,
    SingleQuoted,
    DoubleQuoted,
    Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Decoding,
    Scanning,
    Parsing,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Mark {
    pub offset: usize,
    /// Counted from 0.
    pub line: usize,
}

pub struct Error {
    pub stage: Stage,
    pub problem: &'static str,
    pub at: Mark,
    /// What was being read, as in "while parsing a block mapping", and where that began.
    pub context: Option<(&'static str, Mark)>,
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a [u8]) -> Parser<'a> {
        let state = NonNull::from(Box::leak(Box::new(MaybeUninit::<State>::uninit()))).cast();
        let raw: *mut State = state.as_ptr();
        // SAFETY: Each field is initialised in place, and an event of all zeros is the empty one.
        unsafe {
            (&raw mut (*raw).unread).write(text);
            (&raw mut (*raw).event).write_bytes(0, 1);
            let parser = &raw mut (*raw).parser;
            assert!(sys::yaml_parser_initialize(parser).ok, "libyaml is out of memory");
            sys::yaml_parser_set_encoding(parser, sys::YAML_UTF8_ENCODING);
            sys::yaml_parser_set_input(parser, read_chunk, (&raw mut (*raw).unread).cast());
        }
        Parser(state)
    }

    #[inline]
    pub fn next(&mut self) -> Result<Event<'_>, Error> {
        let state = self.0.as_ptr();
        // SAFETY: The previous event borrowed `self`, so nothing refers to the text freed here.
        // Each field of the union is read only under the event type that fills it.
        unsafe {
            sys::yaml_event_delete(&raw mut (*state).event);
            if sys::yaml_parser_parse(&raw mut (*state).parser, &raw mut (*state).event).fail {
                return Err(self.error());
            }
            let event = &(*state).event;
            let (kind, anchor) = match event.type_ {
                sys::YAML_STREAM_START_EVENT => (Kind::Start { minor_version: None }, None),
                sys::YAML_DOCUMENT_START_EVENT => {
                    let version = event.data.document_start.version_directive.as_ref();
                    (Kind::Start { minor_version: version.map(|version| version.minor) }, None)
                }
                sys::YAML_ALIAS_EVENT => {
                    (Kind::Alias(c_bytes(event.data.alias.anchor).unwrap_or_default()), None)
                }
                sys::YAML_SCALAR_EVENT => {
                    let data = event.data.scalar;
                    let text = std::slice::from_raw_parts(data.value, data.length as usize);
                    let scalar = Scalar { text, tag: c_bytes(data.tag), style: data.style.into() };
                    (Kind::Scalar(scalar), c_bytes(data.anchor))
                }
                sys::YAML_SEQUENCE_START_EVENT => {
                    let data = event.data.sequence_start;
                    let flow = data.style == sys::YAML_FLOW_SEQUENCE_STYLE;
                    (Kind::List { flow }, c_bytes(data.anchor))
                }
                sys::YAML_MAPPING_START_EVENT => {
                    let data = event.data.mapping_start;
                    let flow = data.style == sys::YAML_FLOW_MAPPING_STYLE;
                    (Kind::Map { flow }, c_bytes(data.anchor))
                }
                _ => (Kind::End, None),
            };
            let range = event.start_mark.index as usize..event.end_mark.index as usize;
            Ok(Event { kind, anchor, range })
        }
    }

    #[cold]
    fn error(&self) -> Error {
        // SAFETY: The parser is initialised and at rest.
        let parser = unsafe { &(*self.0.as_ptr()).parser };
        // SAFETY: libyaml's messages are string constants.
        let words = |text: *const i8| str::from_utf8(unsafe { c_bytes(text.cast()) }?).ok();
        let mark =
            |at: sys::yaml_mark_t| Mark { offset: at.index as usize, line: at.line as usize };
        let (stage, at) = match parser.error {
            sys::YAML_SCANNER_ERROR => (Stage::Scanning, mark(parser.problem_mark)),
            sys::YAML_PARSER_ERROR => (Stage::Parsing, mark(parser.problem_mark)),
            _ => (Stage::Decoding, Mark { offset: parser.problem_offset as usize, line: 0 }),
        };
        let context = words(parser.context).map(|context| (context, mark(parser.context_mark)));
        Error { stage, problem: words(parser.problem).unwrap_or_default(), at, context }
    }
}

impl Drop for Parser<'_> {
    fn drop(&mut self) {
        let state = self.0.as_ptr();
        // SAFETY: `new` boxed and initialised the state, and this is its only owner.
        unsafe {
            sys::yaml_event_delete(&raw mut (*state).event);
            sys::yaml_parser_delete(&raw mut (*state).parser);
            drop(Box::from_raw(state.cast::<MaybeUninit<State>>()));
        }
    }
}

impl From<sys::yaml_scalar_style_t> for Style {
    fn from(style: sys::yaml_scalar_style_t) -> Style {
        match style {
            sys::YAML_SINGLE_QUOTED_SCALAR_STYLE => Style::SingleQuoted,
            sys::YAML_DOUBLE_QUOTED_SCALAR_STYLE => Style::DoubleQuoted,
            sys::YAML_LITERAL_SCALAR_STYLE | sys::YAML_FOLDED_SCALAR_STYLE => Style::Block,
            _ => Style::Plain,
        }
    }
}

/// # Safety
/// `unread` points at a [`State`]'s field of that name, and `buffer` has `room` bytes.
unsafe fn read_chunk(unread: *mut c_void, buffer: *mut u8, room: u64, count: *mut u64) -> i32 {
    // SAFETY: See above.
    unsafe {
        let unread = &mut *unread.cast::<&[u8]>();
        let (chunk, rest) = unread.split_at(unread.len().min(CHUNK).min(room as usize));
        buffer.copy_from_nonoverlapping(chunk.as_ptr(), chunk.len());
        (*unread, *count) = (rest, chunk.len() as u64);
    }
    1
}

/// # Safety
/// `text` is null, or ends in a zero byte and lives for `'a`.
unsafe fn c_bytes<'a>(text: *const u8) -> Option<&'a [u8]> {
    // SAFETY: See above.
    (!text.is_null()).then(|| unsafe { CStr::from_ptr(text.cast()) }.to_bytes())
}
