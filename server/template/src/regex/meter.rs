//! Measures how far searches read. One may read to the end of the text and then settle for a short
//! match, so finding all matches can take the square of the text's length.

use regex_automata::Input;
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{Compiler, Config, WhichCaptures};
use regex_syntax::hir::Hir;

/// The main engine does not tell, so this one repeats its search.
pub struct Meter(Option<(DFA, Cache)>);

impl Meter {
    pub fn new(expression: &Hir) -> Meter {
        let config = Config::new().which_captures(WhichCaptures::None);
        let automaton = Compiler::new().configure(config).build_from_hir(expression).ok();
        let engine = automaton.and_then(|it| DFA::builder().build_from_nfa(it).ok());
        Meter(engine.map(|engine| {
            let cache = engine.create_cache();
            (engine, cache)
        }))
    }

    /// Where it cannot tell, that is all of the input.
    pub fn bytes_read(&mut self, input: &Input) -> usize {
        let measure = |(engine, cache): &mut (DFA, Cache)| {
            let (clears, before) = (cache.clear_count(), cache.search_total_len());
            engine.try_search_fwd(cache, input).ok()?;
            (cache.clear_count() == clears).then(|| cache.search_total_len() - before)
        };
        self.0.as_mut().and_then(measure).unwrap_or(input.get_span().len())
    }
}
