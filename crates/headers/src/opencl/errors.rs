//! Generates the source of `opencl::error_name`.

use std::collections::BTreeMap;

use crate::model::{Api, Origin, Shape, Value};

/// The prefixes of `cl_int` constants that are numeric limits and not error codes.
const LIMITS: [&str; 4] = ["CL_INT_", "CL_HALF_", "CL_FLT_", "CL_DBL_"];

pub fn source(api: &Api) -> String {
    let arm = |(code, name): (&i128, &&str)| format!("        {code} => {name:?},\n");
    let arms: String = names(api).iter().rev().map(arm).collect();
    format!(
        "/// The name of an error code or of `CL_SUCCESS`, or `None` for any other number.\n\
         ///\n\
         /// If two names share a number, this returns Khronos's name and not the vendor's.\n\
         #[inline]\n\
         pub const fn error_name(code: cl_int) -> Option<&'static str> {{\n    \
         Some(match code {{\n{arms}        _ => return None,\n    }})\n}}\n"
    )
}

fn names(api: &Api) -> BTreeMap<i128, &str> {
    let mut names: BTreeMap<i128, &str> = BTreeMap::new();
    for (name, shape) in &api.items {
        let Shape::Constant(ty, Value::Integer(code)) = shape else { continue };
        // Small positive values are command states. Imagination has large positive error codes.
        let is_state: bool = (0..0x100).contains(code) && name != "CL_SUCCESS";
        let is_limit: bool = LIMITS.iter().any(|start| name.starts_with(start));
        let is_first: bool = is_khronos_name(api, name) || !names.contains_key(code);
        if ty.name() == Some("cl_int") && !is_state && !is_limit && is_first {
            names.insert(*code, name);
        }
    }
    names
}

fn is_khronos_name(api: &Api, name: &str) -> bool {
    name.ends_with("_KHR") || matches!(api.origins.get(name), Some(Origin::Core(..)))
}
