//! Reads the API from the headers of CUDA and of its add-ons.

use std::collections::BTreeSet;

use locate::catalog::{CUDART, DRIVER, Entry, is_version_macro, without_release};

use super::model::{Api, Family, Shape, Value};
use super::parse::defines::{Define, identifiers, join_continued_lines, without_comments};
use super::parse::{Headers, Parsed, Request, parse};
use super::types::Type;

/// Functions of cuFFTMp. The first has two signatures under one soname, and the second is not exported.
const LEFT_OUT: [&str; 2] = ["cufftXtSetDistribution", "cufftXtSetSubformatDefault"];

/// In CUDA 12, macros give the names of these statuses of CUDA 13 to other statuses.
const EARLY_NAMES: &str = "NVJITLINK_ERROR_";

/// The types that a macro may cast its value to.
const CASTS: [&str; 5] = ["cudaStream_t", "CUstream", "CUdevice", "int", "void"];

/// The C library's macros that a constant may be defined as.
const STANDARD: [&str; 3] = ["NULL", "INT_MIN", "INT_MAX"];

/// The types that integer macros without a cast are used as, by the start of their names. The first
/// match counts, and an unlisted macro has its C type.
const MACRO_TYPES: &[(&str, &str)] = &[
    ("CUBLASLT_NUMERICAL_IMPL_FLAGS_", "cublasLtNumericalImplFlags_t"),
    ("CU_PARAM_TR_DEFAULT", "c_int"),
    ("cudaSurfaceType", "c_int"),
    ("cudaTextureType", "c_int"),
    ("CUDA_EGL_MAX_PLANES", "usize"),
    ("CUDA_IPC_HANDLE_SIZE", "usize"),
    ("CU_IPC_HANDLE_SIZE", "usize"),
    ("CU_TENSOR_MAP_NUM_QWORDS", "usize"),
    ("cudaGraphKernelNodePort", "c_uchar"),
    ("CU_GRAPH_KERNEL_NODE_PORT_", "c_uchar"),
    ("cudaMemPoolCreateUsage", "c_ushort"),
    ("CU_MEM_POOL_CREATE_USAGE_", "c_ushort"),
    ("CU_MEM_CREATE_USAGE_", "c_ushort"),
    ("NCCL_COMM_NULL", "ncclComm_t"),
    ("NCCL_UNIQUE_ID_BYTES", "usize"),
    ("NCCL_WIN_REQUIRED_ALIGNMENT", "usize"),
    ("CUDNN_DIM_MAX", "usize"),
    ("MAX_CUDA_DESCRIPTOR_GPUS", "usize"),
    ("CUDA_XT_DESCRIPTOR_VERSION", "c_int"),
    // Flags.
    ("CUDNN_RNN_PADDED_IO_", "c_uint"),
    ("CUDNN_ATTN_QUERYMAP_", "c_uint"),
    ("CUDNN_ATTN_DISABLE_", "c_uint"),
    ("cuda", "c_uint"),
    ("CU_", "c_uint"),
    ("CUDA_", "c_uint"),
    ("NVRTC_", "c_uint"),
];

pub fn read(
    headers: &Headers,
    family: Family,
    libraries: &[&'static Entry],
) -> Result<(Api, Vec<String>), String> {
    let names = libraries.iter().flat_map(|library| library.modules).flat_map(|it| it.headers);
    let texts: Vec<String> = names.map(|name| join_continued_lines(&headers.text(name))).collect();
    let defines = texts.iter().flat_map(|text| text.lines()).filter_map(Define::parse);
    let (mut values, mut others): (Vec<Define>, Vec<&str>) = Default::default();
    let mut initializers = Vec::new();
    let is_bound =
        |name: &str| family.owner_by_prefix(name).is_some() && !name.starts_with(EARLY_NAMES);
    for define in defines.filter(|define| is_bound(define.name)) {
        let is_value = |word: &str| values.iter().any(|value| value.name == word);
        // A flag may be shifted by an enumerator.
        let is_shift = |word: &str| define.body.contains("<<") && family.has_prefix_of(word);
        let is_operand = |word: &str| {
            CASTS.contains(&word) || STANDARD.contains(&word) || is_value(word) || is_shift(word)
        };
        match define.initializer() {
            _ if is_value(define.name) || others.contains(&define.name) => {}
            Some(initializer) => initializers.push((define.name, initializer)),
            None if !define.body.starts_with('"') && define.is_value(is_operand) => {
                values.push(define)
            }
            None => others.push(define.name),
        }
    }
    let request = Request {
        libraries,
        values: values.iter().map(|define| define.name).collect(),
        conversion: "NUMBER",
        elements: initializers
            .iter()
            .map(|(name, (_, elements))| (*name, elements.clone()))
            .collect(),
        expansions: others,
    };
    let Parsed { mut api, values: numbers, expansions, unsupported } =
        parse(headers, family, &request)?;

    api.items.retain(|name, _| !LEFT_OUT.contains(&&**name));
    drop_releases_from_names(&mut api);
    for define in &values {
        if let Some((ty, value)) = numbers.get(define.name).cloned() {
            let used_as = macro_type(define).filter(|_| matches!(value, Value::Integer(_)));
            api.insert(define.name, Shape::Constant(used_as.unwrap_or(ty), value));
        }
    }
    for (name, (record, elements)) in &initializers {
        let value = |index: usize| Some(numbers.get(&format!("{name}_{index}"))?.1.clone());
        if let Some(values) = (0..elements.len()).map(value).collect() {
            api.insert(name, Shape::Constant(Type::called(record), Value::Fields(values)));
        }
    }
    for (name, expansion) in expansions.iter().filter(|(name, expansion)| name != expansion) {
        if let Some(shape) = meaning(&api, expansion) {
            api.insert(name, shape);
        }
    }
    api.normalize_enums();
    find_owners_of_unprefixed_types(&mut api, headers, libraries);
    Ok((api, unsupported))
}

/// A type without a library prefix belongs to the first module whose headers mention it, unless the runtime uses it.
fn find_owners_of_unprefixed_types(api: &mut Api, headers: &Headers, libraries: &[&'static Entry]) {
    let owner_by_prefix = |name: &str| {
        api.family
            .owner_by_prefix(name.trim_start_matches('_'))
            .or(api.family.owner_by_prefix(name))
    };
    let (unclaimed, claimed): (Vec<&str>, Vec<&str>) =
        api.items.keys().map(String::as_str).partition(|name| owner_by_prefix(name).is_none());
    let of_runtime = claimed.into_iter().filter(|name| api.family.owner(name).0 == &CUDART);
    let of_runtime = api.reached_from(of_runtime.collect());
    let left = unclaimed.into_iter().filter(|name| !of_runtime.contains(name));
    let mut left: BTreeSet<String> = left.map(String::from).collect();
    // The catalog has each library before those that it needs.
    for &library in libraries.iter().rev() {
        for module in library.modules {
            for header in module.headers {
                if left.is_empty() {
                    return;
                }
                for name in identifiers(&without_comments(&headers.text(header))) {
                    api.unprefixed.extend(left.take(name).map(|name| (name, (library, module))));
                }
            }
        }
    }
}

/// Renames each export that has a release in its name after the inline function that C programs call.
fn drop_releases_from_names(api: &mut Api) {
    let symbols = api.items.keys().filter(|name| without_release(name) != *name);
    for symbol in Vec::from_iter(symbols.cloned()) {
        let name = without_release(&symbol).to_owned();
        if let Some(function) = api.items.remove(&symbol) {
            api.items.entry(name.clone()).or_insert(function);
            api.exported_as.insert(name, symbol);
        }
    }
}

/// Returns the version that the headers state, such as 12090 for the toolkit's.
pub fn age(api: &Api) -> Option<i128> {
    let stated = |library: &Entry| {
        let mut macros = library.files.version_macros.iter();
        macros.try_fold(0, |age, name| Some(age * 100 + api.number(name)?))
    };
    // A build may have the driver without the runtime.
    stated(api.family.base()).or_else(|| stated(&DRIVER))
}

fn macro_type(define: &Define) -> Option<Type> {
    let listed = MACRO_TYPES.iter().find(|(start, _)| define.name.starts_with(start));
    Some(match (identifiers(define.body).find(|word| CASTS.contains(word)), listed) {
        (Some("void"), _) => Type::pointer_to(Type::Void),
        (Some("int"), _) => Type::called("c_int"),
        (Some(cast), _) => Type::called(cast),
        _ if is_version_macro(define.name) => Type::called("c_int"),
        (_, Some((_, ty))) => Type::called(ty),
        _ if define.body == "NULL" => Type::pointer_to(Type::Void),
        _ => return None,
    })
}

/// Returns the shape of a macro that expands to a string, or to a function, a type or an enumerator.
fn meaning(api: &Api, target: &str) -> Option<Shape> {
    let enumerator = |(name, shape): (&String, &Shape)| match shape {
        Shape::Enum(all) if all.iter().any(|each| each.name == target) => {
            Some(Shape::Constant(Type::called(name), Value::Enumerator(target.to_owned())))
        }
        _ => None,
    };
    match api.shape(target) {
        Some(Shape::Function(_)) => Some(Shape::Rename(target.to_owned())),
        Some(_) => Some(Shape::Typedef(Type::called(target))),
        None if target.starts_with('"') => {
            Some(Shape::Constant(Type::Text, Value::Text(target.into())))
        }
        None => api.items.iter().find_map(enumerator),
    }
}
