//! Emits functions.

use super::{Emitter, Form};
use crate::enums::{self, MISSING_ENUM_VALUE};
use crate::model::Shape;
use crate::types::{Parameter, Signature, Type};

impl Emitter<'_> {
    pub(super) fn function(&self, name: &str, signature: &Signature) -> String {
        let Form { is_routed, adapter, wrapper, is_silent } = (self.form)(name);
        // The result of a call that cannot be made, if the result type's fallback is not enough.
        let otherwise = match (adapter, signature.parameters.last()) {
            (Some(adapter), _) => {
                format!("\n        => |missing| missing.or_adapt(|| adapters::{adapter})")
            }
            _ if is_silent => "\n        => |missing| missing.silently()".to_owned(),
            (_, Some(Parameter { name, ty }))
                if name == "errcode_ret" && *ty == Type::pointer_to(Type::called("cl_int")) =>
            {
                "\n        => |missing| missing.report_error(errcode_ret)".to_owned()
            }
            (_, Some(count)) if name == "clGetPlatformIDs" => {
                format!("\n        => |missing| missing.report_no_platforms({})", count.name)
            }
            _ if name == "cuGetErrorName" => {
                "\n        => |_missing| adapters::status_texts::name(error, pStr)".to_owned()
            }
            _ if name == "cuGetErrorString" => {
                "\n        => |_missing| adapters::status_texts::meaning(error, pStr)".to_owned()
            }
            _ => match self.api.definition(&signature.result) {
                Some((result, Shape::Enum(_))) if enums::status(result).is_none() => {
                    format!("\n        => |_missing| {result}({MISSING_ENUM_VALUE:#X}_u32 as _)")
                }
                _ => String::new(),
            },
        };
        let declaration =
            format!("    pub extern {:?} fn {name}{signature}{otherwise};\n", signature.abi);
        let macro_name = if is_routed { "routed_function" } else { "function" };
        let (macro_name, first_line) = match wrapper {
            Some(wrapper) => {
                ("wrapped_function", format!("    {macro_name} in adapters::{wrapper};\n"))
            }
            None => (macro_name, String::new()),
        };
        self.call(macro_name, &first_line, name, &declaration)
            + &self.initializer(name, signature).unwrap_or_default()
    }

    /// Emits the `static inline` wrapper of a `cublasLt*Init_internal` function, which fills in the
    /// descriptor's size.
    fn initializer(&self, internal: &str, signature: &Signature) -> Option<String> {
        let name: &str =
            internal.strip_suffix("_internal").filter(|name| name.ends_with("Init"))?;
        let [descriptor, size, ..] = &*signature.parameters else { return None };
        let Type::Pointer { to: opaque, .. } = self.api.resolve(&descriptor.ty) else {
            return None;
        };
        if size.ty != Type::called("usize") || self.api.shape(name).is_some() {
            return None;
        }
        let mut twin: Signature = signature.clone();
        twin.parameters.remove(1);
        let mut arguments: Vec<String> = arguments(&twin);
        arguments.insert(1, format!("size_of::<{opaque}>()"));
        Some(format!(
            "\n{}#[inline]\npub unsafe extern \"C\" fn {name}{twin} {{\n    \
             // SAFETY: the caller upholds the C function's contract, and the size is the descriptor's.\n    \
             unsafe {{ {internal}({}) }}\n}}\n",
            self.doc("", name, None),
            arguments.join(", "),
        ))
    }
}

fn arguments(signature: &Signature) -> Vec<String> {
    signature.parameters.iter().map(|parameter| parameter.name.clone()).collect()
}
