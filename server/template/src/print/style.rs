//! What one `printf` directive asks for, and the padding that all verbs share.

use values::characters::characters;

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Style {
    pub verb: char,
    /// The least number of characters.
    pub width: usize,
    pub precision: Option<usize>,
    /// `-`: the padding goes on the right.
    pub left: bool,
    /// `0`: padding on the left is made of zeros.
    pub zero: bool,
    /// `+`: a sign on every number, and only ASCII in quotes.
    pub plus: bool,
    /// A space: in place of a plus sign, and between hexadecimal bytes.
    pub space: bool,
    /// `#`: each verb's other form.
    pub alternate: bool,
    /// `%#v`.
    pub go_syntax: bool,
    /// `%+v` and `%#v`.
    pub field_names: bool,
}

impl Style {
    /// `%v`.
    pub const PLAIN: Style = Style {
        verb: 'v',
        width: 0,
        precision: None,
        left: false,
        zero: false,
        plus: false,
        space: false,
        alternate: false,
        go_syntax: false,
        field_names: false,
    };

    /// Ends a directive. Before `v`, two flags have another meaning.
    pub fn with_verb(self, verb: char) -> Style {
        if !matches!(verb, 'v' | 'w') {
            return Style { verb, ..self };
        }
        let (go_syntax, field_names) = (self.alternate, self.alternate || self.plus);
        Style { verb, go_syntax, field_names, alternate: false, plus: false, ..self }
    }

    pub fn pads_with_zeros(self) -> bool {
        self.zero && !self.left
    }

    pub fn sign(self, negative: bool) -> &'static str {
        match (negative, self.plus, self.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    /// Brings what was written from `start` on to the width.
    #[inline]
    pub fn pad(self, out: &mut Vec<u8>, start: usize) {
        if self.width == 0 {
            return;
        }
        let missing = self.width - characters(&out[start..]).take(self.width).count();
        let at = if self.left { out.len() } else { start };
        let filler = if self.pads_with_zeros() { b'0' } else { b' ' };
        out.splice(at..at, std::iter::repeat_n(filler, missing));
    }

    pub fn pad_with_spaces(self, out: &mut Vec<u8>, start: usize) {
        Style { zero: false, ..self }.pad(out, start);
    }

    pub fn write_padded(self, out: &mut Vec<u8>, text: impl AsRef<[u8]>) {
        let start = out.len();
        out.extend_from_slice(text.as_ref());
        self.pad(out, start);
    }
}
