//! Decides which macros are constants, and which type each constant has.

use std::collections::BTreeSet;

use super::outline::{Macro, Outline};
use crate::model::{Api, Shape, Value};
use crate::parse::defines::{Define, identifiers};
use crate::types::Type;

/// The prefixes of the identifiers, other than macros, that a constant's value may contain.
const OPERANDS: [&str; 5] = ["cl_", "__builtin_", "intptr_t", "SIZE_MAX", "CL_MAKE_VERSION"];

/// Types for macros whose group comment names no type or the wrong type. The first matching prefix
/// wins.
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
    ("CL_LAYER_API_VERSION_", "cl_layer_api_version"),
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

/// Returns the macros that expand to a number or a string, each after the macros that it uses.
pub fn with_values<'a>(outline: &'a Outline<'a>) -> Vec<&'a Macro<'a>> {
    let mut names: BTreeSet<&str> = BTreeSet::new();
    let is_constant = |each: &&'a Macro<'a>| {
        let Define { name, body } = each.define;
        let is_operand = |word: &str| {
            names.contains(word) || OPERANDS.iter().any(|start| word.starts_with(start))
        };
        let is_text: bool = body.starts_with('"') && body.matches('"').count() == 2;
        let is_switch: bool = name.starts_with("CL_HAS_");
        let has_value: bool = is_text || each.define.is_value(is_operand);
        name.starts_with("CL_") && !is_switch && has_value && names.insert(name)
    };
    outline.macros.iter().filter(is_constant).collect()
}

pub fn constant(api: &Api, each: &Macro, value: Option<&Value>) -> Option<Shape> {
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

/// Returns the type from the first rule that applies, if it can hold `value`. Otherwise chooses a
/// type by the value alone.
fn integer_type<'a>(api: &'a Api, each: &Macro<'a>, value: i128) -> &'a str {
    let Define { name, body } = each.define;
    let listed: Option<&str> =
        MACRO_TYPES.iter().find(|(start, _)| name.starts_with(start)).map(|(_, ty)| *ty);
    // Enumerants are written in hexadecimal, flags as shifts and errors with a sign.
    let is_size: bool = name.split('_').any(|word| word == "SIZE") && body.parse::<u32>().is_ok();
    let named: Option<&str> = (name.ends_with("_EXTENSION_VERSION").then_some("cl_version"))
        .or(listed)
        .or(is_size.then_some("usize"))
        .or_else(|| group_type(api, each.group?))
        .or_else(|| type_within(api, body));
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

/// Returns the type that a macro's value is cast to, or the type of the constants that it combines.
fn type_within<'a>(api: &'a Api, body: &'a str) -> Option<&'a str> {
    let word: &str = identifiers(body).find(|word| api.shape(word).is_some())?;
    match api.shape(word)? {
        Shape::Constant(ty, _) => ty.name(),
        _ => Some(word),
    }
}

/// Returns the type that a group's comment names. Some of these comments misplace an underscore.
fn group_type<'a>(api: &'a Api, group: &'a str) -> Option<&'a str> {
    if let Some((_, ty)) = GROUP_TYPES.iter().find(|(written, _)| *written == group) {
        return Some(ty);
    }
    if api.shape(group).is_some() {
        return Some(group);
    }
    let letters = |name: &'a str| name.bytes().filter(|byte| *byte != b'_');
    api.items.keys().map(String::as_str).find(|name| letters(name).eq(letters(group)))
}

fn scalar_name(api: &Api, ty: &str) -> &'static str {
    if let Type::Scalar(scalar) = api.resolve(&Type::called(ty)) { scalar.name } else { "" }
}
