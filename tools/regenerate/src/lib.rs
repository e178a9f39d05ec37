//! Writes `src/generated/`: the union of all pinned releases.

mod files;
mod libraries;
mod reference;
#[cfg(test)]
mod tests;
pub mod unite;

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Result, ensure};

use crate::reference::complete::check_complete;
use crate::reference::document::Reference;
use crate::reference::summaries;
use crate::unite::union::Union;
use crate::unite::{adapters, differences, editions, unite};
use testkit::process::root;
use testkit::setup::system;

/// With `check`, writes nothing and fails if anything would change.
pub fn regenerate(check: bool) -> Result<()> {
    libraries::check_declared()?;
    system::install(&system::BASE)?;
    let mut files: BTreeMap<String, String> =
        BTreeMap::from([files::module_list(), libraries::table()]);
    let cuda: Union = unite(editions::cuda()?, adapters::ADAPTERS)?;
    let opencl: Union = unite(editions::opencl()?, &[])?;
    differences::ensure_decided(&cuda, differences::DECISIONS)?;
    files.extend(files::routes(&cuda));
    for union in [&cuda, &opencl] {
        let reference = Reference::of(union)?;
        files.extend(files::of(union, &|name, member| reference.lines(name, member)));
        eprintln!("{}", reference.count_links());
    }
    check_complete(&[&cuda.bound, &opencl.bound])?;
    files.extend(summaries::indexes().map(|(module, index)| (format!("{module}.md"), index)));
    for (name, source) in files {
        let file: String = format!("src/generated/{name}");
        if !fs::read_to_string(root().join(&file)).is_ok_and(|old| old == source) {
            ensure!(!check, "{file} is out of date; run `cargo xtask regenerate`");
            fs::write(root().join(&file), source)?;
            eprintln!("Wrote {file}");
        }
    }
    let (cuda, opencl) = (cuda.editions.len(), opencl.editions.len());
    eprintln!("src/generated/ holds the union of {cuda} CUDA and {opencl} OpenCL releases");
    Ok(())
}
