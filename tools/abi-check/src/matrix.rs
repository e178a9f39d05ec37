//! The matrix of crate builds and releases that are compared with each other.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use locate::catalog::{Entry, Family};

use super::api::Kind;
use super::c::{Compiler, Declared, Headers};
use super::calls::{self, Call, Caller, Mock};
use super::compare;
use super::report::Report;
use super::rust::{Bindings, Build};
use super::scope::Scope;
use testkit::process::in_parallel;
use testkit::releases::Pin;
use testkit::setup::{Variables, wheels};

/// The releases as gcc sees them, and their mocks. They are grouped by family, newest first.
pub struct Matrix {
    pub scope: Scope,
    releases: Vec<Declared>,
    mocks: Vec<Mock>,
}

pub fn loaded_bindings(scope: Scope, crate_dir: &Path) -> Result<Bindings> {
    let features = &format!("{} dynamic-loading", scope.features());
    bindings_in(scope, &Build { crate_dir, features, ..Build::default() })
}

fn bindings_in(scope: Scope, build: &Build) -> Result<Bindings> {
    let mut bindings = build.bindings()?;
    (bindings.items, bindings.unchecked) =
        bindings.items.into_iter().partition(|it| scope.covers(it));
    Ok(bindings)
}

/// Reads a family's releases that are in `scope`, and any other release that is needed to check an
/// item which those do not declare.
fn read_family(scope: Scope, family: Family, bindings: &Bindings) -> Result<Vec<Declared>> {
    let (pins, gcc) = (scope.pins(family), Compiler::native("g++"));
    let declared = |pin: &Pin| Declared::read(&Headers::of(*pin)?, &gcc);
    let (mut read, mut searched_for) = (in_parallel(&pins, declared)?, Vec::new());
    let newest_first = Vec::from_iter(Pin::all(family).into_iter().rev());
    for pin in newest_first.iter().filter(|it| !pins.contains(it)) {
        let left = compare::undeclared(bindings, &read, &mut Report::default()).into_iter();
        let left = left.filter(|item| item.family() == family && !matches!(item.kind, Kind::Other));
        let mut left: Vec<&str> = left.map(|item| &*item.name).collect();
        left.retain(|name| !searched_for.contains(name));
        if left.is_empty() {
            break;
        }
        let mentioned = Headers::mentioned(*pin, &left)?;
        if !mentioned.is_empty() {
            read.push(declared(pin)?);
            searched_for.extend(mentioned);
        }
    }
    read.sort_by_key(|it| newest_first.iter().position(|pin| *pin == it.headers.pin));
    Ok(read)
}

impl Matrix {
    pub fn read(scope: Scope, bindings: &Bindings) -> Result<Matrix> {
        let mut releases = Vec::new();
        for family in scope.families() {
            releases.extend(read_family(scope, family, bindings)?);
        }
        Ok(Matrix { scope, mocks: in_parallel(&releases, Mock::build)?, releases })
    }

    pub fn titles(&self) -> String {
        self.releases.iter().map(|it| &*it.headers.title).collect::<Vec<&str>>().join(", ")
    }

    pub fn check_declarations(&self, label: &str, bindings: &Bindings, report: &mut Report) {
        compare::check(label, bindings, &self.releases, report);
        report.place = label.into();
        for item in compare::undeclared(bindings, &self.releases, report) {
            report.fault(&item.name, "no release declares it");
        }
    }

    /// Whether the release at `index` is the newest or oldest that was read of its family, or of
    /// its CUDA major version.
    fn is_oldest_or_newest(&self, index: usize) -> bool {
        let series = |index: usize| {
            let headers = &self.releases.get(index)?.headers;
            Some((headers.family(), headers.cuda_release().map(|it| it.number().0)))
        };
        [index.wrapping_sub(1), index + 1].iter().any(|it| series(*it) != series(index))
    }

    pub fn check_with_clang(&self, bindings: &Bindings, report: &mut Report) -> Result<()> {
        let ends: Vec<usize> =
            (0..self.releases.len()).filter(|it| self.is_oldest_or_newest(*it)).collect();
        let clang = Compiler::native("clang++");
        let read: Vec<Declared> =
            in_parallel(&ends, |it| Declared::read(&self.releases[*it].headers, &clang))?;
        compare::check("clang", bindings, &read, report);
        Ok(())
    }

    /// Checks the declarations of the default build, which also reads the installed headers.
    pub fn check_generated(&self, crate_dir: &Path, report: &mut Report) -> Result<()> {
        let mut variables: Variables = vec![("GPU_COMPUTE_SYS_BINDINGS", "generate".into())];
        for family in self.scope.families() {
            variables.extend(wheels::variables_for(family)?);
        }
        let features = &format!("{} std bindgen", self.scope.features());
        let build = Build { crate_dir, features, variables, ..Build::default() };
        self.check_declarations("generated", &bindings_in(self.scope, &build)?, report);
        Ok(())
    }

    /// Runs one dynamically loading program on the mock of every release. Returns, for each
    /// release, the paths of the functions that reached a symbol.
    pub fn check_loaded<'a>(
        &self,
        crate_dir: &Path,
        profile: &str,
        bindings: &'a Bindings,
        report: &mut Report,
    ) -> Result<Vec<HashSet<&'a str>>> {
        let configure = |cargo: &mut Command| {
            cargo.args(["--profile", profile]);
        };
        let features = &format!("{} dynamic-loading", self.scope.features());
        let build = Build { crate_dir, features, configure: &configure, ..Build::default() };
        let all: Vec<Call> = calls::calls(bindings);
        let caller = Caller::build(&format!("loaded, {profile}"), &build, bindings, all.clone())?;
        let run = |(index, mock)| calls::check(&caller, &self.releases, index, &[mock], report);
        let reached: Vec<HashSet<&str>> =
            self.mocks.iter().enumerate().map(run).collect::<Result<_>>()?;
        report.place = caller.label;
        for Call { item, .. } in all.iter().filter(|call| call.is_of_function()) {
            if !reached.iter().any(|paths| paths.contains(&*item.path)) {
                report.fault(&item.name, "it reaches nothing on any release");
            }
        }
        Ok(reached)
    }

    /// Returns the linked builds to check: a release of each family, the link mode, and `std` or
    /// not. The newest releases and the oldest, which need many adapters, get several
    /// configurations. The other ends of CUDA's major versions get shared `no_std`, which relies
    /// most on the build script.
    fn linked_builds(&self) -> Vec<(Vec<usize>, &'static str, &'static str)> {
        let indices = Vec::from_iter(0..self.releases.len());
        let family = |index: &usize| self.releases[*index].headers.family();
        let families = Vec::from_iter(indices.chunk_by(|a, b| family(a) == family(b)));
        let newest = Vec::from_iter(families.iter().map(|it| it[0]));
        // Older OpenCL headers have no ICD loader of their own, so OpenCL stays at the newest.
        let oldest =
            |all: &&[usize]| all[if family(&all[0]) == Family::OpenCl { 0 } else { all.len() - 1 }];
        let oldest = Vec::from_iter(families.iter().map(oldest));
        let mut builds = Vec::new();
        for (mode, std) in [("shared", "std"), ("static", "std"), ("shared", "")] {
            builds.extend([(newest.clone(), mode, std), (oldest.clone(), mode, std)]);
        }
        for &end in families[0].iter().filter(|it| self.is_oldest_or_newest(**it)) {
            if end != newest[0] && end != oldest[0] {
                builds.push(([&[end], &newest[1..]].concat(), "shared", ""));
            }
        }
        builds.push((oldest, "static", ""));
        builds
    }

    pub fn check_linked(
        &self,
        crate_dir: &Path,
        bindings: &Bindings,
        reached: &[HashSet<&str>],
        report: &mut Report,
    ) -> Result<()> {
        // An add-on that is checked alone is still linked with the runtime.
        let runtime = match self.scope.families()[..] {
            [Family::AddOn(_)] => {
                let headers = Headers::of(Pin::newest(Family::Cuda))?;
                Some(Mock::build(&Declared::read(&headers, &Compiler::native("g++"))?)?)
            }
            _ => None,
        };
        for (indices, mode, std) in self.linked_builds() {
            let mocks = Vec::from_iter(indices.iter().map(|it| &self.mocks[*it]).chain(&runtime));
            let mut variables: Variables =
                mocks.iter().flat_map(|it| it.variables.clone()).collect();
            variables.push(("GPU_COMPUTE_SYS_LINK", mode.into()));
            // A library that the release lacks cannot be linked.
            let pins = indices.iter().map(|it| self.releases[*it].headers.pin);
            let libraries = Vec::from_iter(pins.flat_map(Pin::libraries));
            let all = self.scope.features();
            let features =
                all.split(',').filter(|name| libraries.iter().any(|it| it.feature == *name));
            let features = &Vec::from_iter(features.chain([std])).join(" ");
            let mut calls: Vec<Call> = calls::calls(bindings);
            calls.retain(|Call { item, .. }| {
                // A routed library's missing functions still link, and return an error status.
                let is_routed = |library: &&Entry| {
                    library.is_routed && library.modules.iter().any(|it| it.name == item.module())
                };
                libraries.iter().any(is_routed)
                    || indices.iter().any(|it| reached[*it].contains(&*item.path))
            });
            let label: String = format!("{mode}, {}", if std.is_empty() { "no_std" } else { std });
            let build = Build { crate_dir, features, variables, ..Build::default() };
            let caller = Caller::build(&label, &build, bindings, calls)?;
            for &index in &indices {
                let own_first = [&[&self.mocks[index]], &mocks[..]].concat();
                calls::check(&caller, &self.releases, index, &own_first, report)?;
            }
        }
        Ok(())
    }
}
