//! Which Rust form each C enum takes.

use locate::catalog::{LIBRARIES, Status};

use super::model::{Api, Enumerator, Shape};
use super::types::Type;

/// The C enums that become Rust enums. Wherever a library could write one, [`Api::normalize_enums`]
/// substitutes its integer type. Do not extend the list: any other enum becomes a newtype, which is
/// sound for every value.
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

/// Enums that are bit flags, although their names do not say so.
const FLAGS: [&str; 4] = [
    "cublasMath_t",
    "cublasLtEpilogue_t",
    "cublasLtReductionScheme_t",
    "cudaEmulationSpecialValuesSupport_t",
];

/// The value that a function returns when it cannot be called, if its result is a non-status enum.
pub const MISSING_ENUM_VALUE: u32 = u32::MAX;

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
        } else if status(name).is_some() {
            Form::Status
        } else if FLAGS.contains(&name)
            || ["Mask", "Flags", "_flags"].iter().any(|it| name.contains(it))
        {
            Form::Flags
        } else {
            Form::Newtype
        }
    }

    pub fn is_rust_enum(self) -> bool {
        matches!(self, Form::Exhaustive | Form::NonExhaustive)
    }
}

pub fn status(name: &str) -> Option<&'static Status> {
    LIBRARIES.iter().filter_map(|library| library.status.as_ref()).find(|it| it.name == name)
}

/// Returns the 32-bit integer type that holds all values, if any. It is the same on every target.
pub fn repr(enumerators: &[Enumerator]) -> Option<&'static str> {
    if enumerators.iter().all(|each| u32::try_from(each.value).is_ok()) {
        Some("u32")
    } else {
        enumerators.iter().all(|each| i32::try_from(each.value).is_ok()).then_some("i32")
    }
}

/// Whether the enumerator is a count of the others, whose value changes between releases.
pub fn is_sentinel(name: &str) -> bool {
    [
        "_END",
        "_MAX",
        "_NUM_OPTIONS",
        "AttrMax",
        "AttributeMax",
        "TypeCount",
        "NumResults",
        "NumTypes",
        "NOTE_TYPE_COUNT",
        "TYPE_COUNTS",
    ]
    .iter()
    .any(|end| name.ends_with(end))
}

/// Sorts by value. If several names share a value, `Debug` prints the first. The sort is stable, so
/// the first is never an alias that the header appends, or a name that a later release dropped.
pub fn sort(enumerators: &mut [Enumerator]) {
    // In a Rust enum the first name is the variant, so that must never change.
    const SECOND_CHOICE: [&str; 6] =
        ["DFALT", "HERMITAN", "UE4M3", "Reserved", "RESERVED", "cudaDevAttrTimelineSemaphore"];
    enumerators.sort_by_cached_key(|each| {
        let second_choice = SECOND_CHOICE.iter().any(|part| each.name.contains(part));
        (each.value, second_choice || is_sentinel(&each.name))
    });
}

impl Api {
    /// Sorts enumerators and makes the Rust enums sound. Removes their sentinels, which change
    /// between releases and are not valid arguments, and substitutes the integer type wherever a
    /// library could write such an enum.
    pub(super) fn normalize_enums(&mut self) {
        for (name, shape) in &mut self.items {
            if let Shape::Enum(enumerators) = shape {
                if Form::of(name).is_rust_enum() {
                    enumerators.retain(|each| {
                        !each.name.ends_with("_END") && each.name != "cudaDevAttrMax"
                    });
                }
                sort(enumerators);
            }
        }
        let integer = |name: &String| Some((name.clone(), self.integer_of_rust_enum(name)?));
        let integers: Vec<(String, Type)> = self.items.keys().filter_map(integer).collect();
        let integer = |name: &str| Some(integers.iter().find(|(it, _)| it == name)?.1.clone());
        for shape in self.items.values_mut() {
            match shape {
                Shape::Record(_) => shape.replace_names(&integer),
                Shape::Typedef(ty) if is_writable(ty) => ty.replace_names(&integer),
                Shape::Function(signature) => {
                    signature.result.replace_names(&integer);
                    let writable = signature.types_mut().filter(|ty| is_writable(ty));
                    writable.for_each(|ty| ty.replace_names(&integer));
                }
                _ => {}
            }
        }
    }

    /// Returns the integer type of `name` if it is a Rust enum or a typedef of one.
    fn integer_of_rust_enum(&self, name: &str) -> Option<Type> {
        match self.shape(name)? {
            Shape::Enum(all) if Form::of(name).is_rust_enum() => repr(all).map(Type::called),
            Shape::Typedef(Type::Named(target)) => self.integer_of_rust_enum(target),
            _ => None,
        }
    }
}

/// Whether a library that is given a value of this type can write through it.
fn is_writable(ty: &Type) -> bool {
    match ty {
        Type::Pointer { to, is_const } => !is_const || is_writable(to),
        Type::Array(..) | Type::Callback(_) => true,
        _ => false,
    }
}
