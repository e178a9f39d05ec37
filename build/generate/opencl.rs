//! What to take from the Khronos headers.

use std::collections::BTreeMap;

use super::model::{Api, Family, Origin, Shape, Value};
use super::opencl_outline::{Macro, Outline};
use super::parse::defines::join_continued_lines;
use super::parse::{Headers, Parsed, Request, parse};
use super::types::Type;
use crate::catalog::OPENCL;

/// How the words start that a macro's value may hold, besides other macros.
const OPERANDS: [&str; 5] = ["cl_", "__builtin_", "intptr_t", "SIZE_MAX", "CL_MAKE_VERSION"];

/// Extensions whose functions the ICD loader exports, besides their tables.
const EXPORTED_EXTENSIONS: [&str; 4] =
    ["cl_khr_gl_sharing", "cl_khr_gl_event", "cl_khr_egl_image", "cl_khr_egl_event"];

/// Types for macros whose group names none, or the wrong one. The first matching start counts.
const MACRO_TYPES: &[(&str, &str)] = &[
    ("CL_CHAR_M", "cl_char"),
    ("CL_SCHAR_", "cl_char"),
    ("CL_UCHAR_", "cl_uchar"),
    ("CL_SHRT_", "cl_short"),
    ("CL_USHRT_", "cl_ushort"),
    ("CL_INT_M", "cl_int"),
    ("CL_LONG_", "cl_long"),
    ("CL_ULONG_", "cl_ulong"),
    ("CL_FLT_", "cl_int"),
    ("CL_DBL_", "cl_int"),
    ("CL_HALF_FLOAT", "cl_channel_type"),
    ("CL_HALF_", "cl_int"),
    ("CL_NAME_VERSION_MAX_NAME_SIZE", "usize"),
    ("CL_UUID_SIZE_KHR", "usize"),
    ("CL_LUID_SIZE_KHR", "usize"),
    ("CL_QUEUE_FAMILY_MAX_NAME_SIZE_INTEL", "usize"),
    ("CL_IMPORT_MEMORY_WHOLE_ALLOCATION_ARM", "usize"),
    ("CL_ICD2_TAG_KHR", "isize"),
    ("CL_COMMAND_EGL_FENCE_SYNC_OBJECT_KHR", "cl_command_type"),
    ("CL_COMMAND_ACQUIRE_EGL_OBJECTS_KHR", "cl_command_type"),
    ("CL_COMMAND_RELEASE_EGL_OBJECTS_KHR", "cl_command_type"),
    ("CL_SEMAPHORE_TYPE_BINARY_KHR", "cl_semaphore_type_khr"),
    ("CL_SEMAPHORE_TYPE_KHR", "cl_semaphore_properties_khr"),
    ("CL_SEMAPHORE_DEVICE_HANDLE_LIST_", "cl_semaphore_properties_khr"),
    ("CL_MEM_PROTECTED_ALLOC_ARM", "cl_mem_flags"),
    ("CL_MEM_ALLOC_TYPE_INTEL", "cl_mem_info_intel"),
    ("CL_MEM_ALLOC_BASE_PTR_INTEL", "cl_mem_info_intel"),
    ("CL_MEM_ALLOC_SIZE_INTEL", "cl_mem_info_intel"),
    ("CL_MEM_ALLOC_DEVICE_INTEL", "cl_mem_info_intel"),
    ("CL_UNIFIED_SHARED_MEMORY_", "cl_device_unified_shared_memory_capabilities_intel"),
    ("CL_DEVICE_PARTITION_BY_NAMES_INTEL", "cl_device_partition_property"),
    ("CL_PARTITION_BY_NAMES_LIST_END_INTEL", "cl_device_partition_property"),
    ("CL_COMMAND_READ_HOST_PIPE_INTEL", "cl_command_type"),
    ("CL_COMMAND_WRITE_HOST_PIPE_INTEL", "cl_command_type"),
    ("CL_PROGRAM_NUM_HOST_PIPES_INTEL", "cl_program_info"),
    ("CL_PROGRAM_HOST_PIPE_NAMES_INTEL", "cl_program_info"),
    ("CL_AVC_ME_", "cl_uint"),
    ("CL_ME_", "cl_uint"),
];

/// Types for groups whose comment names a type that no header defines.
const GROUP_TYPES: [(&str, &str); 4] = [
    ("cl_mem_alloc_flags_img", "cl_mem_properties"),
    ("cl_media_adapter_type_khr", "cl_dx9_media_adapter_type_khr"),
    ("cl_media_adapter_set_khr", "cl_dx9_media_adapter_set_khr"),
    ("cl_semaphore_type", "cl_semaphore_type_khr"),
];

/// Reads one release of the headers. Also gives the names that have no Rust form.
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
    let mut macros: BTreeMap<&str, &Macro> = BTreeMap::new();
    for each in &outline.macros {
        let name: &str = each.define.name;
        let is_operand = |word: &str| {
            macros.contains_key(word) || OPERANDS.iter().any(|start| word.starts_with(start))
        };
        let is_text: bool =
            each.define.body.starts_with('"') && each.define.body.matches('"').count() == 2;
        let is_switch: bool = name.starts_with("CL_HAS_");
        if name.starts_with("CL_") && !is_switch && (is_text || each.define.is_value(is_operand)) {
            macros.entry(name).or_insert(each);
        }
    }
    let is_number = |each: &&&Macro| !each.define.body.starts_with('"');
    let request = Request {
        libraries: &[&OPENCL],
        values: macros.values().filter(is_number).map(|each| each.define.name).collect(),
        value_type: "auto",
        expansions: Vec::new(),
    };
    let Parsed { mut api, values, unsupported, .. } = parse(headers, Family::OpenCl, &request)?;

    for (name, each) in macros {
        if let Some(shape) = constant(&api, each, values.get(name)) {
            api.insert(name, shape);
        }
    }
    keep_only_the_lanes_of_vectors(&mut api);
    drop_function_typedefs(&mut api);
    move_functions_to_tables(&mut api, &outline);
    for name in api.items.keys() {
        let origin: Option<Origin> = outline.origins.get(name.as_str()).cloned();
        api.origins.insert(name.clone(), origin.unwrap_or(Origin::Core(1, 0)));
    }
    Ok((api, unsupported))
}

/// How many extensions the headers name. They carry no version, so this tells their age.
pub fn age(api: &Api) -> Option<i128> {
    Some(api.items.keys().filter(|name| name.ends_with("_EXTENSION_NAME")).count() as i128)
}

/// The constant that holds an extension's revision.
pub fn revision_constant(extension: &str) -> String {
    format!("{}_EXTENSION_VERSION", extension.to_uppercase())
}

fn constant(api: &Api, each: &Macro, value: Option<&Value>) -> Option<Shape> {
    let body: &str = each.define.body;
    let ty: &str = match value {
        None if body.starts_with('"') && body.ends_with('"') => {
            return Some(Shape::Constant(Type::Text, Value::Text(body.to_owned())));
        }
        Some(Value::Float(_)) => "cl_float",
        Some(Value::Double(_)) => "cl_double",
        Some(&Value::Integer(value)) => integer_type(api, each, value),
        _ => return None,
    };
    Some(Shape::Constant(Type::called(ty), value?.clone()))
}

fn integer_type<'a>(api: &'a Api, each: &Macro<'a>, value: i128) -> &'a str {
    let name = each.define.name;
    let listed = MACRO_TYPES.iter().find(|(start, _)| name.starts_with(start));
    let renamed = GROUP_TYPES.iter().find(|(group, _)| Some(*group) == each.group);
    let named = if name.ends_with("_EXTENSION_VERSION") {
        Some("cl_version")
    } else {
        listed.or(renamed).map(|(_, ty)| *ty).or(each.group)
    };
    let holds_value = |ty: &&str| match scalar_name(api, ty) {
        "i8" | "u8" | "i16" | "u16" => listed.is_some(),
        "i32" => i32::try_from(value).is_ok(),
        "u32" => (i128::from(i32::MIN)..=i128::from(u32::MAX)).contains(&value),
        "isize" | "usize" => listed.is_some() || i32::try_from(value).is_ok(),
        "i64" | "u64" => true,
        _ => false,
    };
    let by_value = if value < 0 { "cl_int" } else { "cl_uint" };
    named.filter(holds_value).or(Some(by_value).filter(holds_value)).unwrap_or("cl_ulong")
}

fn scalar_name(api: &Api, ty: &str) -> &'static str {
    if let Type::Scalar(scalar) = api.resolve(&Type::called(ty)) { scalar.name } else { "" }
}

/// The array `s` spans a vector's union, and the other members are views of it.
fn keep_only_the_lanes_of_vectors(api: &mut Api) {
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
    // `__cl_float4` and its like are the compiler's own vectors, which only those members used.
    api.items.retain(|name, _| {
        !name.starts_with("__cl_") && !views.iter().any(|view| name.starts_with(view))
    });
}

/// `clFoo_t` is a function type, which Rust lacks. `clFoo_fn`, the pointer to it, stays.
fn drop_function_typedefs(api: &mut Api) {
    let is_function_type = |name: &str| name.ends_with("_t") && !name.starts_with("cl_");
    let pointers: Vec<String> =
        api.items.keys().filter(|name| name.ends_with("_fn")).cloned().collect();
    for name in pointers {
        let pointer: Type = api.resolve(&Type::called(&name)).clone();
        api.insert(&name, Shape::Typedef(pointer));
    }
    api.items.retain(|name, _| !is_function_type(name));
}

fn move_functions_to_tables(api: &mut Api, outline: &Outline) {
    let mut tables: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (&name, origin) in &outline.origins {
        let Origin::Extension(extension) = origin else { continue };
        if !matches!(api.shape(name), Some(Shape::Function(_))) {
            continue;
        }
        if api.items.contains_key(&format!("{name}_fn")) {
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
