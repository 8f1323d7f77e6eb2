//! How much a quantity such as `500m` or `2Gi` is.

use values::Node;

use crate::{as_str, number};

pub fn amount(node: &Node) -> Option<f64> {
    let Some(text) = as_str(node).map(str::trim) else { return number(node) };
    let decimal = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].into_iter().zip(-3..);
    let binary = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].into_iter().zip(1..);
    let mut units = decimal
        .map(|(unit, power)| (unit, 1000f64.powi(power)))
        .chain(binary.map(|(unit, power)| (unit, 1024f64.powi(power))));
    units.find_map(|(unit, factor)| Some(text.strip_suffix(unit)?.parse::<f64>().ok()? * factor))
}
