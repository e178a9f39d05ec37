//! Checks that the documentation tables and the bound items match: nothing is missing or stale.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, ensure};

use super::links::cublas;
use super::summaries::{self, summary};
use super::table::Row;
use super::values::{self, value_type};
use super::warnings::{DEPRECATIONS, TRAPS};
use headers::model::{Api, Origin, Shape};
use locate::catalog::Entry;

pub fn check_complete(api: &Api) -> Result<()> {
    let faults = [lacking(api), stale(api), vague(api, &summary)].concat();
    ensure!(
        faults.is_empty(),
        "the reference does not match the bindings:\n  {}\nLines are in tools/regenerate/facts/, \
         and the types of values in tests/*/*_types.in.",
        faults.join("\n  ")
    );
    Ok(())
}

fn lacking(api: &Api) -> Vec<String> {
    let mut faults: Vec<String> = Vec::new();
    for (name, shape) in &api.items {
        let is_core: bool = matches!(api.origins.get(name), Some(Origin::Core(..)));
        let library: &Entry = api.owner(name).0;
        let valued: Vec<&str> = match shape {
            Shape::Function(_) if summary(name).is_none() => {
                let file: String = summaries::file_of(library.feature);
                faults.push(format!("{name} has no line in {file} that says what it does"));
                continue;
            }
            Shape::Enum(all) if name.starts_with("cublasLt") && name.contains("Attribute") => {
                all.iter().map(|each| &*each.name).collect()
            }
            Shape::Constant(ty, _) if is_core && ty.to_string().ends_with("_info") => vec![name],
            _ => continue,
        };
        let untyped = valued.into_iter().filter(|name| value_type(name).is_none());
        faults.extend(untyped.map(|name| format!("{name} has no type for its value")));
    }
    faults
}

/// Reports each summary that over a fifth of a library's functions share, as too vague to be
/// useful.
fn vague(api: &Api, summary: &dyn Fn(&str) -> Option<String>) -> Vec<String> {
    let mut by_text: BTreeMap<String, Vec<&str>> = BTreeMap::new();
    for (name, _) in api.items.iter().filter(|it| matches!(it.1, Shape::Function(_))) {
        by_text.entry(summary(name).unwrap_or(name.clone())).or_default().push(name);
    }
    let size_of_library = |name: &str| {
        by_text.values().flatten().filter(|it| api.owner(it).0 == api.owner(name).0).count()
    };
    let shared = by_text
        .iter()
        .filter(|(_, names)| names.len() > 4 && 5 * names.len() > size_of_library(names[0]));
    let fault = |(text, names): (&String, &Vec<&str>)| {
        format!(
            "{} and {} others have the line {text:?}; write one for each family",
            names[0],
            names.len() - 1
        )
    };
    shared.map(fault).collect()
}

/// Reports the table rows that match no bound item.
fn stale(api: &Api) -> Vec<String> {
    let mut names: BTreeSet<&str> = BTreeSet::new();
    for (name, shape) in &api.items {
        names.extend([name, name.trim_end_matches("_internal")]);
        if let Shape::Enum(all) = shape {
            names.extend(all.iter().map(|each| &*each.name));
        }
    }
    let tables = summaries::TABLES.values().copied().chain([DEPRECATIONS, TRAPS, cublas::CLOSEST]);
    let is_used = |row: &Row| names.contains(row.name) || names.iter().any(|name| row.is_for(name));
    let rows = tables.flat_map(|table| table.rows()).filter(|row| !is_used(row));
    let values = values::all().filter(|value| !names.contains(value.name));
    let unknown = rows.map(|row| row.name).chain(values.map(|value| value.name));
    let unknown = unknown.filter(|name| api.family.has_prefix_of(name));
    unknown.map(|name| format!("{name} has a row, but is not bound")).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use headers::model::{Enumerator, Family, Value};
    use headers::types::{Signature, Type};

    #[test]
    fn one_line_for_a_whole_library_is_no_summary() {
        let mut api = Api::new(Family::Cuda);
        let signature = Signature { abi: "C", parameters: Vec::new(), result: Type::Void };
        for index in 0..20 {
            api.insert(&format!("cusparseF{index}"), Shape::Function(signature.clone()));
        }
        let faults = vague(&api, &|_| Some("Placeholder.".into()));
        assert!(faults[0].starts_with("cusparseF0 and 19 others"), "{faults:?}");
        assert_eq!(vague(&api, &|name| Some(format!("Does {name}."))), [""; 0]);
    }

    #[test]
    fn a_new_function_attribute_or_query_needs_a_row() {
        let mut api = Api::new(Family::Cuda);
        let signature = Signature { abi: "C", parameters: Vec::new(), result: Type::Void };
        for name in ["cublasSnew", "cublasSgemm_v2", "cudaNew"] {
            api.insert(name, Shape::Function(signature.clone()));
        }
        let attribute = Enumerator { name: "CUBLASLT_NEW".into(), value: 0 };
        api.insert("cublasLtMatmulDescAttributes_t", Shape::Enum(vec![attribute]));
        api.insert("CL_NEW", Shape::Constant(Type::called("cl_mem_info"), Value::Integer(0)));
        api.origins.insert("CL_NEW".into(), Origin::Core(4, 0));

        let faults = lacking(&api);
        let names: Vec<&str> = faults.iter().map(|it| it.split(' ').next().unwrap()).collect();
        assert_eq!(names, ["CL_NEW", "CUBLASLT_NEW", "cublasSnew", "cudaNew"]);
        assert!(stale(&api).contains(&"cudaMalloc has a row, but is not bound".to_owned()));
    }
}
