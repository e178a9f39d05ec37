//! A crate's public items as rustc resolves them, read from rustdoc's JSON.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use testkit::process::Run;

/// The JSON formats of Rust 1.85, which `cargo xtask platforms` uses, and of Rust 1.95. In another
/// format a key may have moved, and would then read as null without an error.
const FORMAT_VERSIONS: [u64; 2] = [37, 57];

pub struct Crate {
    json: Value,
    /// Every public path, such as `cublas::cublasSgemm`, with the id of the item that it names.
    pub exports: Vec<(String, u64)>,
}

impl Crate {
    /// Runs `cargo`, a `cargo rustdoc` command for the library `gpu_compute_sys`, and parses the
    /// JSON.
    pub fn document(cargo: &mut Command) -> Result<Crate> {
        let variable = |name: &str| -> Option<PathBuf> {
            Some(cargo.get_envs().find(|(key, _)| *key == name)?.1?.into())
        };
        let target_dir: PathBuf = variable("CARGO_TARGET_DIR").context("no target directory")?;
        let file: PathBuf = target_dir
            .join(variable("CARGO_BUILD_TARGET").unwrap_or_default())
            .join("doc/gpu_compute_sys.json");
        let is_unstable: bool = variable("RUSTC_BOOTSTRAP").is_some();
        if let Some(rustc) = variable("RUSTC") {
            cargo.env("RUSTDOC", rustc.with_file_name("rustdoc"));
        }
        if !is_unstable {
            cargo.env("RUSTC_BOOTSTRAP", "gpu_compute_sys");
        }
        // Cargo does not track the JSON file, and reruns rustdoc only if `index.html` is missing.
        let _ = fs::remove_file(&file);
        let _ = fs::remove_file(file.with_extension("").join("index.html"));
        cargo.args(["--", "-Zunstable-options", "--output-format=json", "--cap-lints=allow"]);
        cargo.arg("--document-hidden-items").read()?;
        Crate::parse(&fs::read(&file).with_context(|| format!("cannot read {file:?}"))?)
    }

    fn parse(text: &[u8]) -> Result<Crate> {
        let mut read = Crate { json: serde_json::from_slice(text)?, exports: Vec::new() };
        let version: &Value = &read.json["format_version"];
        ensure!(
            FORMAT_VERSIONS.iter().any(|known| version == known),
            "this toolchain's rustdoc writes JSON of format {version}, and only \
             {FORMAT_VERSIONS:?} can be read. Use Rust 1.95, or adapt the code that reads it to the \
             changes in the `rustdoc-types` crate and add {version} to `FORMAT_VERSIONS` in {}",
            file!()
        );
        let root: u64 = read.json["root"].as_u64().context("rustdoc's JSON has no root")?;
        read.exports = read.exports_of(root, "");
        Ok(read)
    }

    /// Returns the item with this id, or null if it belongs to another crate.
    pub fn item(&self, id: u64) -> &Value {
        &self.json["index"][id.to_string()]
    }

    /// Returns the items for a JSON array of ids.
    pub fn items<'a>(&'a self, ids: &'a Value) -> impl Iterator<Item = &'a Value> {
        list(ids).iter().filter_map(|id| Some(self.item(id.as_u64()?)))
    }

    /// Returns the public path of another crate's item, for which rustdoc records the private path.
    pub fn foreign_path(&self, id: u64) -> Option<String> {
        let entry: &Value = &self.json["paths"][id.to_string()];
        let path: Vec<&str> = list(&entry["path"]).iter().map(text).collect();
        match path[..] {
            _ if entry["crate_id"] == 0 => None,
            // Users reach this helper crate's items only through re-exports.
            ["gpu_compute_sys_locate", ..] => None,
            ["libc", .., name] => Some(format!("libc::{name}")),
            [library, module, .., name] => Some(format!("{library}::{module}::{name}")),
            _ => None,
        }
    }

    fn exports_of(&self, module: u64, prefix: &str) -> Vec<(String, u64)> {
        let mut exports: Vec<(String, u64)> = Vec::new();
        for ((name, _), id) in self.names_in(module, &mut Vec::new()) {
            match variant(&self.item(id)["inner"]).0 {
                "module" => exports.extend(self.exports_of(id, &format!("{prefix}{name}::"))),
                _ => exports.push((format!("{prefix}{name}"), id)),
            }
        }
        exports
    }

    /// Returns a module's public items by name and by whether the item is a value, since a type and
    /// a value may share a name.
    fn names_in(&self, module: u64, visited: &mut Vec<u64>) -> BTreeMap<(&str, bool), u64> {
        let (mut names, mut named) = (BTreeMap::new(), Vec::<(&str, Option<u64>)>::new());
        if visited.contains(&module) {
            return names;
        }
        visited.push(module);
        for item in self.items(&self.item(module)["inner"]["module"]["items"]) {
            match variant(&item["inner"]) {
                _ if item["visibility"] != "public" => {}
                ("use", import) if import["is_glob"] == true => {
                    names.extend(
                        import["id"].as_u64().into_iter().flat_map(|id| self.names_in(id, visited)),
                    );
                }
                ("use", import) => named.push((text(&import["name"]), import["id"].as_u64())),
                _ => named.push((text(&item["name"]), item["id"].as_u64())),
            }
        }
        // Explicit names are added last because they shadow glob imports.
        names.extend(named.into_iter().filter_map(|(name, id)| {
            let kind: &str = variant(&self.item(id?)["inner"]).0;
            Some(((name, matches!(kind, "function" | "constant" | "static")), id?))
        }));
        names
    }
}

/// Returns the tag and the content of an enum value in the JSON.
pub fn variant(value: &Value) -> (&str, &Value) {
    match value.as_object().and_then(|object| object.iter().next()) {
        Some((tag, content)) => (tag, content),
        None => (text(value), &Value::Null),
    }
}

pub fn list(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

/// Returns the arguments of an item's `repr` attribute in lower case, such as `c` and `u32`.
pub fn representation(item: &Value) -> Vec<String> {
    let words = |attribute: &Value| -> Vec<String> {
        // Older toolchains record the attribute as source text.
        match text(attribute).strip_prefix("#[repr(") {
            Some(rest) => rest.split([',', ' ', '(', ')', ']']).map(str::to_lowercase).collect(),
            None => ["kind", "int"].map(|key| text(&attribute["repr"][key]).into()).into(),
        }
    };
    let words = list(&item["attrs"]).iter().flat_map(words);
    words.filter(|word| !word.is_empty() && word != "rust").collect()
}

pub fn is_non_exhaustive(item: &Value) -> bool {
    list(&item["attrs"]).iter().any(|attribute| text(attribute).contains("non_exhaustive"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_known_formats_are_read() {
        let parse = |field: &str| Crate::parse(format!(r#"{{{field} "root": 0}}"#).as_bytes());
        assert!(parse(r#""format_version": 37,"#).is_ok());
        assert!(parse(r#""format_version": 57,"#).is_ok());
        for (field, named) in [(r#""format_version": 45,"#, "format 45"), ("", "format null")] {
            let error = parse(field).err().unwrap().to_string();
            assert!(error.contains(named) && error.contains("Use Rust 1.95"), "{error}");
        }
    }
}
