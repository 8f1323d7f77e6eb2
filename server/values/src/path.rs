//! Key paths such as `image.tag` and `ports[0].name`.

use std::fmt::{self, Write};
use std::ops::Deref;
use std::str::FromStr;

use crate::Text;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Step {
    Key(Text),
    Index(usize),
    /// Every element of a list or map, as `range` visits them.
    Each,
}

impl Step {
    pub fn key(key: impl AsRef<[u8]>) -> Step {
        Step::Key(Text::new(key))
    }
}

/// A path from the top of the values. It is spelled as in `--set`: a backslash protects a dot.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ValuePath(pub Vec<Step>);

impl ValuePath {
    pub fn of_keys<K: AsRef<[u8]>>(keys: impl IntoIterator<Item = K>) -> ValuePath {
        ValuePath(keys.into_iter().map(Step::key).collect())
    }

    /// What `steps` stands for in any element of its lists.
    pub fn in_any_element(steps: &[Step]) -> ValuePath {
        let widen = |step: &Step| if let Step::Index(_) = step { Step::Each } else { step.clone() };
        ValuePath(steps.iter().map(widen).collect())
    }

    pub fn child(&self, step: Step) -> ValuePath {
        self.join(&[step])
    }

    pub fn join(&self, steps: &[Step]) -> ValuePath {
        ValuePath([self, steps].concat())
    }
}

impl Deref for ValuePath {
    type Target = [Step];

    fn deref(&self) -> &[Step] {
        &self.0
    }
}

impl From<&[Step]> for ValuePath {
    fn from(steps: &[Step]) -> ValuePath {
        ValuePath(steps.to_vec())
    }
}

impl fmt::Display for ValuePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.iter().enumerate() {
            match step {
                Step::Index(index) => write!(f, "[{index}]")?,
                Step::Each => f.write_str("[*]")?,
                Step::Key(key) => {
                    if position > 0 {
                        f.write_char('.')?;
                    }
                    for character in key.lossy().chars() {
                        if matches!(character, '.' | '[' | '\\') {
                            f.write_char('\\')?;
                        }
                        f.write_char(character)?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl FromStr for ValuePath {
    type Err = String;

    fn from_str(text: &str) -> Result<ValuePath, String> {
        let mut steps = Vec::new();
        let mut key = String::new();
        let mut characters = text.chars();
        let end_key = |key: &mut String, steps: &mut Vec<Step>| {
            if !key.is_empty() {
                steps.push(Step::key(std::mem::take(key)));
            }
        };
        while let Some(character) = characters.next() {
            match character {
                '\\' => key.extend(characters.next()),
                '.' => end_key(&mut key, &mut steps),
                '[' => {
                    end_key(&mut key, &mut steps);
                    let (index, rest) =
                        characters.as_str().split_once(']').ok_or("a `[` is not closed")?;
                    steps.push(match index {
                        "*" => Step::Each,
                        _ => Step::Index(index.parse().map_err(|_| {
                            format!(
                                "`[{index}]` is not a list index; write a dot in a key as `\\.`"
                            )
                        })?),
                    });
                    characters = rest.chars();
                }
                _ => key.push(character),
            }
        }
        end_key(&mut key, &mut steps);
        Ok(ValuePath(steps))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_reads_back_as_it_is_written() {
        let written = r"pods[2].notes.acme\.io/team[*]";
        let path: ValuePath = written.parse().unwrap();
        assert_eq!(path[1..4], [Step::Index(2), Step::key("notes"), Step::key("acme.io/team")]);
        assert_eq!(path.to_string(), written);
        assert!("a[x]".parse::<ValuePath>().is_err());
    }
}
