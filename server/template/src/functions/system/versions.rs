//! Functions on semantic versions.

use values::{Data, Kind, Record, Result, Text, Value};

use super::methods::{methods, returned_records};
use crate::Runtime;
use crate::function::{Argument, Function, Type, function};
use crate::semver::{Constraint, Version, is_metadata, is_prerelease};

pub const FUNCTIONS: &[Function] = &[
    function!("semver" => semver(runtime, version), "Reads a version, whose parts are then `.Major`, `.Minor`, `.Patch`, `.Prerelease` and `.Metadata`."),
    function!("semverCompare" => semver_compare(runtime, constraint, version), "Whether the version meets the constraint. A prerelease only meets one that names a prerelease, like `>=1.19-0`."),
];

fn semver(runtime: &Runtime, text: &Text) -> Result<Parsed> {
    check_limit(runtime, text.len(), Version::MAX_LENGTH, "bytes in a version")?;
    Ok(Parsed { version: Version::parse(&text.lossy())?, original: Some(text.clone()) })
}

fn semver_compare(runtime: &Runtime, constraint: &Text, version: &Text) -> Result<bool> {
    check_limit(runtime, constraint.len(), 512, "bytes in a constraint")?;
    let constraint = constraint.lossy();
    check_limit(runtime, constraint.split("||").count(), 32, "alternatives in a constraint")?;
    Ok(Constraint::parse(&constraint)?.allows(&semver(runtime, version)?.version))
}

fn check_limit(runtime: &Runtime, count: usize, limit: usize, what: &str) -> Result<()> {
    if count > limit && runtime.dialect.limits_versions {
        return Err(format!("{} takes at most {limit} {what}", runtime.dialect.name).into());
    }
    Ok(())
}

struct Parsed {
    version: Version,
    /// What `semver` read. A version that a method derived has none: in Go it is a struct and not
    /// a pointer, so it lacks `Original` and cannot be compared.
    original: Option<Text>,
}

returned_records!(Parsed);

impl Parsed {
    fn derived(version: Version) -> Parsed {
        Parsed { version, original: None }
    }

    /// The next release that changes the number at `position`.
    fn next(&self, position: usize) -> Result<Parsed> {
        let Version { major, minor, patch, prerelease, .. } = &self.version;
        let mut numbers = [*major, *minor, *patch];
        // The patch after a prerelease is the release that it leads up to.
        if position < 2 || prerelease.is_empty() {
            numbers[position] = numbers[position].checked_add(1).ok_or("the number overflows")?;
            numbers[position + 1..].fill(0);
        }
        let [major, minor, patch] = numbers;
        Ok(Parsed::derived(Version { major, minor, patch, ..Version::default() }))
    }

    fn call_on_pointer(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let (own, original) = (&self.version, self.original.as_ref()?);
        methods! { method, arguments;
            "Original"() => original.clone(),
            "Compare"(other: &Version) => own.cmp(other) as isize,
            "Equal"(other: Option<&Version>) => Some(own) == other,
            "LessThan"(other: &Version) => own < other,
            "LessThanEqual"(other: &Version) => own <= other,
            "GreaterThan"(other: &Version) => own > other,
            "GreaterThanEqual"(other: &Version) => own >= other,
        }
    }
}

fn label(text: &Text, is_valid: fn(&str) -> bool) -> Result<String> {
    let label = text.lossy().into_owned();
    if is_valid(&label) { Ok(label) } else { Err(format!("{text:?} is not a valid label").into()) }
}

impl Record for Parsed {
    fn type_name(&self) -> &'static str {
        if self.original.is_some() { "*semver.Version" } else { "semver.Version" }
    }

    fn kind(&self) -> Kind {
        if self.original.is_some() { Kind::Pointer } else { Kind::Struct }
    }

    fn call(&self, method: &str, arguments: &[Value]) -> Option<Result<Value>> {
        let own = &self.version;
        let result = methods! { method, arguments;
            "Major"() => own.major,
            "Minor"() => own.minor,
            "Patch"() => own.patch,
            "Prerelease"() => own.prerelease.as_str(),
            "Metadata"() => own.metadata.as_str(),
            "String" | "Value"() => own.to_string(),
            "MarshalText"() => Value::from(Data::Bytes(own.to_string().into())),
            "MarshalJSON"() => Value::from(Data::Bytes(format!("\"{own}\"").into())),
            "IncMajor"() => self.next(0),
            "IncMinor"() => self.next(1),
            "IncPatch"() => self.next(2),
            "SetPrerelease"(text: &Text) => {
                Parsed::derived(Version { prerelease: label(text, is_prerelease)?, ..own.clone() })
            },
            "SetMetadata"(text: &Text) => {
                Parsed::derived(Version { metadata: label(text, is_metadata)?, ..own.clone() })
            },
        };
        result.or_else(|| self.call_on_pointer(method, arguments))
    }

    fn display(&self) -> Option<Text> {
        Some(self.version.to_string().into())
    }

    fn marshal(&self) -> Option<Value> {
        self.display().map(Value::from)
    }
}

impl<'a> Argument<'a> for &'a Version {
    const TYPE: Type = Type::Record("version");

    fn accept(value: &'a Value) -> Option<Self> {
        let parsed = value.as_record::<Parsed>()?;
        parsed.original.as_ref().and(Some(&parsed.version))
    }
}

impl<'a> Argument<'a> for Option<&'a Version> {
    const TYPE: Type = <&Version>::TYPE;

    fn accept(value: &'a Value) -> Option<Self> {
        if value.is_nil() { Some(None) } else { <&Version>::accept(value).map(Some) }
    }
}

#[cfg(test)]
mod tests {
    use values::Dialect;

    use crate::Chance;
    use crate::testing::{check, check_fails, render_as};

    #[test]
    fn only_helm_4_bounds_a_constraint() {
        let source = r#"{{ semverCompare (print (repeat 32 "2 || ") "1") "1" }}"#;
        assert_eq!(render_as(Dialect::HELM_3, Chance::Real, source).unwrap(), "true");
        check_fails(source, "at most 32 alternatives");
    }

    #[test]
    fn a_version_has_parts_and_compares() {
        check(
            r#"{{ $v := semver "v1.2-rc+7" }}{{ $v.Minor }} {{ $v.Prerelease }} {{ $v.Original }}"#,
            "2 rc v1.2-rc+7",
        );
        check(r#"{{ semver "1.4.3" | (semver "1.2.3").Compare }}"#, "-1");
        check(r#"{{ semverCompare ">=1.19-0" "v1.28.3-eks-1" }}"#, "true");
        check_fails(r#"{{ semverCompare ">=1" "latest" }}"#, "not a semantic version");
    }

    #[test]
    fn derived_versions_drop_labels_and_pointer_methods() {
        check(
            r#"{{ $v := semver "1.2.3-rc+7" }}{{ $v.IncPatch.String }} {{ $v.IncMinor.String }}"#,
            "1.2.3 1.3.0",
        );
        check_fails(r#"{{ (semver "1").IncMajor.Original }}"#, "no field `Original`");
        check_fails(r#"{{ (semver "1").SetPrerelease "01" }}"#, "not a valid label");
    }
}
