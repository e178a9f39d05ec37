//! Parses what the calling program and the mock libraries print.

use std::collections::HashMap;

/// Each byte of an argument of a header's inline function is this plus the argument's position.
pub const INLINE_ARGUMENTS: u8 = 0xA0;

pub type Bytes = Vec<u8>;

/// One call, as the caller saw it.
#[derive(Default)]
pub struct Trace {
    /// The result of `Library::has`, in a build that has that method.
    pub has: Option<bool>,
    pub arguments: Vec<Bytes>,
    /// `None` if an OpenCL extension's function table had no function to call.
    pub result: Option<Bytes>,
    /// The bytes of the struct that an adapter was meant to fill.
    pub output: Bytes,
    pub reached: Vec<Reached>,
}

impl Trace {
    /// Drops the calls that the crate may make on its own before the requested call: queries for a
    /// version, a context or the last error.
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

/// Adds the completed calls to `traces`, and returns the number of the last call that started.
pub fn read(printed: &str, traces: &mut HashMap<usize, Vec<Trace>>) -> Option<usize> {
    let (mut number, mut trace) = (None::<usize>, Trace::default());
    for line in printed.lines() {
        match line.split_once(' ').unwrap_or((line, "")) {
            ("call", rest) => number = rest.parse().ok(),
            // Discard the earlier calls, which were made while loading the library.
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

/// Parses the output of the program that calls the headers' inline functions.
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
