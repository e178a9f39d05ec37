//! Compares the value and the type of a constant with C's.

use super::exact::{Exact, Verdict, equal};
use crate::api::{Integer, Kind, Type, Value, Varies};
use crate::exceptions::matches;

/// The Rust types that integer macros must have, by name pattern. C types most of them as `int` and
/// converts them where they are used. An unlisted macro must have the type that an OpenCL header
/// names above it, or else its C type, except that a non-negative `int` in [`FLAGS`] is `u32`.
#[rustfmt::skip]
const USED_AS: [(&str, &str); 9] = [
    ("i8", "CL_CHAR_M* CL_SCHAR_M*"),
    ("u8", "CL_UCHAR_MAX CU_GRAPH_KERNEL_NODE_PORT_* cudaGraphKernelNodePort*"),
    ("i16", "CL_SHRT_M*"),
    ("u16", "CL_USHRT_MAX CU_MEM_*CREATE_USAGE_* cudaMemPoolCreateUsage*"),
    ("i32", "<version> CUDA_XT_* cudaSurfaceType* cudaTextureType*
        CL_SUCCESS CL_COMPLETE CL_RUNNING CL_SUBMITTED CL_QUEUED CL_INT_MAX CL_*_DIG CL_*_EXP CL_*_RADIX
        CL_ECC_RECOVERED_IMG CL_*GRALLOC_RESOURCE_* CL_INVALID_GRALLOC_OBJECT_IMG"),
    ("u32", "CL_AVC_ME_* *_EXTENSION_VERSION"),
    ("u64", "CL_MEM_ALLOC_*_IMG CL_SVM_TYPE_MACRO_* CL_UNIFIED_SHARED_MEMORY_*
        CL_SEMAPHORE_DEVICE_HANDLE_LIST_* CL_SEMAPHORE_TYPE_KHR"),
    ("isize", "CL_DEVICE_PARTITION_BY_NAMES_INTEL CL_PARTITION_BY_NAMES_LIST_END_INTEL CL_ICD2_TAG_KHR"),
    ("usize", "CL_LUID_SIZE* CL_UUID_SIZE* CL_*_MAX_NAME_SIZE* CL_IMPORT_MEMORY_WHOLE_ALLOCATION_ARM
        CU*_IPC_HANDLE_SIZE CUDA_EGL_MAX_PLANES CU_TENSOR_MAP_NUM_QWORDS NCCL_*_BYTES NCCL_*_ALIGNMENT CUDNN_DIM_MAX
        MAX_CUDA_DESCRIPTOR_GPUS"),
];

const FLAGS: &str = "cuda* CU_* CUDA_* NVRTC_* CL_* CUDNN_*_DISABLE* CUDNN_*_TO_ONE";

pub fn values(ty: &Type, rust: &Value, c: &Value) -> Verdict {
    let show = |value: &Value| match (value, ty) {
        // Wrap around, as C does when it converts a mask that sets the sign bit of an `int`.
        (Value::Integer(number @ ..0), Type::Integer(Integer { bytes, is_signed: false, .. })) => {
            (number + (1 << (8 * bytes))).to_string()
        }
        (Value::Integer(number), _) => number.to_string(),
        (Value::Real(bits), _) => f64::from_bits(*bits).to_string(),
        (Value::Text(literal), _) => literal.clone(),
        (Value::Fields(all), _) => format!("{all:?}"),
    };
    equal("the value", show(rust), show(c))
}

pub fn types(exact: &mut Exact, name: &str, rust: &Type, c: &Type, value: &Value) -> Verdict {
    let declared = exact.c;
    // C's `NULL` converts to any pointer type.
    if declared.nulls.contains(name) && matches!(rust, Type::Pointer { .. }) {
        return Ok(());
    }
    let (Type::Integer(mut integer), Value::Integer(value)) = (c.clone(), value) else {
        return exact.types(rust, c);
    };
    let is_named = |patterns: &str| patterns.split_whitespace().any(|it| matches(it, name));
    let heading: Option<&Kind> = declared.headings.get(name).and_then(|ty| declared.names.get(ty));
    let expected: String = match (USED_AS.iter().find(|it| is_named(it.1)), heading) {
        (Some((ty, _)), _) => ty.to_string(),
        (None, Some(Kind::Type(ty @ Type::Integer(_), _))) => declared.api.show(ty),
        _ => {
            integer.is_signed &= integer.bytes != 4 || *value < 0 || !is_named(FLAGS);
            // An expression's type does not show which typedef it came from.
            integer.varies = Varies::Never;
            declared.api.show(&Type::Integer(integer))
        }
    };
    match exact.rust.show(rust) {
        ours if ours == expected => Ok(()),
        ours => Err(format!("it is {ours}, but is used as {expected}")),
    }
}
