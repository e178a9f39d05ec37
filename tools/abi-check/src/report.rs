//! The results of the check: what was checked, what an exception covered, and what is wrong.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use super::exceptions::{self, Rule};

#[derive(Default)]
pub struct Report {
    /// The build, release or compiler being checked, which is recorded with each fault.
    pub place: String,
    /// The names that were checked, by kind.
    checked: BTreeMap<String, BTreeSet<String>>,
    /// The names that each exception pattern covered.
    excused: BTreeMap<(Rule, &'static str), BTreeSet<String>>,
    /// The faults by item and reason, each with the builds and releases in which it appeared.
    pub faults: BTreeMap<(String, String), BTreeSet<String>>,
}

impl Report {
    pub fn count(&mut self, kind: &str, name: &str) {
        self.checked.entry(kind.into()).or_default().insert(name.into());
    }

    pub fn fault(&mut self, name: &str, reason: impl Into<String>) {
        self.faults.entry((name.into(), reason.into())).or_default().insert(self.place.clone());
    }

    /// Whether an exception covers `name`. This marks the exception as used, so call it only for
    /// what would otherwise be a fault.
    pub fn has_exception(&mut self, rule: Rule, name: &str) -> bool {
        self.excuses_as(rule, name, name)
    }

    /// Like [`Self::has_exception`], but matches the exceptions against `key` and records `name`.
    pub fn excuses_as(&mut self, rule: Rule, key: &str, name: &str) -> bool {
        let Some(pattern) = exceptions::pattern_for(rule, key) else { return false };
        self.excused.entry((rule, pattern)).or_default().insert(name.into());
        true
    }

    /// Reports each unused exception as a fault, because it could hide a real fault later.
    pub fn report_unused_exceptions(&mut self) {
        let for_windows: [Rule; 2] = [Rule::Integer, Rule::UnboundOnWindows];
        for exception in exceptions::ALL.iter().filter(|it| !for_windows.contains(&it.rule)) {
            for pattern in exception.patterns() {
                if !self.excused.contains_key(&(exception.rule, pattern)) {
                    self.fault(pattern, "nothing needs this exception; remove it");
                }
            }
        }
    }

    pub fn exceptions(&self) -> String {
        let line = |exception: &exceptions::Exception| {
            let names =
                exception.patterns().filter_map(|it| self.excused.get(&(exception.rule, it)));
            format!("  {:4} {}\n", names.flatten().count(), exception.reason)
        };
        exceptions::ALL.iter().map(line).collect()
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (kind, names) in &self.checked {
            writeln!(formatter, "  {:5} {kind}", names.len())?;
        }
        write!(formatter, "{} faults", self.faults.len())?;
        for ((name, reason), places) in &self.faults {
            let shown: Vec<&str> = places.iter().take(3).map(String::as_str).collect();
            write!(formatter, "\n  {name}: {reason} [{}", shown.join("; "))?;
            match places.len() - shown.len() {
                0 => write!(formatter, "]")?,
                more => write!(formatter, "; {more} more]")?,
            }
        }
        Ok(())
    }
}
