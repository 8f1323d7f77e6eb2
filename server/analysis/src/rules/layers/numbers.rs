//! What becomes of large integers, which Helm holds as floats.

use bstr::ByteSlice;
use chart::render::Rendered;
use values::formats::yaml;
use values::{Content, FileId, Node, Problem, Span, Step, ValuePath, float};

use super::own;
use crate::edit::Edit;
use crate::outline::Outline;
use crate::rules::{Check, Family, Finding, Member, Rule, Severity};
use crate::symbol::LENIENT;

pub const CHECK: Check = Check { rules: &[&EXPONENT, &ROUNDED], run };

/// Go prints a float with an exponent from here on.
const MILLION: f64 = 1e6;

pub const EXPONENT: Rule = Rule {
    name: "number-in-exponent-form",
    severity: Severity::Warning,
    summary: "Numbers from values files are floats, and print as `1e+06` from a million up. It is \
        only a hint where the manifest reads the result as a number again.",
    example: "-- app/values.yaml\n$0maxBytes: 1000000\n\
        -- app/templates/a.yaml\nmaxBytes: {{ .Values.maxBytes | quote }}",
    near_miss: ["| quote", "| int64 | quote"],
};

pub const ROUNDED: Rule = Rule {
    name: "integer-rounded",
    severity: Severity::Warning,
    summary: "Numbers from values files are floats, which cannot hold every integer above 2^53.",
    example: "-- app/values.yaml\n$0channel: 9007199254740993",
    near_miss: ["9007199254740993", "\"9007199254740993\""],
};

struct Large<'a> {
    key: ValuePath,
    node: &'a Node,
    number: f64,
}

fn run(family: &Family) -> Vec<Finding> {
    family.in_each(|member| {
        let mut all = Vec::new();
        collect(&member.resolved.values, &mut ValuePath::default(), &mut all);
        let rounded = all.iter().filter_map(|large| rounded(family, member, large));
        rounded.chain(all.iter().flat_map(|large| exponents(family, member, large))).collect()
    })
}

fn collect<'a>(node: &'a Node, key: &mut ValuePath, found: &mut Vec<Large<'a>>) {
    if let Content::Float(number) = node.content
        && number.abs() >= MILLION
        && number.fract() == 0.0
    {
        found.push(Large { key: key.clone(), node, number });
    }
    for (step, child) in node.children() {
        key.0.push(step);
        collect(child, key, found);
        key.0.pop();
    }
}

fn rounded(family: &Family, member: &Member, large: &Large) -> Option<Finding> {
    let span = large.node.origin.value_span();
    let file = own::editable(family.sources, &member.resolved, span.file)?;
    let written: i128 = file.slice(span).to_str().ok()?.parse().ok()?;
    (written != large.number as i128).then(|| {
        let message = format!("`{}` is too large to keep its last digits", large.key);
        let problem = Problem::at(span, message).help("put it in quotes");
        match own::may_be_text(family, &large.key, large.node) {
            true => own::with_quoting(ROUNDED.found(problem), &file, span),
            false => ROUNDED.found(problem),
        }
    })
}

fn exponents(family: &Family, member: &Member, large: &Large) -> Vec<Finding> {
    let printed = float::shortest(large.number);
    let origin = large.node.origin;
    let written = family.sources.file(origin.file());
    if written.is_none_or(|file| file.slice(origin.value_span()).find_byteset("eE").is_some())
        || !family.rendered(member).outputs.iter().any(|output| output.text.contains_str(&printed))
    {
        return Vec::new();
    }
    let (traced, mut found) = (family.traced(member), Vec::new());
    for (position, output) in traced.rendered.outputs.iter().enumerate() {
        for offset in output.text.find_iter(&printed) {
            let map = traced.map(family.sources, position);
            let segment = map
                .source_at(offset)
                .filter(|segment| map.values(segment).any(|source| source.key == large.key));
            let is_harmless = || is_number_again(&traced.rendered, position, offset);
            let finding = segment.and_then(|it| exponent(family, member, large, it.writer));
            found.extend(finding.map(|finding| match is_harmless() {
                true => finding.at_most(Severity::Hint),
                false => finding,
            }));
        }
    }
    // Equal findings are merged into the first.
    found.sort_by_key(|finding| finding.at_most);
    found
}

fn exponent(family: &Family, member: &Member, large: &Large, writer: Span) -> Option<Finding> {
    let editable = |span: Span| own::editable(family.sources, &member.resolved, span.file);
    let (key, value) = (&large.key, large.node.origin.value_span());
    let message = format!("`{key}` is printed with an exponent, in the form `1e+06`");
    let problem = match editable(value) {
        Some(_) => Problem::at(value, message).related(writer, "it is printed here"),
        None => {
            Problem::at(editable(writer).map(|_| writer)?, message).related(value, "it is set here")
        }
    };
    let finding = EXPONENT
        .found(problem.help("pass it through `int64` in the template, or put it in quotes"));
    Some(match (cast(family, member, key, writer), editable(value)) {
        (Some(edits), _) => finding.fixed_by("Cast it with `int64`", edits),
        (None, Some(file))
            if file.slice(value).iter().all(u8::is_ascii_digit)
                && own::may_be_text(family, key, large.node) =>
        {
            own::with_quoting(finding, &file, value)
        }
        _ => finding,
    })
}

/// A cast turns text and fractions into other numbers, so the read must never give those.
fn cast(family: &Family, member: &Member, key: &ValuePath, writer: Span) -> Option<Vec<Edit>> {
    let file = own::editable(family.sources, &member.resolved, writer.file)?;
    let is_integer = |node: &Node| match &node.content {
        Content::Float(number) => float::whole(*number).is_some(),
        Content::Number(digits) => digits.iter().all(u8::is_ascii_digit),
        content => matches!(content, Content::Int(_)),
    };
    let mut everywhere = family.members.iter().filter_map(|other| other.resolved.values.at(key));
    if key.iter().any(|step| matches!(step, Step::Index(_))) || !everywhere.all(is_integer) {
        return None;
    }
    let (flow, outline) = (family.flow(member), Outline::of(file.template()));
    let mut reads = outline.reads.iter().filter(|read| {
        writer.range().contains(&(read.span.start as usize))
            && read.further.is_empty()
            && flow
                .reads
                .get(&read.span)
                .is_some_and(|keys| matches!(&keys[..], [only] if **only == *key))
    });
    let span = reads.next().filter(|_| reads.next().is_none())?.expression;
    let before = file.text()[..span.start as usize].trim_end_with(|c| c == '-' || c == ' ');
    let read = file.slice(span).as_bstr();
    let cast =
        if before.ends_with(b"{{") { format!("{read} | int64") } else { format!("(int64 {read})") };
    Some(own::replacing(&file, span, cast))
}

/// Whether the manifest has a number at `offset`, as opposed to a part of a string.
fn is_number_again(rendered: &Rendered, output: usize, offset: usize) -> bool {
    fn starts_number(node: &Node, offset: usize) -> bool {
        (matches!(node.content, Content::Float(_)) && node.origin.value.0 as usize == offset)
            || node.children().any(|(_, child)| starts_number(child, offset))
    }
    let mut documents = rendered.documents.iter();
    let holder = documents.find(|it| it.output == output && it.range.contains(&offset));
    holder.is_some_and(|document| {
        let text = &rendered.outputs[output].text[document.range.clone()];
        yaml::read(FileId::NONE, text, LENIENT)
            .is_ok_and(|node| starts_number(&node, offset - document.range.start))
    })
}
