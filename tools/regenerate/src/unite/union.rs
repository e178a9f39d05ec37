//! The bound items, and how each release declares and implements them.

use std::collections::BTreeMap;

use super::adapters::Adapter;
use super::parsed_releases::ParsedRelease;
use headers::model::{Api, Shape};

pub struct Union {
    /// Oldest first.
    pub parsed_releases: Vec<ParsedRelease>,
    /// The API that the crate exposes, with one declaration for each name.
    pub bound: Api,
    /// The older declarations that adapters call, which stay private.
    pub legacy: BTreeMap<String, Shape>,
    /// The route of each function in `bound` and `legacy`.
    pub routes: BTreeMap<String, Route>,
}

/// Which symbol or adapter a function calls, depending on the library's release.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Route {
    /// The symbols to try, in order. The first that the library exports is called.
    pub candidates: Vec<Candidate>,
    /// The fallback if the library exports none of the candidates.
    pub adapter: Option<Adapter>,
    /// What a call reaches in each release, or `None` if the function is unavailable there.
    pub reaches: Vec<Option<Reach>>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub symbol: String,
    /// The major versions in which the symbol has the right ABI, or `None` for all that export it.
    pub majors: Option<Vec<u32>>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reach {
    Symbol(String),
    Adapter,
}

pub struct Item<'a> {
    pub shape: &'a Shape,
    /// One entry for each release.
    pub releases: Vec<InRelease<'a>>,
}

pub struct InRelease<'a> {
    pub parsed: &'a ParsedRelease,
    /// What the release's headers declare under the name.
    pub shape: Option<&'a Shape>,
    /// Where a call of the function goes.
    pub reach: Option<&'a Reach>,
    pub is_deprecated: bool,
}

impl Union {
    pub fn item(&self, name: &str) -> Option<Item<'_>> {
        let route: Option<&Route> = self.routes.get(name);
        let releases = self.parsed_releases.iter().enumerate().map(|(index, parsed)| InRelease {
            parsed,
            shape: parsed.api.shape(name),
            reach: route.and_then(|route| route.reaches[index].as_ref()),
            is_deprecated: parsed.deprecated.contains(name),
        });
        Some(Item { shape: self.bound.shape(name)?, releases: releases.collect() })
    }
}

impl Item<'_> {
    /// Returns for each release whether the function can be called, or the other item or its
    /// enumerator `member` is declared.
    pub fn availability(&self, member: Option<&str>) -> Vec<bool> {
        let has = |release: &InRelease| match (self.shape, release.shape, member) {
            (Shape::Function(_) | Shape::Rename(_), ..) => release.reach.is_some(),
            (_, Some(Shape::Enum(all)), Some(member)) => all.iter().any(|each| each.name == member),
            (_, shape, _) => shape.is_some(),
        };
        self.releases.iter().map(has).collect()
    }
}

impl Route {
    /// Whether the route is just the symbol `name`, with no adapter and in every major version.
    pub fn is_only(&self, name: &str) -> bool {
        self.adapter.is_none()
            && self.candidates == [Candidate { symbol: name.to_owned(), majors: None }]
    }
}
