//! Converts bindgen's types and literals to this crate's model. `None` means unsupported.

use syn::{Expr, Lit};

use crate::types::{Parameter, Signature, Type};

/// Converts a type. `abi` is the calling convention of any callbacks in it.
pub fn ty(syntax: &syn::Type, abi: &'static str) -> Option<Type> {
    Some(match syntax {
        syn::Type::Ptr(pointer) => Type::Pointer {
            to: Box::new(ty(&pointer.elem, abi)?),
            is_const: matches!(pointer.mutability, syn::PointerMutability::Const(_)),
        },
        syn::Type::Array(array) => Type::Array(Box::new(ty(&array.elem, abi)?), count(&array.len)?),
        syn::Type::Path(path) => {
            let last: &syn::PathSegment = path.path.segments.last()?;
            match type_argument(last) {
                None if last.arguments.is_none() => Type::called(&last.ident.to_string()),
                Some(syn::Type::FnPtr(pointer)) => {
                    Type::Callback(Box::new(callback(pointer, abi)?))
                }
                _ => return None,
            }
        }
        _ => return None,
    })
}

fn type_argument(segment: &syn::PathSegment) -> Option<&syn::Type> {
    let syn::PathArguments::AngleBracketed(generics) = &segment.arguments else { return None };
    let syn::GenericArgument::Type(ty) = generics.args.first()? else { return None };
    Some(ty)
}

pub fn signature(function: &syn::Signature, abi: &'static str) -> Option<Signature> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for input in &function.inputs {
        let syn::FnArg::Typed(typed) = input else { return None };
        let syn::Pat::Ident(pattern) = &*typed.pat else { return None };
        parameters.push(Parameter { name: pattern.ident.to_string(), ty: ty(&typed.ty, abi)? });
    }
    let result: Type = result(&function.output, abi)?;
    function.variadic.is_none().then_some(Signature { abi, parameters, result })
}

fn callback(pointer: &syn::TypeFnPtr, abi: &'static str) -> Option<Signature> {
    let mut parameters: Vec<Parameter> = Vec::new();
    for input in &pointer.inputs {
        let name: String = input.name.as_ref()?.0.to_string();
        parameters.push(Parameter { name, ty: ty(&input.ty, abi)? });
    }
    let result: Type = result(&pointer.output, abi)?;
    pointer.variadic.is_none().then_some(Signature { abi, parameters, result })
}

pub fn result(output: &syn::ReturnType, abi: &'static str) -> Option<Type> {
    match output {
        syn::ReturnType::Default => Some(Type::Void),
        syn::ReturnType::Type(_, result) => ty(result, abi),
    }
}

pub fn integer(expr: &Expr) -> Option<i128> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) => literal.base10_parse().ok(),
        Expr::Unary(negated) => integer(&negated.expr).map(|value| -value),
        _ => None,
    }
}

pub fn count(expr: &Expr) -> Option<usize> {
    integer(expr)?.try_into().ok()
}

pub fn float(expr: &Expr) -> Option<f64> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Float(literal), .. }) => literal.base10_parse().ok(),
        Expr::Unary(negated) => float(&negated.expr).map(|value| -value),
        Expr::Cast(cast) => float(&cast.expr),
        // `f64::NAN` and `f64::INFINITY`: `str::parse` accepts these names.
        Expr::Path(path) => path.path.segments.last()?.ident.to_string().parse().ok(),
        _ => None,
    }
}

pub fn text(expr: &Expr) -> Option<String> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Str(literal), .. }) => Some(literal.value()),
        Expr::Lit(syn::ExprLit { lit: Lit::CStr(literal), .. }) => {
            literal.value().into_string().ok()
        }
        _ => None,
    }
}
