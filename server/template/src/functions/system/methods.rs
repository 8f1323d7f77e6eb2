//! Declares the methods of a record with typed parameters, as `function!` does for functions.

/// The body of `Record::call`: `methods!(name, arguments; "Add"(span: Duration) => self.add(span))`.
macro_rules! methods {
    ($method:ident, $arguments:ident;
     $($($name:literal)|+ ($($parameter:ident: $rust:ty),*) => $body:expr,)*) => {
        match $method {
            $($($name)|+ => Some((|| {
                let count = <[&str]>::len(&[$(stringify!($parameter)),*]);
                let mut _arguments = $crate::function::Arguments::of_method($arguments, count)?;
                $(let $parameter: $rust = _arguments.take()?;)*
                $crate::function::Returned::into_result($body)
            })()),)*
            _ => None,
        }
    };
}

/// Lets functions and methods return these records.
macro_rules! returned_records {
    ($($record:ty),*) => {$(
        impl From<$record> for values::Value {
            fn from(record: $record) -> values::Value {
                values::Value::record(record)
            }
        }

        impl $crate::function::Returned for $record {
            fn into_result(self) -> values::Result<values::Value> {
                Ok(self.into())
            }
        }
    )*};
}

pub(super) use {methods, returned_records};
