//! Compares the documented type of each cuBLASLt attribute with the size that the library reports.

use std::ffi::c_void;
use std::mem::transmute;
use std::ptr::{NonNull, null_mut};

use gpu_compute_sys::cublas::cublasEmulationStrategy_t;
use gpu_compute_sys::cublas_lt::*;

const OK: cublasStatus_t = cublasStatus_t::CUBLAS_STATUS_SUCCESS;
const F32: cudaDataType = cudaDataType::CUDA_R_32F;
const COMPUTE: cublasComputeType_t = cublasComputeType_t::CUBLAS_COMPUTE_32F;

/// Whether a value of the reported size can be of this type.
trait Value {
    fn fits(size: usize) -> bool;
}

impl<T> Value for T {
    fn fits(size: usize) -> bool {
        size == size_of::<T>()
    }
}

impl<T> Value for [T] {
    fn fits(size: usize) -> bool {
        size % size_of::<T>() == 0
    }
}

type Row<A> = (A, &'static str, fn(usize) -> bool);

trait Attribute: Copy + 'static {
    const ROWS: &[Row<Self>];
}

macro_rules! values {
    ($($owner:ident { $($name:ident: $ty:ty $(=> $remark:literal)?,)* })*) => {$(
        impl Attribute for $owner {
            const ROWS: &[Row<Self>] = &[$((Self::$name, stringify!($name), <$ty>::fits)),*];
        }
    )*};
}

include!("attribute_types.in");

/// Whether the loaded release uses this attribute's number for a different attribute.
fn number_is_reused(name: &str) -> bool {
    let major = load().unwrap().version().unwrap().major;
    match name {
        "CUBLASLT_MATMUL_PREF_SM_COUNT_TARGET" => major > 11,
        "CUBLASLT_MATMUL_PREF_GROUPED_AVERAGE_REDUCTION_DIM" => major == 11,
        "CUBLASLT_MATMUL_DESC_EMULATION_DESCRIPTOR" => major == 12,
        _ => false,
    }
}

/// Checks the size of each attribute. `get` calls a `GetAttribute` function with no buffer, which
/// reports the size. A release rejects attributes that it lacks, so `least` is the number that
/// every release has.
fn check<A: Attribute>(least: usize, get: impl Fn(A, *mut usize) -> cublasStatus_t) {
    let (mut answered, mut wrong) = (0, Vec::new());
    for (attribute, name, fits) in A::ROWS {
        let mut size = usize::MAX;
        if number_is_reused(name) || get(*attribute, &mut size) != OK {
            println!("no answer for {name}");
            continue;
        }
        answered += 1;
        if !fits(size) {
            wrong.push(format!("{name} takes {size} bytes"));
        }
    }
    println!("{answered} of {} answered", A::ROWS.len());
    assert!(wrong.is_empty(), "{wrong:#?}");
    assert!(answered >= least, "only {answered} answered");
}

#[test]
fn descriptors_take_the_documented_types() {
    let mut layout = cublasLtMatrixLayoutOpaque_t::default();
    let mut product = cublasLtMatmulDescOpaque_t::default();
    let mut transform = cublasLtMatrixTransformDescOpaque_t::default();
    let mut preference = cublasLtMatmulPreferenceOpaque_t::default();
    let (layout, product) = (&raw mut layout, &raw mut product);
    let (transform, preference) = (&raw mut transform, &raw mut preference);
    unsafe {
        assert_eq!(cublasLtMatrixLayoutInit(layout, F32, 4, 4, 4), OK);
        check(8, |it, size| cublasLtMatrixLayoutGetAttribute(layout, it, null_mut(), 0, size));
        assert_eq!(cublasLtMatmulDescInit(product, COMPUTE, F32), OK);
        check(25, |it, size| cublasLtMatmulDescGetAttribute(product, it, null_mut(), 0, size));
        assert_eq!(cublasLtMatrixTransformDescInit(transform, F32), OK);
        check(4, |it, size| {
            cublasLtMatrixTransformDescGetAttribute(transform, it, null_mut(), 0, size)
        });
        assert_eq!(cublasLtMatmulPreferenceInit(preference), OK);
        check(9, |it, size| {
            cublasLtMatmulPreferenceGetAttribute(preference, it, null_mut(), 0, size)
        });
    }
}

/// Uses `symbol`, because a program that names these functions cannot link to an older release.
#[test]
fn emulation_takes_the_documented_types_or_is_too_new() {
    type Create = unsafe extern "C" fn(*mut cublasLtEmulationDesc_t) -> cublasStatus_t;
    type Destroy = unsafe extern "C" fn(cublasLtEmulationDesc_t) -> cublasStatus_t;
    type Get = unsafe extern "C" fn(
        cublasLtEmulationDesc_t,
        cublasLtEmulationDescAttributes_t,
        *mut c_void,
        usize,
        *mut usize,
    ) -> cublasStatus_t;

    let library = load().unwrap();
    let names = ["Create", "GetAttribute", "Destroy"];
    match names.map(|name| library.symbol(&format!("cublasLtEmulationDesc{name}"))) {
        [Some(create), Some(get), Some(destroy)] => unsafe {
            let create = transmute::<NonNull<c_void>, Create>(create);
            let get = transmute::<NonNull<c_void>, Get>(get);
            let destroy = transmute::<NonNull<c_void>, Destroy>(destroy);
            let mut emulation = null_mut();
            assert_eq!(create(&mut emulation), OK);
            check(6, |it, size| get(emulation, it, null_mut(), 0, size));
            assert_eq!(destroy(emulation), OK);
        },
        _ => {
            // cuBLAS 13.1 added these functions. A static archive has no symbols to look up.
            let version = library.version().unwrap();
            let is_static = library.symbol("cublasLtCreate").is_none();
            assert!(is_static || (version.major, version.minor) < (13, 1), "missing in {version}");
            println!("not checked: cuBLASLt {version} shows no emulation descriptor");
        }
    }
}

#[test]
#[ignore = "needs an NVIDIA GPU"]
fn algorithms_take_the_documented_types() {
    let (mut handle, mut id, mut count) = (null_mut(), 0, 0);
    let mut algo = cublasLtMatmulAlgo_t::default();
    unsafe {
        assert_eq!(cublasLtCreate(&mut handle), OK);
        let status = cublasLtMatmulAlgoGetIds(
            handle, COMPUTE, F32, F32, F32, F32, F32, 1, &mut id, &mut count,
        );
        assert_eq!((status, count), (OK, 1));
        let status =
            cublasLtMatmulAlgoInit(handle, COMPUTE, F32, F32, F32, F32, F32, id, &mut algo);
        assert_eq!(status, OK);
        check(9, |it, size| cublasLtMatmulAlgoConfigGetAttribute(&algo, it, null_mut(), 0, size));
        check(18, |it, size| cublasLtMatmulAlgoCapGetAttribute(&algo, it, null_mut(), 0, size));
        assert_eq!(cublasLtDestroy(handle), OK);
    }
}
