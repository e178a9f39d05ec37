//! Decides which symbol each function calls in each release.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use locate::catalog::{DRIVER, Entry, without_release};

use super::adapters::{Adapter, Call, c_name, wrapper};
use super::fit::Comparison;
use super::parsed_releases::ParsedRelease;
use super::union::{Candidate, Reach, Route, Union};
use headers::model::{Api, Shape};
use headers::types::Signature;

/// Structs that gained fields at the end, and that no function takes an array of. An older library
/// reads or writes just their start. A struct whose initialiser stores its size need not be listed.
const GROWN: &[&str] = &[
    "CUDA_KERNEL_NODE_PARAMS_v2_st",
    "cudaExternalMemoryBufferDesc",
    "cudaExternalMemoryHandleDesc",
    "cudaExternalMemoryMipmappedArrayDesc",
    "cudaExternalSemaphoreHandleDesc",
    "cudaFuncAttributes",
    "cudaPointerAttributes",
    "cudaResourceDesc",
    "cudaResourceViewDesc",
    "cudaTextureDesc",
    "cudaTextureDesc_v2",
    "cudnnGnnCscGraph_t",
];

/// How well a release's symbol suits a bound signature, best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    /// Compatible, with the number of bound structs that are larger than the release's.
    Compatible(usize),
    Incompatible,
}

/// The search for one function's route.
struct Search<'a> {
    /// The bound and the legacy items.
    api: &'a Api,
    parsed_releases: &'a [ParsedRelease],
    library: &'a Entry,
    name: &'a str,
    /// The symbol whose declaration was bound.
    own: &'a str,
    signature: &'a Signature,
    faults: &'a mut Vec<String>,
}

/// Fills in `union.routes`, and returns the problems that keep functions from being called safely.
pub fn route_all(union: &mut Union, adapters: &[Adapter]) -> Vec<String> {
    let mut api: Api = union.bound.clone();
    api.items.extend(union.legacy.clone());
    let (mut routes, mut faults): (BTreeMap<String, Route>, Vec<String>) = Default::default();
    for name in api.items.keys() {
        let Some((own, signature)) = api.function(name) else { continue };
        let (library, parsed_releases) = (api.owner(name).0, &*union.parsed_releases);
        let mut search = Search {
            api: &api,
            parsed_releases,
            library,
            name,
            own: c_name(own),
            signature,
            faults: &mut faults,
        };
        routes.insert(name.clone(), search.route());
    }
    for adapter in adapters {
        adapt(&mut routes, adapter, &union.parsed_releases, &mut faults);
    }
    for (name, route) in &routes {
        if route.reaches.iter().all(Option::is_none) {
            faults.push(format!("{name} fits no release"));
        }
        // An alias needs its own declaration if it has a wrapper or a different route from its
        // target.
        let needs_own_declaration =
            |symbol: &str| route != &routes[symbol] || wrapper(name).is_some();
        if let Some((_, signature)) =
            api.function(name).filter(|(symbol, _)| needs_own_declaration(symbol))
        {
            union.bound.insert(name, Shape::Function(signature.clone()));
        }
    }
    union.routes = routes;
    faults.sort();
    faults.dedup();
    faults
}

fn adapt(
    routes: &mut BTreeMap<String, Route>,
    adapter: &Adapter,
    parsed_releases: &[ParsedRelease],
    faults: &mut Vec<String>,
) {
    let calls: Vec<String> = adapter.calls.iter().map(Call::name).collect();
    let works_in = |index: usize| calls.iter().any(|call| routes[call].reaches[index].is_some());
    let works: Vec<bool> = (0..parsed_releases.len()).map(works_in).collect();
    for name in adapter.serves {
        let route = routes.get_mut(*name).expect("adapters serve bound functions");
        route.adapter = Some(*adapter);
        for (reach, _) in route.reaches.iter_mut().zip(&works).filter(|(_, works)| **works) {
            reach.get_or_insert(Reach::Adapter);
        }
        if !route.reaches.contains(&Some(Reach::Adapter)) {
            faults.push(format!("no release needs the adapter of {name}, or has what it calls"));
        }
    }
}

impl Search<'_> {
    fn route(&mut self) -> Route {
        let mut symbols: Vec<String> =
            self.parsed_releases.iter().filter_map(|it| self.best_symbol(it)).collect();
        // If a driver lacks a newer symbol, fall back to the symbol that the name meant earlier.
        for parsed in self.parsed_releases {
            let meaning: Option<&str> = parsed.api.function(self.name).map(|(symbol, _)| symbol);
            let fits = |symbol: &&str| {
                self.is_driver() && self.fit(symbol, parsed) != Some(Fit::Incompatible)
            };
            symbols.extend(meaning.filter(fits).map(String::from));
        }
        // Some exports have a release in their name, and later libraries keep them. Prefer the
        // newest.
        let release = |symbol: &str| {
            self.parsed_releases
                .iter()
                .rposition(|it| it.api.exported_as.values().any(|it| it == symbol))
        };
        symbols.sort_by_key(|it| (Reverse((release(it), split_version(it).1)), it.clone()));
        symbols.dedup();
        let candidates: Vec<Candidate> = symbols.into_iter().map(|it| self.candidate(it)).collect();
        let mut reaches: Vec<Option<Reach>> = Vec::new();
        for (index, parsed) in self.parsed_releases.iter().enumerate() {
            let is_usable = |candidate: &&Candidate| {
                self.is_exported(&candidate.symbol, index)
                    && candidate.majors.as_ref().is_none_or(|it| it.contains(&parsed.major()))
            };
            let reach =
                candidates.iter().find(is_usable).map(|it| Reach::Symbol(it.symbol.clone()));
            if let (None, Some(symbol)) = (&reach, self.best_symbol(parsed)) {
                self.faults
                    .push(format!("{symbol} changes its ABI within CUDA {}", parsed.major()));
            }
            reaches.push(reach);
        }
        Route { candidates, adapter: None, reaches }
    }

    /// Returns the symbol that the function should call in this release, if any is compatible.
    fn best_symbol(&mut self, parsed: &ParsedRelease) -> Option<String> {
        let (base, version) = split_version(self.name);
        let is_legacy: bool = c_name(self.name) != self.name;
        let mut symbols: Vec<&str> = vec![self.own];
        // A versioned name in the driver API means exactly one symbol.
        if self.library.is_routed && !is_legacy && !(self.is_driver() && version > 1) {
            symbols.extend(parsed.api.function(self.name).map(|(symbol, _)| symbol));
            let family = parsed.api.items.range(base.to_owned()..format!("{base}_w"));
            symbols.extend(
                family.map(|(name, _)| name.as_str()).filter(|it| split_version(it).0 == base),
            );
        }
        let fitting = symbols
            .into_iter()
            .map(|name| parsed.symbol_of(name))
            .filter_map(|symbol| Some((self.fit(symbol, parsed)?, symbol)));
        let best = fitting.min_by_key(|(fit, _)| *fit);
        if !self.library.is_routed && best.is_some_and(|(fit, _)| fit == Fit::Incompatible) {
            self.faults.push(format!("{} has another ABI in {}", self.name, parsed.name));
        }
        best.filter(|(fit, _)| *fit != Fit::Incompatible).map(|(_, symbol)| symbol.to_owned())
    }

    fn candidate(&mut self, symbol: String) -> Candidate {
        let (mut right, mut wrong): (Vec<u32>, Vec<u32>) = Default::default();
        for parsed in self.parsed_releases {
            match self.fit(&symbol, parsed) {
                Some(Fit::Incompatible) => wrong.push(parsed.major()),
                Some(_) => right.push(parsed.major()),
                // The runtime keeps old symbols that its header hides behind a rename.
                None if matches!(parsed.api.shape(&symbol), Some(Shape::Rename(_)))
                    && !self.is_driver() =>
                {
                    wrong.push(parsed.major());
                }
                None => {}
            }
        }
        if self.is_driver() && !wrong.is_empty() {
            self.faults.push(format!("the driver's {symbol} changes its ABI"));
        }
        right.retain(|major| !wrong.contains(major));
        right.dedup();
        Candidate { symbol, majors: (!wrong.is_empty()).then_some(right) }
    }

    /// Rates the symbol's compatibility. Returns `None` if the release does not declare it.
    fn fit(&mut self, symbol: &str, parsed: &ParsedRelease) -> Option<Fit> {
        let name = Some(without_release(symbol)).filter(|it| parsed.symbol_of(it) == symbol)?;
        let Shape::Function(theirs) = parsed.api.shape(name)? else { return None };
        let mut comparison = Comparison::new(self.api, &parsed.api);
        // An adapter's legacy struct belongs to one release, so its size must match exactly.
        let is_legacy = |name: &&str| c_name(name) != *name;
        if !comparison.signatures(self.signature, theirs) || comparison.grown.iter().any(is_legacy)
        {
            return Some(Fit::Incompatible);
        }
        let may_grow = |name: &str| {
            GROWN.contains(&name)
                || name.ends_with("Opaque_t")
                || self.api.initializer_of(name).is_some()
        };
        for name in comparison.grown.iter().filter(|it| !may_grow(it)) {
            self.faults
                .push(format!("{name} grew; list it in GROWN unless it is passed in arrays"));
        }
        Some(Fit::Compatible(comparison.grown.len()))
    }

    /// Whether the release at `index` exports `symbol`. A driver keeps all earlier drivers'
    /// symbols.
    fn is_exported(&self, symbol: &str, index: usize) -> bool {
        let first: usize = if self.is_driver() { 0 } else { index };
        self.parsed_releases[first..=index].iter().any(|parsed| parsed.exports.contains(symbol))
    }

    fn is_driver(&self) -> bool {
        self.library.stem == DRIVER.stem
    }
}

/// Splits off the version: `cuCtxCreate_v2` is version 2 of `cuCtxCreate`. No suffix means 1.
pub fn split_version(name: &str) -> (&str, u32) {
    let split = || name.rsplit_once("_v").and_then(|(base, it)| Some((base, it.parse().ok()?)));
    split().unwrap_or((name, 1))
}
