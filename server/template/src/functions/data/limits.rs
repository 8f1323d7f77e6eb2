//! Bounds on lists and maps, so that a mistake in a chart gives an error and not a full memory.

use values::Result;

const MAX_ELEMENTS: usize = 4_000_000;

pub fn check_count(count: usize) -> Result<()> {
    if count > MAX_ELEMENTS {
        return Err(format!("this would pass the limit of {MAX_ELEMENTS} elements").into());
    }
    Ok(())
}

/// Bounds one walk through nested values. Depth alone does not: a list that holds another twice,
/// and so on, is small in memory and endless to walk.
#[derive(Default)]
pub struct Walk {
    depth: usize,
    elements: usize,
}

impl Walk {
    /// Runs `work` inside a list or map of `length` elements.
    pub fn enter<T>(
        &mut self,
        length: usize,
        work: impl FnOnce(&mut Walk) -> Result<T>,
    ) -> Result<T> {
        self.depth = values::formats::descend(self.depth)?;
        self.elements += length;
        check_count(self.elements).map_err(values::work::give_up)?;
        values::work::spend(150 * length)?;
        let result = values::deeper(|| work(self));
        self.depth -= 1;
        result
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::check_fails;

    #[test]
    fn a_walk_through_shared_lists_ends() {
        let doubled = "{{ $a := list }}{{ $b := list }}{{ range 60 }}\
            {{ $a = list $a $a }}{{ $b = list $b $b }}{{ end }}";
        check_fails(&format!("{doubled}{{{{ deepEqual $a $b }}}}"), "elements");
    }
}
