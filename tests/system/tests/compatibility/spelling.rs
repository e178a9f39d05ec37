//! Formats the types in rustdoc's JSON as a dependent crate would write them.

use std::collections::BTreeMap;

use abi_check::rustdoc::{Crate, list, text, variant};
use serde_json::Value;

pub struct Spelling<'a> {
    pub api: &'a Crate,
    /// One public path of each item.
    pub paths: &'a BTreeMap<u64, &'a str>,
    /// What `Self` stands for.
    pub owner: &'a str,
}

impl Spelling<'_> {
    pub fn of(&self, ty: &Value) -> String {
        let is_mutable = |it: &Value| it["is_mutable"] == true;
        match variant(ty) {
            _ if ty.is_null() => "()".into(),
            ("generic", name) if name == "Self" => self.owner.into(),
            ("primitive" | "generic", name) => text(name).into(),
            ("qualified_path", it) => {
                let (ty, of) = (self.of(&it["self_type"]), self.path(&it["trait"], Vec::new()));
                format!("<{ty} as {of}>::{}", text(&it["name"]))
            }
            ("resolved_path", path) => self.path(path, Vec::new()),
            ("raw_pointer", it) => {
                format!(
                    "*{} {}",
                    if is_mutable(it) { "mut" } else { "const" },
                    self.of(&it["type"])
                )
            }
            ("borrowed_ref", it) => {
                let words = [text(&it["lifetime"]), if is_mutable(it) { "mut" } else { "" }];
                let words = words.iter().filter(|word| !word.is_empty());
                let words: String = words.map(|word| format!("{word} ")).collect();
                format!("&{words}{}", self.of(&it["type"]))
            }
            ("array", it) => format!("[{}; {}]", self.of(&it["type"]), text(&it["len"])),
            ("slice", element) => format!("[{}]", self.of(element)),
            ("tuple", parts) => {
                format!("({})", list(parts).iter().map(|it| self.of(it) + ",").collect::<String>())
            }
            ("function_pointer", function) => self.pointer(function),
            ("impl_trait", bounds) => format!("impl {}", self.bounds(bounds)),
            _ => panic!("the guard cannot spell {ty}"),
        }
    }

    pub fn bounds(&self, bounds: &Value) -> String {
        let bound = |it: &Value| self.path(&it["trait_bound"]["trait"], Vec::new());
        list(bounds).iter().map(bound).collect::<Vec<_>>().join(" + ")
    }

    /// Returns an item's public path, or `None` for a private item such as a sealing trait.
    pub fn name(&self, path: &Value) -> Option<String> {
        let id = path["id"].as_u64()?;
        self.api.foreign_path(id).or_else(|| Some(self.paths.get(&id)?.to_string()))
    }

    /// Formats a path with its generic arguments, followed by the arguments in `more`.
    pub fn path(&self, path: &Value, more: Vec<String>) -> String {
        let name = self.name(path).unwrap_or_else(|| panic!("{path} is private"));
        let given = &path["args"]["angle_bracketed"];
        let types = list(&given["args"]).iter().filter_map(|it| Some(self.of(it.get("type")?)));
        let constraints = list(&given["constraints"]).iter().map(|it| {
            format!("{} = {}", text(&it["name"]), self.of(&it["binding"]["equality"]["type"]))
        });
        let arguments: Vec<String> = types.chain(constraints).chain(more).collect();
        if arguments.is_empty() { name } else { format!("{name}<{}>", arguments.join(", ")) }
    }

    pub fn parameters(&self, function: &Value) -> Vec<String> {
        list(&function["sig"]["inputs"]).iter().map(|input| self.of(&input[1])).collect()
    }

    pub fn pointer(&self, function: &Value) -> String {
        let safety = if function["header"]["is_unsafe"] == true { "unsafe " } else { "" };
        let abi = match variant(&function["header"]["abi"]).0 {
            "Rust" => "",
            "C" => "extern \"C\" ",
            "System" => "extern \"system\" ",
            abi => panic!("the guard cannot spell the ABI {abi}"),
        };
        let (parameters, result) = (self.parameters(function), self.of(&function["sig"]["output"]));
        format!("{safety}{abi}fn({}) -> {result}", parameters.join(", "))
    }
}
