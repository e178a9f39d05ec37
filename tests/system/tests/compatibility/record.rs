//! Lists a crate's public API as lines of Rust that compile only while that API is preserved.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use abi_check::rustdoc::{Crate, is_non_exhaustive, list, representation, text, variant};
use serde_json::Value;
use testkit::process::{Run, cargo};

use crate::dependent::Dependent;
use crate::spelling::Spelling;

/// Compiler-internal traits, which no stable program can name.
const UNSTABLE_TRAITS: [&str; 4] = ["Freeze", "StructuralPartialEq", "TrivialClone", "UnsafeUnpin"];

/// The suffixes of the constants that record header versions, which may rise, but never fall.
const VERSION_CONSTANTS: [&str; 7] = [
    "_EXTENSION_VERSION",
    "::CUFFT_VERSION",
    "::CUDNN_VERSION",
    "::NCCL_VERSION_CODE",
    "::CUDART_VERSION",
    "::CUBLAS_VERSION",
    "::CURAND_VERSION",
];

/// Returns each feature, with all the features that it enables.
pub fn features(crate_dir: &Path) -> BTreeMap<String, BTreeSet<String>> {
    let metadata = cargo("metadata --no-deps --format-version 1").current_dir(crate_dir).read();
    let metadata: Value = serde_json::from_str(&metadata.unwrap()).unwrap();
    let package = list(&metadata["packages"]).iter().find(|it| it["name"] == "gpu-compute-sys");
    let table = package.unwrap()["features"].as_object().unwrap();
    let implied_by = |feature: &str| {
        let (mut implied, mut pending) = (BTreeSet::new(), vec![feature]);
        while let Some(next) = pending.pop() {
            let names = list(&table[next]).iter().map(text);
            pending.extend(
                names.filter(|it| table.contains_key(*it) && implied.insert(it.to_string())),
            );
        }
        implied
    };
    table.keys().map(|feature| (feature.clone(), implied_by(feature))).collect()
}

pub fn items(crate_dir: &Path, features: &str) -> Vec<String> {
    // This mode has the least to compile.
    let dependent = Dependent { crate_dir, features, link_mode: "shared" };
    let lines = lines(&dependent);
    let expressions = lines.iter().flat_map(|it| it.split('`').skip(1).step_by(2));
    let printed = values(expressions, &dependent);
    let mut values = printed.lines();
    let fill_in = |line: &String| -> String {
        let parts = line.split('`').enumerate();
        parts.map(|(n, part)| if n % 2 == 0 { part } else { values.next().unwrap() }).collect()
    };
    lines.iter().map(fill_in).collect()
}

/// Evaluates the expressions in a dependent program, and returns one value per line.
fn values<'a>(expressions: impl Iterator<Item = &'a str>, dependent: &Dependent) -> String {
    let elements: String = expressions.map(|it| format!("&({it}),\n")).collect();
    let source = format!(
        "#![allow(warnings)]\nuse gpu_compute_sys::*;\n\
         const VALUES: &[&dyn std::fmt::Debug] = &[{elements}];\n\
         fn main() {{ VALUES.iter().for_each(|it| println!(\"{{it:?}}\")) }}"
    );
    dependent.cargo("api-values", &[("src/main.rs", &source)], "run").read().unwrap()
}

/// Returns the listing's lines, with each value still written as an expression between backticks.
fn lines(dependent: &Dependent) -> Vec<String> {
    let rustdoc = "rustdoc --package gpu-compute-sys";
    let api =
        Crate::document(&mut dependent.cargo("api-items", &[("src/lib.rs", "")], rustdoc)).unwrap();
    // Sort so that each item's first path is the one that needs the fewest features.
    let mut exports: Vec<&(String, u64)> = api.exports.iter().collect();
    exports.sort_by_key(|(path, id)| {
        let is_renamed = !path.ends_with(text(&api.item(*id)["name"]));
        (path.contains("::"), !path.starts_with("cudart::"), is_renamed)
    });
    let paths: BTreeMap<u64, &str> =
        exports.iter().rev().map(|(path, id)| (*id, &**path)).collect();

    let mut lines = Vec::new();
    for (path, id) in &api.exports {
        let spelling = Spelling { api: &api, paths: &paths, owner: path };
        let item = api.item(*id);
        match variant(&item["inner"]) {
            _ if item.is_null() => lines.push(match api.foreign_path(*id) {
                Some(target) => format!("alias!({path} = {target});"),
                None => format!("distinct!({path});"),
            }),
            ("function", it) => lines.extend(function(&spelling, path, it)),
            ("constant", it) => lines.push(constant(&spelling, path, &it["type"], false)),
            ("type_alias", it) => {
                lines.push(format!("alias!({path} = {});", spelling.of(&it["type"])))
            }
            ("struct" | "union" | "enum", it) => {
                lines.extend(by_name(&spelling, it));
                if paths[id] == path {
                    lines.extend(shape(&spelling, item));
                    lines.extend(implementations(&spelling, it));
                } else {
                    lines.push(format!("alias!({path} = {});", paths[id]));
                    // This line still applies in a build that lacks the other path.
                    lines.push(format!("use {path} as _;"));
                }
            }
            ("trait", it) => {
                let spelling = Spelling { owner: "T", ..spelling };
                for method in api.items(&it["items"]) {
                    let (name, pointer) =
                        (text(&method["name"]), spelling.pointer(&method["inner"]["function"]));
                    lines.push(format!(
                        "callable!({path}: fn call<T: {path}>() -> {pointer} {{ T::{name} }});"
                    ));
                }
            }
            (kind, _) => panic!("the guard cannot list the {kind} {path}"),
        }
    }
    lines
}

/// Returns a line that uses the type's name as a constructor or variant path, to detect its
/// replacement by a `type` alias.
fn by_name(spelling: &Spelling, definition: &Value) -> Option<String> {
    let Spelling { api, owner, .. } = spelling;
    if let Some(first) = api.items(&definition["variants"]).next() {
        return Some(enumerator(owner, first));
    }
    let fields = definition["kind"].get("tuple").filter(|it| !list(it).contains(&Value::Null))?;
    let types = api.items(fields).map(|field| spelling.of(&field["inner"]["struct_field"]));
    Some(format!("function!({owner}: fn({}) -> {owner});", types.collect::<Vec<_>>().join(", ")))
}

fn enumerator(owner: &str, variant: &Value) -> String {
    let path = format!("{owner}::{}", text(&variant["name"]));
    format!("variant!({path} = `{path} as i128`);")
}

fn shape(spelling: &Spelling, item: &Value) -> Vec<String> {
    let Spelling { api, owner, .. } = spelling;
    let (kind, definition) = variant(&item["inner"]);
    let (members, promise, has_private) = match variant(&definition["kind"]) {
        _ if kind == "enum" => (&definition["variants"], "exhaustive", false),
        // No pattern names all of a union's fields.
        _ if kind == "union" => {
            (&definition["fields"], "", definition["has_stripped_fields"] == true)
        }
        ("tuple", fields) => (fields, "literal", list(fields).contains(&Value::Null)),
        (_, plain) => (&plain["fields"], "literal", plain["has_stripped_fields"] == true),
    };
    let has_layout = !has_private && !representation(item).is_empty();
    let mut lines = vec![format!("distinct!({owner});")];
    if has_layout {
        lines.push(format!(
            "layout!({owner}, size `size_of::<{owner}>()`, align `align_of::<{owner}>()`);"
        ));
    }
    if kind != "union" && !has_private && !is_non_exhaustive(item) {
        let suffix = if kind == "enum" { "" } else { ": _," };
        let names = api.items(members).map(|member| format!("{}{suffix} ", text(&member["name"])));
        lines.push(format!("{promise}!({owner} {{ {}}});", names.collect::<String>()));
    }
    if kind == "enum" {
        lines.extend(api.items(members).skip(1).map(|variant| enumerator(owner, variant)));
        return lines;
    }
    for field in api.items(members) {
        let (name, ty) = (text(&field["name"]), spelling.of(&field["inner"]["struct_field"]));
        let offset = format!(", offset `core::mem::offset_of!({owner}, {name})`");
        lines.push(format!(
            "field!({owner}, {name}: {ty}{});",
            if has_layout { &offset } else { "" }
        ));
    }
    lines
}

fn implementations(spelling: &Spelling, definition: &Value) -> Vec<String> {
    let Spelling { api, owner, .. } = spelling;
    let (mut lines, mut traits) = (Vec::new(), BTreeMap::<String, Vec<String>>::new());
    let is_enum = definition.get("variants").is_some();
    for block in api.items(&definition["impls"]).map(|item| &item["inner"]["impl"]) {
        let members = api.items(&block["items"]);
        let members = members.map(|it| (text(&it["name"]), variant(&it["inner"])));
        if block["trait"].is_null() {
            for (name, (kind, it)) in members {
                let path = format!("{owner}::{name}");
                match kind {
                    "function" => lines.extend(function(spelling, &path, it)),
                    _ => lines.push(constant(spelling, &path, &it["type"], is_enum)),
                }
            }
        } else if block["blanket_impl"].is_null()
            && block["is_negative"] == false
            && spelling.name(&block["trait"]).is_some()
        {
            let types = members.filter(|(_, (kind, _))| *kind == "assoc_type");
            let types =
                types.map(|(name, (_, it))| format!("{name} = {}", spelling.of(&it["type"])));
            let bound = spelling.path(&block["trait"], types.collect());
            let ty = spelling.of(&block["for"]);
            if let [parameter] = list(&block["generics"]["params"]) {
                let name = text(&parameter["name"]);
                let generic =
                    format!("{name}: {}", spelling.bounds(&parameter["kind"]["type"]["bounds"]));
                lines.push(format!("implements!(for {generic} => {ty}: {bound});"));
            } else if !UNSTABLE_TRAITS.iter().any(|name| bound.ends_with(name)) {
                traits.entry(ty).or_default().push(bound);
            }
        }
    }
    lines.extend(
        traits.iter().map(|(ty, bounds)| format!("implements!({ty}: {});", bounds.join(" + "))),
    );
    lines
}

fn function(spelling: &Spelling, path: &str, function: &Value) -> Vec<String> {
    let pointer = spelling.pointer(function);
    let (is_const, has_pointer) =
        (function["header"]["is_const"] == true, !pointer.contains("impl "));
    let mut lines = Vec::new();
    if has_pointer {
        lines.push(format!("function!({path}: {pointer});"));
    }
    if is_const || !has_pointer {
        let types = spelling.parameters(function);
        let parameters: String =
            types.iter().enumerate().map(|(n, ty)| format!("a{n}: {ty},")).collect();
        let arguments: String = (0..types.len()).map(|n| format!("a{n},")).collect();
        let mut result = spelling.of(&function["sig"]["output"]);
        if result.starts_with("impl ") {
            // These auto traits leak through an opaque type, so they are part of the API.
            result += " + Send + Sync + Unpin";
        }
        let constness = if is_const { "const " } else { "" };
        let safety = if function["header"]["is_unsafe"] == true { "unsafe " } else { "" };
        lines.push(format!("callable!({path}: {constness}{safety}fn call({parameters}) -> {result} {{ {path}({arguments}) }});"));
    }
    lines
}

fn constant(spelling: &Spelling, path: &str, ty: &Value, is_enum: bool) -> String {
    let mut resolved = ty;
    while let Some(id) = resolved["resolved_path"]["id"].as_u64() {
        let Some(alias) = spelling.api.item(id)["inner"].get("type_alias") else { break };
        resolved = &alias["type"];
    }
    let definition = resolved["resolved_path"]["id"].as_u64().map(|id| spelling.api.item(id));
    // NCCL's initialisers hold the size and the version of the headers, so their values may change.
    if definition.is_some_and(|it| it["inner"]["struct"]["kind"].get("plain").is_some()) {
        return format!("callable!({path}: const fn call() -> {} {{ {path} }});", spelling.of(ty));
    }
    let value = match variant(resolved) {
        ("generic", _) if is_enum => format!("number `{path} as i128`"),
        ("generic", _) => format!("pattern {}(`{path}.0`)", spelling.owner),
        ("resolved_path", it)
            if spelling.api.foreign_path(it["id"].as_u64().unwrap()).is_none() =>
        {
            format!("pattern {}(`{path}.0`)", spelling.of(resolved))
        }
        ("primitive", name) if text(name).starts_with('f') => {
            format!("bits `({path} as f64).to_bits()`")
        }
        ("raw_pointer", _) => {
            format!("address `unsafe {{ core::mem::transmute::<_, usize>({path}) }}`")
        }
        ("borrowed_ref", _) => format!("text `{path}`"),
        _ if VERSION_CONSTANTS.iter().any(|end| path.ends_with(end)) => {
            format!("at_least `{path}`")
        }
        _ => format!("pattern `{path}`"),
    };
    format!("constant!({path}: {} = {value});", spelling.of(ty))
}
