//! Checks that each call reached the right symbol with the right arguments, on one release.

use std::collections::HashMap;

use locate::catalog::LIBRARIES;

use super::adapters;
use super::trace::{Bytes, INLINE_ARGUMENTS, Reached, Trace};
use crate::api::{Kind, Signature, Value};
use crate::c::{Declared, Form, unversioned};
use crate::compare::{Fit, Verdict, leaves};
use crate::exceptions::Rule;
use crate::object_file::number;
use crate::report::Report;
use crate::rust::{Bindings, Item};

pub struct CallChecker<'a> {
    pub bindings: &'a Bindings,
    pub c: &'a Declared,
    /// The releases, starting with the newest of the family that `c` belongs to.
    pub releases: &'a [Declared],
    pub inlines: &'a HashMap<String, Reached>,
    pub report: &'a mut Report,
}

impl<'a> CallChecker<'a> {
    pub fn fit(&mut self) -> Fit<'_> {
        Fit::new(&self.bindings.api, &self.c.api, self.report)
    }

    /// Returns the symbols of this release that `item` may call, all compatible with `signature`.
    /// They are the symbols that a C program calls with these headers or the newest, and later
    /// versions of them. If C's symbols are incompatible, any compatible version is allowed.
    pub fn allowed_symbols(&mut self, item: &'a Item, signature: &Signature) -> Vec<&'a str> {
        let c: &'a Declared = self.c;
        let has_name = |it: &&Declared| matches!(it.names.get(&item.name), Some(Kind::Function(_)));
        let newest: Option<&'a Declared> = self.releases.iter().find(has_name);
        let symbols = [Some(c).filter(has_name), newest].into_iter().flatten();
        let mut symbols: Vec<&str> = symbols.map(|it| it.symbol_of(&item.name)).collect();
        symbols.retain(|symbol| {
            self.is_callable(item, symbol) && self.fits(signature, symbol).is_ok()
        });
        let oldest: &str = symbols.iter().min().copied().unwrap_or_default();
        let later = self.exported_versions(item).into_iter().filter(|symbol| *symbol > oldest);
        symbols.extend(later.filter(|symbol| self.fits(signature, symbol).is_ok()));
        symbols
    }

    fn is_callable(&self, item: &Item, symbol: &str) -> bool {
        let inline: Option<&Reached> = self.inlines.get(symbol);
        item.path.contains('.') || self.c.is_exported(inline.map_or(symbol, |it| &it.symbol))
    }

    fn fits(&mut self, signature: &Signature, symbol: &str) -> Verdict {
        let c: &Declared = self.c;
        let function = c.functions.get(symbol).ok_or("its headers do not declare")?;
        self.fit()
            .signatures(symbol, signature, &function.signature)
            .map_err(|why| format!("does not fit: {why}"))
    }

    /// Returns the exported versions of the function, such as `_v2` and `_v3`. A versioned name in
    /// the driver API has none, because it means exactly one symbol.
    fn exported_versions(&self, item: &Item) -> Vec<&'a str> {
        let stem: &str = unversioned(&item.name);
        let is_relative = |symbol: &&str| match item.module() {
            "driver" if stem != item.name => false,
            _ => unversioned(symbol) == stem && self.c.is_exported(symbol),
        };
        let symbols = self.c.functions.range(stem.to_owned()..format!("{stem}`"));
        symbols.map(|it| &**it.0).filter(is_relative).collect()
    }

    pub fn plain_call(&mut self, item: &'a Item, signature: &Signature, trace: &Trace) -> Verdict {
        let allowed: Vec<&str> = self.allowed_symbols(item, signature);
        let cases = || adapters::cases(&item.name).filter(|_| allowed.is_empty());
        let is_adapted: bool = cases().any(|case| case.symbol(&item.name, self.c).is_some());
        if trace.has.is_some_and(|has| has != (is_adapted || !trace.reached.is_empty())) {
            return Err("`Library::has` disagrees with the call".into());
        }
        if cases().next().is_some() {
            // The adapter's cases check this function.
            return Ok(());
        }
        if trace.reached.is_empty() {
            return match allowed.first() {
                Some(symbol) => Err(format!("it reaches nothing, although {symbol} fits")),
                None => self.is_missing(item, trace),
            };
        }
        let reached: &Reached = single_call(trace)?;
        let symbol: &str = &reached.symbol;
        let is_inline = |name: &str| self.c.functions[name].prototype.form == Form::Inline;
        if let Some(inline) = allowed.iter().find(|it| is_inline(it)).map(|it| &self.inlines[*it]) {
            return self.check_matches_inline(inline, trace, reached);
        }
        let is_undeclared: bool = symbol == item.name && !self.c.functions.contains_key(symbol);
        if is_undeclared && self.report.has_exception(Rule::Undeclared, symbol) {
            return Ok(());
        }
        if !allowed.contains(&symbol) {
            let Some(rightful) = allowed.first() else {
                let why: String =
                    self.fits(signature, symbol).err().unwrap_or("is another function".into());
                return Err(format!("it reaches {symbol}, which {why}"));
            };
            return Err(format!("it reaches {symbol} and not {rightful}"));
        }
        check_forwarded(signature, trace, reached)
    }

    /// Checks that the call matches `inline`, the call that the header's inline function made.
    fn check_matches_inline(
        &mut self,
        inline: &Reached,
        trace: &Trace,
        reached: &Reached,
    ) -> Verdict {
        if reached.symbol != inline.symbol {
            return Err(format!("it reaches {} and not {}", reached.symbol, inline.symbol));
        }
        let c: &Declared = self.c;
        let parameters = c.functions[&inline.symbol].signature.parameters.iter();
        for ((in_c, taken), (name, _)) in
            inline.arguments.iter().zip(&reached.arguments).zip(parameters)
        {
            let given: Option<&Bytes> =
                trace.arguments.get(usize::from(in_c[0].wrapping_sub(INLINE_ARGUMENTS)));
            match given.filter(|_| in_c.iter().all(|byte| *byte == in_c[0])) {
                Some(given) => check_bytes(name, given, taken)?,
                // The remaining argument is the descriptor's size, which may grow in later
                // releases.
                None if std::ptr::eq(c, &self.releases[0]) => check_bytes(name, in_c, taken)?,
                None if number(taken, 8, false) >= number(in_c, 8, false) => {}
                None => return Err(format!("`{name}` is less than in C")),
            }
        }
        check_bytes("the result", &reached.result, trace.result.as_deref().unwrap_or_default())
    }

    pub fn is_missing(&mut self, item: &Item, trace: &Trace) -> Verdict {
        let library =
            LIBRARIES.iter().find(|it| it.modules.iter().any(|it| it.name == item.module()));
        match (library.and_then(|it| it.status.as_ref()), &item.kind) {
            (Some(status), Kind::Function(it))
                if self.bindings.api.show(&it.result) == status.name =>
            {
                self.check_status(trace, status.function_missing)
            }
            _ => Ok(()),
        }
    }

    /// Checks that the call returned `status` and reached no library.
    pub fn check_status(&self, trace: &Trace, status: &str) -> Verdict {
        let result: i128 = number(trace.result.as_deref().unwrap_or_default(), 4, false);
        match (self.releases[0].names.get(status), trace.reached.first()) {
            (_, Some(reached)) => {
                Err(format!("it reaches {} instead of returning {status}", reached.symbol))
            }
            (Some(Kind::Constant(_, value)), _) if *value == Value::Integer(result) => Ok(()),
            _ => Err(format!("it returns {result} instead of {status}")),
        }
    }

    pub fn view(&mut self, item: &Item, method: &str, trace: &Trace) -> Verdict {
        let Some(Kind::Type(ty, _)) = self.c.names.get(&item.name) else { return Ok(()) };
        let members = leaves(&self.c.api, ty).into_iter();
        let mut members =
            members.filter(|it| it.name.split('.').next() == Some(method.trim_end_matches("_mut")));
        members.next().map_or(Ok(()), |member| {
            check_bytes(
                method,
                &(member.first_bit / 8).to_le_bytes(),
                trace.result.as_deref().unwrap_or_default(),
            )
        })
    }
}

pub fn single_call(trace: &Trace) -> Result<&Reached, String> {
    match &trace.reached[..] {
        [reached] => Ok(reached),
        all => Err(format!("it makes {} calls in place of one", all.len())),
    }
}

fn check_forwarded(signature: &Signature, trace: &Trace, reached: &Reached) -> Verdict {
    for ((name, _), (given, taken)) in
        signature.parameters.iter().zip(trace.arguments.iter().zip(&reached.arguments))
    {
        check_bytes(name, given, taken)?;
    }
    check_bytes("the result", &reached.result, trace.result.as_deref().unwrap_or_default())
}

pub fn check_bytes(what: &str, expected: &[u8], found: &[u8]) -> Verdict {
    if expected == found { Ok(()) } else { Err(format!("`{what}` has the wrong value")) }
}
