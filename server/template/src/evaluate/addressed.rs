//! Structs whose methods belong to their pointer, as those of `.Capabilities.KubeVersion` do.

use std::rc::Rc;

use values::{Data, Field, Record, Result, Text, Value};

use crate::function::Arguments;

/// Such a struct where it lies. Variables and the dot keep its address, so it prints as its
/// `String` method says. A function gets a copy, which has no methods and prints its fields.
pub struct Addressed {
    pub copy: Rc<dyn Record>,
    /// Methods without arguments, and what each gives.
    pub methods: Vec<(&'static str, Text)>,
}

impl Addressed {
    fn method(&self, wanted: &str) -> Option<Text> {
        self.methods.iter().find(|(name, _)| *name == wanted).map(|(_, text)| text.clone())
    }
}

impl Record for Addressed {
    fn type_name(&self) -> &'static str {
        self.copy.type_name()
    }

    fn fields(&self) -> &[Field] {
        self.copy.fields()
    }

    fn call(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let text = self.method(method)?;
        Some(Arguments::of_method(arguments, 0).map(|_| text.into()))
    }

    fn display(&self) -> Option<Text> {
        self.method("String")
    }
}

#[inline]
pub fn pass_by_value(argument: &mut Value) {
    if let Some(addressed) = argument.as_record::<Addressed>() {
        argument.data = Data::Record(addressed.copy.clone());
    }
}
