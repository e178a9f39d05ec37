//! What the caller and the mocks print.

use std::collections::HashMap;

/// Each byte of an argument of a header's inline function is this plus the argument's position.
pub const INLINE_ARGUMENTS: u8 = 0xA0;

pub type Bytes = Vec<u8>;

/// One call, as the caller saw it.
#[derive(Default)]
pub struct Trace {
    /// What `Library::has` said, in a build that has it.
    pub has: Option<bool>,
    pub arguments: Vec<Bytes>,
    /// `None` if a table had no function to call.
    pub result: Option<Bytes>,
    /// The struct that an adapter was to fill.
    pub output: Bytes,
    pub reached: Vec<Reached>,
}

impl Trace {
    /// On the way to a symbol the crate may ask for a version or a context, and keep the last error.
    pub fn forget_queries(&mut self, called: &str) {
        const QUERIES: [&str; 6] = [
            "cuDriverGetVersion",
            "cudaDriverGetVersion",
            "cudaRuntimeGetVersion",
            "cuStreamGetGreenCtx",
            "cudaGetLastError",
            "cudaPeekAtLastError",
        ];
        let own: Option<Reached> =
            self.reached.last().filter(|_| QUERIES.contains(&called)).cloned();
        self.reached.retain(|it| !QUERIES.contains(&&*it.symbol));
        self.reached.extend(own.filter(|it| it.symbol == called));
    }
}

/// One call, as a mock saw it.
#[derive(Clone, Default)]
pub struct Reached {
    pub symbol: String,
    pub arguments: Vec<Bytes>,
    pub result: Bytes,
    pub output: Bytes,
}

/// Adds the calls that ended to `traces`, and gives the number of the last that began.
pub fn read(printed: &str, traces: &mut HashMap<usize, Vec<Trace>>) -> Option<usize> {
    let (mut number, mut trace) = (None::<usize>, Trace::default());
    for line in printed.lines() {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("call", rest) => number = rest.parse().ok(),
            // The calls before this were the loader's own.
            ("ready", has) => trace = Trace { has: has.parse().ok(), ..Trace::default() },
            ("gave", rest) => trace.arguments = rest.split_whitespace().map(bytes).collect(),
            ("got", rest) => trace.result = Some(bytes(rest)),
            ("left", rest) => trace.output = bytes(rest),
            ("end", _) => traces.entry(number?).or_default().push(std::mem::take(&mut trace)),
            (word, rest) => read_mock(word, rest, &mut trace.reached),
        }
    }
    number
}

/// From the program that calls each inline function of the headers.
pub fn inlines(printed: &str) -> HashMap<String, Reached> {
    let inline = |text: &str| {
        let (name, lines) = text.split_once('\n')?;
        let mut reached: Vec<Reached> = Vec::new();
        let lines = lines.lines().filter_map(|line| line.split_once(' '));
        lines.for_each(|(word, rest)| read_mock(word, rest, &mut reached));
        Some((name.into(), reached.pop()?))
    };
    printed.split("inline ").filter_map(inline).collect()
}

fn read_mock(word: &str, rest: &str, reached: &mut Vec<Reached>) {
    match (word, reached.last_mut()) {
        ("took", _) => {
            let (symbol, arguments) = rest.split_once(' ').unwrap_or((rest, ""));
            let arguments: Vec<Bytes> = arguments.split_whitespace().map(bytes).collect();
            reached.push(Reached { symbol: symbol.into(), arguments, ..Reached::default() });
        }
        ("returned", Some(last)) => last.result = bytes(rest),
        ("wrote", Some(last)) => last.output = bytes(rest),
        _ => {}
    }
}

fn bytes(hex: &str) -> Bytes {
    (0..hex.len())
        .step_by(2)
        .filter_map(|at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok())
        .collect()
}
