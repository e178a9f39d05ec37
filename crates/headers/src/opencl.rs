//! Reads the OpenCL API from the Khronos headers.

mod constants;
pub mod errors;
mod outline;

use std::collections::BTreeMap;

use super::model::{Api, Family, Field, Origin, Record, Role, Shape};
use super::parse::defines::join_continued_lines;
use super::parse::{Headers, Parsed, Request, parse};
use super::types::Type;
use locate::catalog::OPENCL;
use outline::{Macro, Outline};

/// The struct behind `cl_icd_dispatch`.
const DISPATCH: &str = "_cl_icd_dispatch";

/// The extension whose functions a layer exports. Only their pointer types are bound.
const LAYERS: &str = "cl_loader_layers";

/// Extensions whose functions the ICD loader exports. They are bound both directly and in tables.
const EXPORTED_EXTENSIONS: [&str; 4] =
    ["cl_khr_gl_sharing", "cl_khr_gl_event", "cl_khr_egl_image", "cl_khr_egl_event"];

/// Reads one release of the headers. Also returns the names that cannot be expressed in Rust.
pub fn read(headers: &Headers) -> Result<(Api, Vec<String>), String> {
    let mut names: Vec<&str> = OPENCL.modules[0].headers.to_vec();
    // The outline needs each header after those it includes.
    names.sort_by_key(|name| *name != "CL/cl_platform.h");
    let texts: Vec<String> =
        names.iter().map(|header| join_continued_lines(&headers.text(header))).collect();
    let mut outline = Outline::default();
    for text in &texts {
        outline.scan(text);
    }
    let macros: Vec<&Macro> = constants::with_values(&outline);
    let is_number = |each: &&&Macro| !each.define.body.starts_with('"');
    let request = Request {
        libraries: &[&OPENCL],
        values: macros.iter().filter(is_number).map(|each| each.define.name).collect(),
        conversion: "",
        elements: Vec::new(),
        expansions: Vec::new(),
    };
    let Parsed { mut api, values, unsupported, .. } = parse(headers, Family::OpenCl, &request)?;

    for each in macros {
        let name: &str = each.define.name;
        if let Some(shape) =
            constants::constant(&api, each, values.get(name).map(|(_, value)| value))
        {
            api.insert(name, shape);
        }
    }
    reduce_vectors_to_arrays(&mut api);
    flatten_tagged_slots(&mut api);
    drop_function_typedefs(&mut api);
    move_functions_to_tables(&mut api, &outline);
    for name in api.items.keys() {
        let origin: Option<Origin> = outline.origins.get(name.as_str()).cloned();
        api.origins.insert(name.clone(), origin.unwrap_or(Origin::Core(1, 0)));
    }
    for name in [DISPATCH, &DISPATCH[1..]] {
        api.origins.insert(name.to_owned(), Origin::Extension("cl_khr_icd".to_owned()));
    }
    Ok((api, unsupported))
}

/// Returns the number of extensions in the headers. They have no version, so this orders releases.
pub fn age(api: &Api) -> Option<i128> {
    Some(api.items.keys().filter(|name| name.ends_with("_EXTENSION_NAME")).count() as i128)
}

/// Returns the name of the constant that holds an extension's revision.
pub fn revision_constant(extension: &str) -> String {
    format!("{}_EXTENSION_VERSION", extension.to_uppercase())
}

/// Whether `newer` is the dispatch table `older` with more slots at its end.
pub fn only_gained_slots(name: &str, newer: &Record, older: &Record) -> bool {
    let is_kept = |(new, old): (&Field, &Field)| new.name == old.name && new.ty == old.ty;
    name == DISPATCH
        && newer.fields.len() >= older.fields.len()
        && newer.fields.iter().zip(&older.fields).all(is_kept)
}

/// Reduces each vector union to a struct with only the array `s`, which the other members alias.
fn reduce_vectors_to_arrays(api: &mut Api) {
    let mut views: Vec<String> = Vec::new();
    for (name, shape) in &mut api.items {
        match shape {
            Shape::Record(vector) if vector.is_union && vector.fields[0].name == "s" => {
                vector.is_union = false;
                vector.fields.truncate(1);
                views.push(format!("{name}_anonymous"));
            }
            _ => {}
        }
    }
    // `__cl_float4` and similar types are compiler vectors, which only the removed members used.
    api.items.retain(|name, _| {
        !name.starts_with("__cl_") && !views.iter().any(|view| name.starts_with(view))
    });
}

/// Replaces the two dispatch table slots that are unions of a function and a tag with the function,
/// so that each slot has its function's name. The tag becomes a view, which is sound because it has
/// the same size and a function pointer may hold any bits.
fn flatten_tagged_slots(api: &mut Api) {
    let Some(Shape::Record(mut table)) = api.shape(DISPATCH).cloned() else { return };
    for slot in table.fields.iter_mut().filter(|slot| slot.role == Role::Anonymous) {
        let union: String = slot.ty.to_string();
        let Some(Shape::Record(Record { fields, .. })) = api.shape(&union) else { continue };
        let [function, tag] = &fields[..] else { continue };
        if tag.ty == Type::called("isize") {
            *slot = Field { role: Role::Spanning(vec![tag.clone()]), ..function.clone() };
            api.items.remove(&union);
        }
    }
    api.insert(DISPATCH, Shape::Record(table));
}

/// Removes each function type `clFoo_t`, which Rust cannot express. Keeps the pointer `clFoo_fn`.
fn drop_function_typedefs(api: &mut Api) {
    let is_function_type = |name: &str| name.ends_with("_t") && !name.starts_with("cl_");
    let pointers: Vec<String> =
        api.items.keys().filter(|name| name.ends_with("_fn")).cloned().collect();
    for name in pointers {
        let pointer: Type = api.resolve(&Type::called(&name)).clone();
        api.insert(&name, Shape::Typedef(pointer));
    }
    api.items.retain(|name, _| !is_function_type(name));
    let as_pointer = |name: &str| {
        let function: &str = name.strip_suffix("_t").filter(|_| is_function_type(name))?;
        Some(Type::Named(format!("{function}_fn")))
    };
    api.items.values_mut().for_each(|shape| shape.replace_names(&as_pointer));
}

fn move_functions_to_tables(api: &mut Api, outline: &Outline) {
    let mut tables: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (&name, origin) in &outline.origins {
        let Origin::Extension(extension) = origin else { continue };
        if !matches!(api.shape(name), Some(Shape::Function(_))) {
            continue;
        }
        if extension != LAYERS && api.items.contains_key(&format!("{name}_fn")) {
            tables.entry(extension).or_default().push(name.to_owned());
        }
        if !EXPORTED_EXTENSIONS.contains(&extension.as_str()) {
            api.items.remove(name);
        }
    }
    for (extension, functions) in tables {
        api.insert(extension, Shape::Extension(functions));
    }
}
