//! Runs a template as Go itself does, for tools that keep the words `<no value>`.

use values::{Draft, Result, Value};

use super::Evaluator;

impl Evaluator<'_> {
    pub fn render_verbatim(&mut self, name: &[u8], context: Value) -> Result<Draft> {
        let mut out = Draft::default();
        self.run_file(name, context, &mut out).map(|()| out)
    }
}
