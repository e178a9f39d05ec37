//! A negative control: injects faults in random items of a copy of the crate, all in one build, and
//! requires the ABI check to report each of them.

mod kinds;
mod source;

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use locate::catalog::{Entry, LIBRARIES};

use super::matrix::{self, Matrix};
use super::report::Report;
use super::{Bindings, Scope, copy};
use source::{Block, Source, words};

const DEFAULT_SEED: u64 = 1;
const OF_EACH_KIND: usize = 8;

/// The code with which a dynamically loaded function names the symbol to look up.
const LOOKUP: &str = "&LOADER, stringify!($name)";

struct Injected {
    kind: &'static str,
    name: String,
    module: &'static str,
}

pub fn check(matrix: &Matrix) -> Result<()> {
    let seed: u64 = match std::env::var("ABI_SEED") {
        Ok(text) => {
            text.parse().with_context(|| format!("ABI_SEED is {text:?}, but must be a number"))?
        }
        Err(_) => DEFAULT_SEED,
    };
    let crate_dir: PathBuf = copy::of_working_tree("mutated")?;
    let injected: Vec<Injected> = inject(&crate_dir, matrix.scope, &mut Rng::with_seed(seed))?;

    let bindings: Bindings = matrix::loaded_bindings(matrix.scope, &crate_dir)?;
    let mut report = Report::default();
    matrix.check_declarations("mutated", &bindings, &mut report);
    matrix.check_loaded(&crate_dir, "release", &bindings, &mut report)?;
    // A fault in a nested type is reported under the type that contains it.
    let faults = report.faults.keys();
    let nested =
        faults.clone().flat_map(|(name, why)| words(why).filter(move |it| it.starts_with(&**name)));
    let named: HashSet<&str> = faults.map(|(name, _)| &**name).chain(nested).collect();

    println!("Injected with seed {seed}, and caught:");
    for of_kind in injected.chunk_by(|a, b| a.kind == b.kind) {
        let caught: usize = of_kind.iter().filter(|it| named.contains(&*it.name)).count();
        println!("  {caught} of {}: {}", of_kind.len(), of_kind[0].kind);
    }
    for module in modules(matrix.scope) {
        let count = injected.iter().filter(|it| it.module == module).count();
        println!("  {count} are in {module}");
        ensure!(count > 0, "no fault is injected in {module}");
    }
    let missed = injected.iter().filter(|it| !named.contains(&*it.name));
    let missed: Vec<String> = missed.map(|it| format!("{} in {}", it.kind, it.name)).collect();
    println!("{} of {} in all", injected.len() - missed.len(), injected.len());
    ensure!(missed.is_empty(), "the check misses injected faults: {}", missed.join(", "));
    Ok(())
}

fn modules(scope: Scope) -> impl Iterator<Item = &'static str> {
    let is_in = move |library: &&&Entry| scope.alone.is_none_or(|it| it.feature == library.feature);
    LIBRARIES.iter().filter(is_in).flat_map(|it| it.modules).map(|module| module.name)
}

fn inject(crate_dir: &Path, scope: Scope, rng: &mut Rng) -> Result<Vec<Injected>> {
    let mut source = Source::read(crate_dir)?;
    let module_of =
        |block: &Block| modules(scope).find(|it| block.file.with_extension("").ends_with(it));
    let mut order =
        Vec::from_iter(source.blocks.iter().filter_map(|it| Some((it.index, module_of(it)?))));
    let (mut injected, mut changes) = (Vec::<Injected>::new(), Vec::<(usize, String)>::new());
    // No two faults may affect the same item, or one could count as caught because of the other.
    let mut taken: BTreeSet<usize> = BTreeSet::new();
    for (kind, mutate) in kinds::KINDS {
        rng.shuffle(&mut order);
        let before: usize = injected.len();
        for &(index, module) in &order {
            // Go past the limit for a module that has no fault of this kind, to cover small ones.
            let has_its_share = injected[before..].iter().any(|it| it.module == module);
            if injected.len() - before >= OF_EACH_KIND && has_its_share || taken.contains(&index) {
                continue;
            }
            let Some((code, name)) = mutate(&source.blocks[index], &source, rng.usize(..)) else {
                continue;
            };
            let reach: Option<BTreeSet<usize>> = if name == source.blocks[index].name {
                source.dependents_of(index)
            } else {
                // A fault that is reported under a member's or owner's name affects no other item.
                let owner: Option<usize> = source.blocks.iter().position(|it| it.name == name);
                Some(owner.into_iter().chain([index]).collect())
            };
            if let Some(reach) = reach.filter(|it| it.is_disjoint(&taken)) {
                if injected.iter().all(|it| it.name != name) {
                    taken.extend(reach);
                    changes.push((index, code));
                    injected.push(Injected { kind, name, module });
                }
            }
        }
        ensure!(
            injected.len() > before || scope.alone.is_some(),
            "src/generated/ has no item for {kind}"
        );
    }
    let free =
        order.iter().filter(|it| !taken.contains(&it.0)).map(|it| (&source.blocks[it.0], it.1));
    let free = free.filter(|(it, _)| kinds::is_function(it) && source.is_unique(&it.name));
    let kind = "a wrong lookup in release builds";
    let looked_up = free.take(OF_EACH_KIND).map(|(it, module)| Injected {
        kind,
        name: it.name.clone(),
        module,
    });
    let before = injected.len();
    injected.extend(looked_up);
    inject_in_loader(crate_dir, &injected[before..])?;

    for (index, code) in changes {
        source.blocks[index].code = code;
    }
    source.write()?;
    Ok(injected)
}

fn inject_in_loader(crate_dir: &Path, injected: &[Injected]) -> Result<()> {
    let file: PathBuf = crate_dir.join("src/declare/functions.rs");
    let text: String = fs::read_to_string(&file)?;
    ensure!(text.contains(LOOKUP), "{file:?} no longer has `{LOOKUP}`");
    let arms: String =
        injected.iter().map(|it| format!("({}) => {{ \"wrong\" }};", it.name)).collect();
    let symbol: String =
        format!("macro_rules! symbol {{ {arms} ($name:ident) => {{ stringify!($name) }} }}");
    let lookup: &str =
        "&LOADER, if cfg!(debug_assertions) { stringify!($name) } else { symbol!($name) }";
    Ok(fs::write(file, text.replace(LOOKUP, lookup) + &symbol)?)
}
