//! `load()` and `Library`, in whichever link mode the tests were built.

use gpu_compute_sys::{cublas, cublas_lt, cublas_xt, cudart, curand, opencl};

use crate::support::Status;

#[test]
fn each_library_knows_its_file_and_its_functions() {
    for (library, function) in [
        (curand::load(), "curandGenerate"),
        (cublas::load(), "cublasHgemm"),
        (cublas_lt::load(), "cublasLtMatmul"),
        (cublas_xt::load(), "cublasXtSgemm"),
        (cudart::load(), "cudaMalloc"),
        (opencl::load(), "clCreateBuffer"),
    ] {
        let library = library.unwrap();
        assert!(library.path().is_file() && library.has(function), "{library:?}");
        for other in [
            "",
            "malloc",
            "close",
            "curandGenerateBinomial",
            "cublasNothing",
            "cudaMalloc\0x",
            "_64",
        ] {
            assert!(!library.has(other), "{library:?} has {other:?}");
        }
    }
}

#[test]
fn symbol_returns_a_shared_librarys_own_exports() {
    let library = curand::load().unwrap();
    assert_eq!(library.symbol("malloc"), None);
    assert_eq!(cublas::load().unwrap().symbol("cublasLtCreate"), None);
    let address = library.symbol("curandGetVersion");
    assert_eq!(address.is_some(), !cfg!(resolved_by_build = "curand"));
    if let Some(address) = address {
        let get_version: extern "C" fn(&mut i32) -> curand::curandStatus =
            unsafe { std::mem::transmute(address) };
        let mut number = 0;
        get_version(&mut number).check();
        assert_eq!(number as u32 / 1000, library.version().unwrap().major);
    }
}

#[test]
fn has_knows_function_names_that_are_not_symbols() {
    let cublas = cublas::load().unwrap();
    assert!(cublas.has("cublasCreate") && cublas_lt::load().unwrap().has("cublasLtMatmulDescInit"));
    assert_eq!(cublas.has("cublasSgemm_64"), cublas.version().unwrap().major >= 12);
}

#[test]
fn versions_are_those_that_the_libraries_report() {
    let (version, mut number) = (curand::load().unwrap().version().unwrap(), 0);
    unsafe { curand::curandGetVersion(&mut number) }.check();
    assert_eq!(version.major * 1000 + version.minor * 100 + version.patch, number as u32);

    let version = cublas::load().unwrap().version().unwrap();
    let number = unsafe { cublas_lt::cublasLtGetVersion() };
    assert_eq!(version.major * 10000 + version.minor * 100 + version.patch, number as u32);
}

/// An ICD loader has a symbol version, such as `OPENCL_2.1`, for each release that it implements.
#[test]
#[cfg(target_os = "linux")]
fn the_opencl_version_is_the_icd_loaders_newest_symbol_version() {
    let loader = opencl::load().unwrap();
    let file = std::fs::read(loader.path()).unwrap();
    let releases = file.split(|byte| *byte == 0).filter_map(|name| {
        let (major, minor) =
            std::str::from_utf8(name.strip_prefix(b"OPENCL_")?).ok()?.split_once('.')?;
        Some((major.parse().ok()?, minor.parse().ok()?))
    });
    let version = loader.version().unwrap();
    assert_eq!(Some((version.major, version.minor)), releases.max(), "{loader:?}");
}

#[test]
fn load_from_accepts_only_the_file_in_use() {
    let library = curand::load().unwrap();
    assert!(std::ptr::eq(unsafe { curand::load_from(library.path()) }.unwrap(), library));
    let error = unsafe { curand::load_from(opencl::load().unwrap().path()) }.unwrap_err();
    assert!(error.to_string().contains("which is in use"), "{error}");
}
