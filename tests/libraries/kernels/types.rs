//! The traits and conversions that make the types easy to wrap. No test here calls a library.

use std::collections::{BTreeSet, HashSet};
use std::error::Error;

use gpu_compute_sys::status::Check;
use gpu_compute_sys::{cublas::*, cublas_lt::*, cudart::*, curand::*, driver::*, nvrtc::*};

#[test]
fn statuses_are_errors() {
    fn message<S: Check + Error + 'static>(status: S) -> Option<String> {
        status.result().err().map(|error| Box::<dyn Error>::from(error).to_string())
    }
    let successes = [
        message(cudaError::cudaSuccess),
        message(CUresult::CUDA_SUCCESS),
        message(nvrtcResult::NVRTC_SUCCESS),
        message(curandStatus::CURAND_STATUS_SUCCESS),
        message(cublasStatus_t::CUBLAS_STATUS_SUCCESS),
    ];
    assert_eq!(successes, [const { None }; 5]);
    assert_eq!(message(cudaError(2)).unwrap(), "cudaErrorMemoryAllocation");
    assert_eq!(message(CUresult(600)).unwrap(), "CUDA_ERROR_NOT_READY");
    assert_eq!(message(nvrtcResult(6)).unwrap(), "NVRTC_ERROR_COMPILATION");
    assert_eq!(message(curandStatus(102)).unwrap(), "CURAND_STATUS_ALLOCATION_FAILED");
    assert_eq!(message(cublasStatus_t(9999)).unwrap(), "9999");
}

mod wrapper {
    use gpu_compute_sys::{cublas::*, cudart::*, curand::*, driver::*, nvrtc::*, *};

    trait Own: Sized {
        fn result(self) -> &'static str {
            "own"
        }
    }
    impl<T> Own for T {}

    #[test]
    fn a_wrappers_own_result_is_neither_shadowed_nor_ambiguous() {
        let cuda = [cudaError(0).result(), CUresult(0).result(), nvrtcResult(0).result()];
        let libraries = [
            curandStatus(0).result(),
            cublasStatus_t(0).result(),
            cublas_lt::cublasStatus_t(0).result(),
        ];
        assert_eq!([cuda, libraries], [["own"; 3]; 2]);
    }
}

#[test]
fn newtypes_order_and_an_algorithm_is_a_key() {
    assert!(cudaDataType::CUDA_R_32F < cudaDataType::CUDA_R_64F && CUresult(1) > CUresult(0));
    let algorithms = [1, 2, 1].map(|word| cublasLtMatmulAlgo_t { data: [word; 8] });
    assert_eq!((HashSet::from(algorithms).len(), BTreeSet::from(algorithms).len()), (2, 2));
}

#[test]
fn complex_numbers_convert_to_and_from_arrays() {
    assert_eq!(cuComplex::from([1.0, 2.0]), cuComplex { x: 1.0, y: 2.0 });
    assert_eq!(<[f64; 2]>::from(cuDoubleComplex { x: 3.0, y: 4.0 }), [3.0, 4.0]);
}

#[test]
fn the_driver_and_the_runtime_share_their_handles() {
    use std::any::TypeId;
    assert_eq!(
        TypeId::of::<(CUstream, CUevent, CUgraph, CUgraphNode, CUmemoryPool, CUfunction, CUuuid)>(),
        TypeId::of::<(
            cudaStream_t,
            cudaEvent_t,
            cudaGraph_t,
            cudaGraphNode_t,
            cudaMemPool_t,
            cudaFunction_t,
            cudaUUID_t
        )>()
    );
}

#[test]
fn a_field_that_a_library_writes_holds_any_value() {
    let parameters = cudaMemcpy3DParms { kind: 77, ..Default::default() };
    assert!(cudaMemcpyKind::try_from(parameters.kind).is_err());
}

#[test]
fn the_members_of_an_anonymous_union_share_their_bytes() {
    let mut location = cudaMemLocation::default();
    location.localized_mut().localityDomainId = 3;
    assert_eq!(location.id.to_ne_bytes(), [0, 3, 0, 0]);
}
