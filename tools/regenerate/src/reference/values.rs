//! The type of each cuBLASLt attribute's and OpenCL query's value.
//!
//! The tables are beside the tests that compare them with the real libraries.

pub struct Value {
    /// The attribute's enum, or the function that takes the query.
    pub owner: &'static str,
    pub name: &'static str,
    ty: &'static str,
    remark: &'static str,
}

macro_rules! values {
    ($($owner:ident { $($name:ident: $ty:ty $(=> $remark:literal)?,)* })*) => {
        &[$($(Value {
            owner: stringify!($owner),
            name: stringify!($name),
            ty: stringify!($ty),
            remark: concat!($(", ", $remark)?),
        },)*)*]
    };
}

const ATTRIBUTES: &[Value] = include!("../../../../tests/libraries/attribute_types.in");
const QUERIES: &[Value] = include!("../../../../tests/opencl/query_types.in");

pub fn all() -> impl Iterator<Item = &'static Value> {
    ATTRIBUTES.iter().chain(QUERIES)
}

pub fn value_type(name: &str) -> Option<String> {
    let Value { owner, ty, remark, .. } = all().find(|value| value.name == name)?;
    let place: String =
        if owner.ends_with("_t") { String::new() } else { format!(" in `{owner}`") };
    Some(match *ty {
        "CStr" => format!("Value{place}: a string that ends in NUL{remark}."),
        _ => format!("Value{place}: `{ty}`{remark}."),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_query_names_its_function_and_its_type() {
        let said = |name| value_type(name).unwrap();
        assert_eq!(said("CL_MEM_HOST_PTR"), "Value in `clGetMemObjectInfo`: `*mut c_void`.");
        assert!(said("CL_DEVICE_NAME").ends_with(": a string that ends in NUL."));
        assert_eq!(said("CUBLASLT_MATMUL_DESC_FAST_ACCUM"), "Value: `i8`, 0 or 1.");
    }
}
