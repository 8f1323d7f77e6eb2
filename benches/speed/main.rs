//! Times every feature through the command line and over LSP, on a small and a large input, beside
//! the peers whose paths are given. `cargo bench -- --help` lists the options.

#[path = "../../tests/support/client.rs"]
mod client;
mod commands;
mod corpus;
mod discovery;
mod editor;
mod inputs;
mod owners;
mod releases;
#[path = "../../tests/support/scratch.rs"]
mod scratch;
mod tracing;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Parser;

/// As in the binary, for what is timed in this process.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// For work that takes seconds.
const SLOW_RUNS: usize = 3;

#[derive(Parser)]
struct Options {
    /// Helm 4
    #[arg(long)]
    helm: Option<PathBuf>,
    #[arg(long)]
    atdtool: Option<PathBuf>,
    #[arg(long)]
    helm_ls: Option<PathBuf>,
    /// A large plain chart, in place of a generated one; may be repeated
    #[arg(long)]
    chart: Vec<PathBuf>,
    /// A folder with charts/ and values/default/ to multiply instances of, in place of the fixture
    #[arg(long)]
    tree: Option<PathBuf>,
    /// A folder of charts, to time as one workspace. It needs Helm and GNU time
    #[arg(long, requires = "helm")]
    corpus: Option<PathBuf>,
    #[arg(long, default_value_t = 20)]
    runs: usize,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn main() {
    let options = Options::parse();
    println!(
        "| Input | Work | Median | 95th percentile | Peer | Its median | Ratio | Ratio to our 95th percentile |\n|---|---|--:|--:|---|--:|--:|--:|"
    );
    discovery::time(&options);
    for input in inputs::all(&options) {
        let helm = commands::time(&options, &input);
        releases::time(&options, &input);
        owners::time(&options, &input);
        editor::time(&options, &input, helm);
        tracing::time(&options, &input);
    }
    corpus::time(&options);
}

/// The durations of some runs, shortest first.
#[derive(Clone)]
struct Timing(Vec<Duration>);

impl Timing {
    /// One further run comes first, to warm the caches.
    fn of(runs: usize, mut run: impl FnMut() -> Duration) -> Timing {
        run();
        let mut durations: Vec<Duration> = (0..runs).map(|_| run()).collect();
        durations.sort();
        Timing(durations)
    }

    fn milliseconds(&self, percentile: usize) -> f64 {
        self.0[(self.0.len() * percentile).div_ceil(100) - 1].as_secs_f64() * 1000.0
    }

    fn report(&self, input: &inputs::Input, work: &str, peer: Option<(&str, Timing)>) {
        let (median, slow) = (self.milliseconds(50), self.milliseconds(95));
        let compared = peer.map_or(" | | | ".into(), |(name, timing)| {
            let theirs = timing.milliseconds(50);
            format!("{name} | {theirs:.1} ms | {:.1}x | {:.1}x", theirs / median, theirs / slow)
        });
        println!("| {} | {work} | {median:.1} ms | {slow:.1} ms | {compared} |", input.name);
    }
}

fn timed<T>(work: impl FnOnce() -> T) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}

fn contents(path: &Path) -> Vec<(PathBuf, Vec<u8>)> {
    let read = |name: String| (path.join(&name), fs::read(path.join(name)).unwrap());
    scratch::names_under(path).into_iter().map(read).collect()
}
