//! Checks that no library can write a Rust enum, since an undeclared value is undefined behaviour.

use crate::api::{Api, Kind, Signature, Type};
use crate::exceptions::Rule;
use crate::report::Report;
use crate::rust::Bindings;

pub fn check(bindings: &Bindings, report: &mut Report) {
    let api: &Api = &bindings.api;
    for item in &bindings.items {
        let written: Option<String> = match &item.kind {
            Kind::Function(signature) => in_function(api, signature),
            Kind::Type(ty, _) if api.is_closed_enum(ty) => {
                // Libraries write attribute values through `void *`, which no signature reveals, so
                // every Rust enum needs an explicit exception.
                if !report.has_exception(Rule::RustEnum, &api.show(ty)) {
                    report.fault(&item.name, "it is a Rust enum, which a library may write");
                }
                None
            }
            Kind::Type(ty, _) => api.fields(ty).iter().find_map(|it| within(api, &it.ty, true)),
            _ => None,
        };
        if let Some(name) = written {
            report.fault(&item.name, format!("it lets a library write the Rust enum {name}"));
        }
    }
}

fn in_function(api: &Api, signature: &Signature) -> Option<String> {
    let mut parameters = signature.parameters.iter();
    within(api, &signature.result, true)
        .or_else(|| parameters.find_map(|it| within(api, &it.1, false)))
}

/// Returns the name of a Rust enum that a library can write through a value of type `ty`.
fn within(api: &Api, ty: &Type, is_written: bool) -> Option<String> {
    match ty {
        Type::Pointer { is_const, to } => within(api, to, is_written || !is_const),
        Type::Array(element, _) => within(api, element, is_written),
        Type::Function(callback) => {
            callback.parameters.iter().find_map(|it| within(api, &it.1, true))
        }
        _ => (is_written && api.is_closed_enum(ty)).then(|| api.show(ty)),
    }
}
