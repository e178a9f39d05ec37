//! Calls every function on a mock of each release, to see which symbol and arguments it reaches.

mod adapted;
mod adapters;
mod caller;
mod mock;
mod trace;
mod verdict;

pub use caller::{Call, Caller, calls};
pub use mock::Mock;

use std::collections::HashSet;

use anyhow::Result;

use crate::c::Declared;
use crate::compare::Verdict;
use crate::report::Report;
use caller::Purpose;
use verdict::CallChecker;

/// Makes and checks the calls that belong to the library family of `releases[index]`. Returns the
/// paths of the functions that reached a symbol. `mocks[0]` must be that release's mock.
pub fn check<'a>(
    caller: &Caller<'a>,
    releases: &[Declared],
    index: usize,
    mocks: &[&Mock],
    report: &mut Report,
) -> Result<HashSet<&'a str>> {
    let c: &Declared = &releases[index];
    report.place = format!("{}, {}", c.headers.title, caller.label);
    let is_member = |number: &usize| caller.calls[*number].item.family() == c.headers.family();
    let numbers: Vec<usize> = (0..caller.calls.len()).filter(is_member).collect();
    let mut traces = caller.run(&numbers, mocks)?;
    let first = releases.iter().position(|it| it.headers.family() == c.headers.family());
    let releases = &releases[first.unwrap_or(0)..];
    let mut judge =
        CallChecker { bindings: caller.bindings, c, releases, inlines: &mocks[0].inlines, report };
    let mut reached: HashSet<&str> = HashSet::new();
    for number in numbers {
        let Call { item, purpose } = caller.calls[number];
        let mut traces = traces.remove(&number).unwrap_or_default();
        if traces.len() < 2 {
            judge.report.fault(&item.name, "calling it ends the program");
        }
        for trace in &mut traces {
            trace.forget_queries(&item.name);
            let verdict: Verdict = match purpose {
                Purpose::Plain(signature) => judge.plain_call(item, signature, trace),
                Purpose::View(method) => judge.view(item, method, trace),
                Purpose::Adapter(signature, _)
                    if !judge.allowed_symbols(item, signature).is_empty() =>
                {
                    Ok(())
                }
                Purpose::Adapter(signature, case) => {
                    judge.report.count("functions called through an adapter", &item.name);
                    adapted::check(&mut judge, item, signature, case, trace)
                }
            };
            if let Err(why) = verdict {
                judge.report.fault(&item.name, why);
            }
            if !trace.reached.is_empty() {
                judge.report.count("functions called", &item.name);
                reached.insert(&item.path);
            }
        }
    }
    Ok(reached)
}
