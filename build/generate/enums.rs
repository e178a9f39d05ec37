//! Which Rust form each C enum takes.

use super::api::{Api, Enumerator, Kind};

/// Enums that only the caller writes. `verify` proves that of each.
/// Any enum that is not listed becomes a newtype, which is sound for every value.
const CALLER_WRITTEN: &str = "
    cudaDeviceAttr cudaDeviceP2PAttr cudaLimit cudaMemPoolAttr cudaMemcpyKind libraryPropertyType_t
    curandDirectionVectorSet curandOrdering curandRngType
    cublasComputeType_t cublasFillMode_t cublasGemmAlgo_t cublasOperation_t
    cublasLtEmulationDescAttributes_t cublasLtMatmulAlgoCapAttributes_t
    cublasLtMatmulAlgoConfigAttributes_t cublasLtMatmulDescAttributes_t
    cublasLtMatmulPreferenceAttributes_t cublasLtMatrixLayoutAttribute_t
    cublasLtMatrixTransformDescAttributes_t cublasXtBlasOp_t cublasXtOpType_t";

/// Caller-written enums that may never grow, because users match on them exhaustively.
const EXHAUSTIVE: [&str; 3] = ["curandMethod", "cublasSideMode_t", "cublasDiagType_t"];

pub const STATUSES: [&str; 3] = ["cudaError", "curandStatus", "cublasStatus_t"];

/// Sets of flags whose names don't say so.
const FLAGS: [&str; 4] = [
    "cublasMath_t",
    "cublasLtEpilogue_t",
    "cublasLtReductionScheme_t",
    "cudaEmulationSpecialValuesSupport_t",
];

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Exhaustive,
    NonExhaustive,
    Status,
    Flags,
    Newtype,
}

impl Form {
    pub fn of(name: &str) -> Form {
        if EXHAUSTIVE.contains(&name) {
            Form::Exhaustive
        } else if CALLER_WRITTEN.split_whitespace().any(|listed| listed == name) {
            Form::NonExhaustive
        } else if STATUSES.contains(&name) {
            Form::Status
        } else if FLAGS.contains(&name) || name.contains("Mask") || name.contains("Flags") {
            Form::Flags
        } else {
            Form::Newtype
        }
    }

    pub fn is_rust_enum(self) -> bool {
        matches!(self, Form::Exhaustive | Form::NonExhaustive)
    }
}

/// The integer type, the same on every target, if one holds all values.
pub fn repr(enumerators: &[Enumerator]) -> Option<&'static str> {
    if enumerators.iter().all(|each| u32::try_from(each.value).is_ok()) {
        Some("u32")
    } else {
        enumerators.iter().all(|each| i32::try_from(each.value).is_ok()).then_some("i32")
    }
}

/// Whether the enumerator counts the others, and so moves between releases.
pub fn is_sentinel(name: &str) -> bool {
    name.ends_with("_END") || name == "cudaDevAttrMax"
}

/// Sorts by value. Of several names for one value the first is the one that `Debug` prints.
pub fn sort(enumerators: &mut [Enumerator]) {
    const SECOND_CHOICE: [&str; 6] = ["DFALT", "HERMITAN", "UE4M3", "Reserved", "RESERVED", "_END"];
    enumerators.sort_by_cached_key(|each| {
        let second_choice = SECOND_CHOICE.iter().any(|part| each.name.contains(part));
        (each.value, second_choice, each.name.clone())
    });
}

impl Api {
    /// Sorts enumerators, and takes sentinels out of Rust enums: they are no valid argument.
    pub(super) fn tidy_enums(&mut self) {
        for (name, item) in &mut self.items {
            if let Kind::Enum(enumerators) = &mut item.kind {
                if Form::of(name).is_rust_enum() {
                    enumerators.retain(|each| !is_sentinel(&each.name));
                }
                sort(enumerators);
            }
        }
    }
}
