//! Emits items as Rust source that invokes the macros in `src/declare/`.

mod enums;
mod functions;
mod records;

use locate::catalog::is_version_macro;

use super::model::{Api, Shape};
use super::opencl::revision_constant;
use super::spelling::literal;
use super::types::Type;

/// How a function calls into its library. By default it calls the symbol of the same name.
#[derive(Default)]
pub struct Form {
    /// Whether the symbol depends on the release in use, which may lack the function.
    pub is_routed: bool,
    /// The call into the module's `adapters` that replaces the function if its symbol is missing.
    pub adapter: Option<String>,
    /// The call into the module's `adapters` that wraps every call of the function.
    pub wrapper: Option<String>,
    /// Whether a call that cannot be made leaves the runtime's last error alone.
    pub is_silent: bool,
}

pub struct Emitter<'a> {
    pub api: &'a Api,
    /// Returns the doc lines of an item, or of one of its members.
    pub docs: &'a dyn Fn(&str, Option<&str>) -> Vec<String>,
    pub form: &'a dyn Fn(&str) -> Form,
}

impl Emitter<'_> {
    pub fn item(&self, name: &str) -> String {
        let shape: &Shape = &self.api.items[name];
        let doc = || self.doc("", name, None);
        match shape {
            Shape::Constant(ty, value) => {
                let mut value: String = literal(self.api, ty, value);
                if is_version_macro(name) {
                    value = format!("installed!({name}, {value})");
                }
                format!("{}pub const {name}: {ty} = {value};\n", doc())
            }
            // Unlike `type`, `use` also renames a newtype's constructor. It shows the target's docs.
            Shape::Typedef(ty @ Type::Named(target)) if self.is_enum(ty) => rename(target, name),
            Shape::Rename(target) => rename(target, name),
            Shape::Typedef(ty) => format!("{}pub type {name} = {ty};\n", doc()),
            Shape::Opaque => self.call("opaque", "", name, &format!("    pub struct {name};\n")),
            Shape::Record(record) => self.record(name, record),
            Shape::Enum(enumerators) => self.enumeration(name, enumerators),
            Shape::Function(signature) => self.function(name, signature),
            Shape::Extension(functions) => self.extension(name, functions),
        }
    }

    fn is_enum(&self, ty: &Type) -> bool {
        matches!(self.api.definition(ty), Some((_, Shape::Enum(_))))
    }

    fn doc(&self, indent: &str, name: &str, member: Option<&str>) -> String {
        let comment = |line: &String| format!("{indent}/// {line}").trim_end().to_owned() + "\n";
        (self.docs)(name, member).iter().map(comment).collect()
    }

    /// Formats a macro invocation from its arguments, the item's docs and the declaration.
    fn call(&self, macro_name: &str, arguments: &str, name: &str, declaration: &str) -> String {
        format!("{macro_name}! {{\n{arguments}{}{declaration}}}\n", self.doc("    ", name, None))
    }

    fn extension(&self, name: &str, functions: &[String]) -> String {
        let revision = Some(revision_constant(name)).filter(|it| self.api.shape(it).is_some());
        let revision: String = format!("    revision = {};\n", revision.as_deref().unwrap_or("0"));
        let fields: String =
            functions.iter().map(|name| format!("        {name}: {name}_fn,\n")).collect();
        self.call(
            "extension",
            &revision,
            name,
            &format!("    pub table {name} {{\n{fields}    }}\n"),
        )
    }
}

fn rename(target: &str, name: &str) -> String {
    format!("#[doc(inline)]\npub use self::{target} as {name};\n")
}
