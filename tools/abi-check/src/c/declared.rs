//! Everything that one release declares, as one compiler understands it.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use locate::catalog::{DRIVER, Family};

use super::compiler::{Compiler, Unit};
use super::dwarf::{self, Globals};
use super::headers::Headers;
use super::scan::{Form, Prototype, Scan, is_32_bit_integer, scan};
use crate::api::{Api, Kind, Shape, Signature, Type, Value};
use crate::object_file::ObjectFile;

pub struct Declared {
    pub headers: Headers,
    pub api: Api,
    /// What each name means in a program that includes the headers.
    pub names: HashMap<String, Kind>,
    /// The names that the bound headers declare, each with the module that must bind it.
    pub to_bind: BTreeMap<String, &'static str>,
    /// The functions by symbol. A renamed function's symbol differs from the name programs use.
    pub functions: BTreeMap<String, Function>,
    /// The macros that expand to another name, each with that name.
    pub renames: HashMap<String, String>,
    /// The macros that expand to `NULL`.
    pub nulls: HashSet<String>,
    /// For each OpenCL constant, the type named in the header's comment above its group.
    pub headings: HashMap<String, String>,
}

pub struct Function {
    pub prototype: Prototype,
    pub signature: Signature,
    pub header: PathBuf,
    pub is_internal: bool,
}

impl Declared {
    pub fn read(headers: &Headers, compiler: &Compiler) -> Result<Declared> {
        let (api, names, to_bind, functions, renames, nulls, headings) = Default::default();
        let mut declared = Declared {
            headers: headers.clone(),
            api,
            names,
            to_bind,
            functions,
            renames,
            nulls,
            headings,
        };
        declared.add(&Unit { headers, compiler, is_internal: false })?;
        if headers.family() == Family::Cuda {
            declared.add(&Unit { headers, compiler, is_internal: true })?;
        }
        Ok(declared)
    }

    /// Returns the symbol that a C program calls when it uses `name`.
    pub fn symbol_of<'a>(&'a self, name: &'a str) -> &'a str {
        self.renames.get(name).map_or(name, String::as_str)
    }

    pub fn is_exported(&self, symbol: &str) -> bool {
        let is_implied = |function: &Function| {
            let mut headers = DRIVER.modules[0].headers.iter().chain(&["CL/cl.h"]);
            function.prototype.form == Form::Symbol
                && headers.any(|header| function.header.ends_with(header))
        };
        self.headers.exports.contains(symbol) || self.functions.get(symbol).is_some_and(is_implied)
    }

    fn add(&mut self, unit: &Unit) -> Result<()> {
        let is_bound = |file: &Path| unit.headers.module_of(file).is_some();
        let mut scan: Scan = scan(&unit.preprocess("names", "", "-dD")?, is_bound);
        scan.prototypes.retain(|name, _| !self.functions.contains_key(name));
        // DWARF records parameter names only for definitions, so define a copy of each function.
        let mut source = String::new();
        for Prototype { result, name, parameters, .. } in scan.prototypes.values() {
            let parameters: String = parameters.join(", ");
            writeln!(source, "{result} like_{name}({parameters}) {{ __builtin_trap(); }}")?;
        }
        let (mut globals, _) = self.compile(unit, "types", &source)?;

        let tags = globals.tags.iter().map(|(keyword, name, ty)| (*keyword, name, ty));
        let types = tags.chain(globals.typedefs.iter().map(|(name, ty)| ("", name, ty)));
        let mut sized: Vec<(&str, &str)> = Vec::new();
        // Source code cannot name a template instance or the built-in `va_list` by its DWARF name.
        for (keyword, name, ty) in
            types.filter(|it| is_32_bit_integer(it.1) && !it.1.starts_with("__va_list"))
        {
            let is_opaque =
                self.api.definition(ty).is_some_and(|it| matches!(it.shape, Shape::Opaque));
            if !self.names.contains_key(name) {
                self.names.insert(name.clone(), Kind::Type(ty.clone(), None));
                if !is_opaque && !matches!(ty, Type::Void | Type::Function(_)) {
                    sized.push((keyword, name));
                }
            }
        }
        for (name, prototype) in &scan.prototypes {
            let signature: Option<Signature> = globals.functions.remove(&format!("like_{name}"));
            let signature: Signature = signature.with_context(|| format!("no trace of {name}"))?;
            self.add_function(unit, prototype, signature, &scan.first_seen[name]);
        }
        if unit.is_internal {
            return Ok(());
        }
        for (name, ty, value) in &globals.enumerators {
            self.names.insert(name.clone(), Kind::Constant(ty.clone(), Value::Integer(*value)));
        }
        self.add_numbers(unit, &scan.macros, &sized)?;
        for (name, header) in scan.first_seen.iter().chain(&scan.macros) {
            // Types are left out, because a header also mentions the types of other headers.
            let is_type: bool = matches!(self.names.get(name), Some(Kind::Type(..)));
            if self.names.contains_key(name) && !is_type {
                self.to_bind.extend(unit.headers.module_of(header).map(|it| (name.clone(), it)));
            }
        }
        if unit.headers.family() == Family::OpenCl {
            self.add_headings()?;
        }
        Ok(())
    }

    pub(super) fn compile(
        &mut self,
        unit: &Unit,
        name: &str,
        source: &str,
    ) -> Result<(Globals, ObjectFile)> {
        let mut options: Vec<&str> = vec!["-g", "-gdwarf-4"];
        if name == "types" {
            options.push("-fno-eliminate-unused-debug-types");
        }
        if unit.compiler.program.contains("clang") {
            options.push("-fstandalone-debug");
        }
        let object = ObjectFile::read(&unit.compile(name, source, &options)?)?;
        // Rust's "system" differs from "C" only on 32-bit Windows, which only OpenCL supports.
        let convention: &str = if unit.headers.family() == Family::OpenCl { "System" } else { "C" };
        Ok((dwarf::read(&object, convention, &mut self.api)?, object))
    }

    fn add_function(
        &mut self,
        unit: &Unit,
        prototype: &Prototype,
        signature: Signature,
        header: &Path,
    ) {
        let name: String = prototype.name.clone();
        if prototype.form == Form::Typedef {
            // Replace the typedef's function type with an equal one that has the parameter names.
            if let Some(Kind::Type(Type::Pointer { to, .. }, _)) = self.names.get_mut(&name) {
                **to = Type::Function(signature.into());
            }
            return;
        }
        if !unit.is_internal || unversioned(&name) != name {
            self.names.insert(name.clone(), Kind::Function(signature.clone()));
        }
        let (prototype, header) = (prototype.clone(), header.into());
        self.functions
            .insert(name, Function { prototype, signature, header, is_internal: unit.is_internal });
    }
}

/// Returns `symbol` without its version suffix: `cuMemAlloc` for `cuMemAlloc_v2`.
pub fn unversioned(symbol: &str) -> &str {
    match symbol.rsplit_once("_v") {
        Some((stem, version)) if version.parse::<u8>().is_ok() => stem,
        _ => symbol,
    }
}
