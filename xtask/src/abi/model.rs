//! The crate's declarations, read from rustc's expansion of it, with their types in C++.

use anyhow::{Context, Result, bail};
use quote::ToTokens;
use syn::{Expr, Lit, Type};

pub struct Item {
    pub module: String,
    pub name: String,
    pub doc: String,
    pub shape: Shape,
}

pub enum Shape {
    /// `symbol` is `None` for one that has a Rust body, being inline in C.
    Function {
        pointer: String,
        symbol: Option<String>,
    },
    /// A second name for a function or an enum.
    Rename(String),
    Alias(String),
    Opaque,
    /// Each field's name and type.
    Record(Vec<(String, String)>),
    Table(Vec<(String, String)>),
    /// `suffix` turns a value into its integer.
    Enum {
        repr: String,
        suffix: &'static str,
        values: Vec<Value>,
    },
    Constant {
        ty: String,
    },
    Text(String),
}

pub struct Value {
    pub name: String,
    pub doc: String,
}

pub fn parse(expanded: &str) -> Result<Vec<Item>> {
    fn modules(items: &[syn::Item]) -> impl Iterator<Item = (String, &[syn::Item])> {
        items.iter().filter_map(|item| match item {
            syn::Item::Mod(module) => {
                Some((module.ident.to_string(), &module.content.as_ref()?.1[..]))
            }
            _ => None,
        })
    }
    let (file, mut items) = (syn::parse_file(expanded)?, Vec::new());
    for (module, content) in modules(&file.items) {
        for (_, declarations) in modules(content).filter(|(name, _)| name == "declarations") {
            for declaration in declarations {
                read(&module, declaration, &mut items)
                    .with_context(|| format!("cannot check `{}`", declaration.to_token_stream()))?;
            }
        }
    }
    Ok(items)
}

fn read(module: &str, declaration: &syn::Item, items: &mut Vec<Item>) -> Result<()> {
    let mut add = |name: &syn::Ident, attrs: &[syn::Attribute], shape: Shape| {
        items.push(Item {
            module: module.into(),
            name: name.to_string(),
            doc: attribute(attrs, "doc"),
            shape,
        });
    };
    match declaration {
        syn::Item::ForeignMod(block) => {
            for item in &block.items {
                let syn::ForeignItem::Fn(function) = item else { bail!("not a function") };
                let link_name =
                    Some(attribute(&function.attrs, "link_name")).filter(|name| !name.is_empty());
                let symbol = Some(link_name.unwrap_or(function.sig.ident.to_string()));
                let pointer = signature(Some(&block.abi), &function.sig)?;
                add(&function.sig.ident, &function.attrs, Shape::Function { pointer, symbol });
            }
        }
        syn::Item::Fn(function) => {
            // A loaded function names its symbol in a string that ends in a NUL.
            let body = function.block.to_token_stream().to_string();
            let symbol =
                body.split('"').find_map(|text| text.strip_suffix("\\u{0}")).map(String::from);
            let pointer = signature(function.sig.abi.as_ref(), &function.sig)?;
            add(&function.sig.ident, &function.attrs, Shape::Function { pointer, symbol });
        }
        syn::Item::Use(import) => match &import.tree {
            syn::UseTree::Path(path) if path.ident == "self" => {
                let syn::UseTree::Rename(rename) = &*path.tree else { bail!("not a rename") };
                add(&rename.rename, &import.attrs, Shape::Rename(rename.ident.to_string()));
            }
            _ => {}
        },
        syn::Item::Type(alias) => {
            add(&alias.ident, &alias.attrs, Shape::Alias(cpp_type(&alias.ty)?))
        }
        syn::Item::Const(constant) if constant.ident == "_" => {}
        syn::Item::Const(constant) => match &*constant.expr {
            Expr::Lit(syn::ExprLit { lit: Lit::CStr(text), .. }) => {
                add(&constant.ident, &constant.attrs, Shape::Text(text.value().into_string()?));
            }
            _ => add(
                &constant.ident,
                &constant.attrs,
                Shape::Constant { ty: cpp_type(&constant.ty)? },
            ),
        },
        syn::Item::Struct(record) => add(&record.ident, &record.attrs, structure(record)?),
        syn::Item::Enum(enumeration) => {
            let repr = enumeration
                .attrs
                .iter()
                .find(|attr| attr.path().is_ident("repr"))
                .context("no repr")?;
            let values =
                enumeration.variants.iter().map(|variant| value(&variant.ident, &variant.attrs));
            let shape = Shape::Enum {
                repr: cpp_type(&repr.parse_args()?)?,
                suffix: "",
                values: values.collect(),
            };
            add(&enumeration.ident, &enumeration.attrs, shape);
        }
        syn::Item::Impl(block) if block.trait_.is_none() => {
            let name = cpp_type(&block.self_ty)?;
            if let Some(Item { shape: Shape::Enum { values, .. }, .. }) =
                items.iter_mut().rfind(|item| item.name == name)
            {
                for item in &block.items {
                    let syn::ImplItem::Const(constant) = item else { bail!("not a constant") };
                    values.push(value(&constant.ident, &constant.attrs));
                }
            }
        }
        syn::Item::Impl(_) => {}
        _ => bail!("an unknown kind of item"),
    }
    Ok(())
}

fn structure(record: &syn::ItemStruct) -> Result<Shape> {
    let fields: Vec<&syn::Field> = record.fields.iter().collect();
    let named = || -> Result<Vec<(String, String)>> {
        fields
            .iter()
            .map(|field| Ok((field.ident.to_token_stream().to_string(), cpp_type(&field.ty)?)))
            .collect()
    };
    let has_repr = record.attrs.iter().any(|attr| attr.path().is_ident("repr"));
    Ok(match fields.first().context("no fields")? {
        field if field.ident.is_none() => {
            Shape::Enum { repr: cpp_type(&field.ty)?, suffix: ".0", values: Vec::new() }
        }
        field if matches!(field.vis, syn::Visibility::Inherited) => Shape::Opaque,
        _ if has_repr => Shape::Record(named()?),
        _ => Shape::Table(named()?),
    })
}

fn value(name: &syn::Ident, attrs: &[syn::Attribute]) -> Value {
    Value { name: name.to_string(), doc: attribute(attrs, "doc") }
}

/// The text of each `#[name = "text"]`.
fn attribute(attrs: &[syn::Attribute], name: &str) -> String {
    let values = attrs.iter().filter(|attr| attr.path().is_ident(name)).filter_map(|attr| {
        match &attr.meta.require_name_value().ok()?.value {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
            _ => None,
        }
    });
    values.collect::<String>().trim().to_owned()
}

fn signature(abi: Option<&syn::Abi>, signature: &syn::Signature) -> Result<String> {
    let parameters = signature.inputs.iter().filter_map(|input| match input {
        syn::FnArg::Typed(typed) => Some(&*typed.ty),
        syn::FnArg::Receiver(_) => None,
    });
    function_pointer(abi, parameters, &signature.output)
}

fn function_pointer<'a>(
    abi: Option<&syn::Abi>,
    parameters: impl Iterator<Item = &'a Type>,
    output: &syn::ReturnType,
) -> Result<String> {
    let template = match abi.and_then(|abi| abi.name.as_ref()).map(syn::LitStr::value).as_deref() {
        Some("C") => "CFunction",
        Some("system") => "SystemFunction",
        other => bail!("the calling convention is {other:?}"),
    };
    let mut types = vec![match output {
        syn::ReturnType::Default => "void".to_owned(),
        syn::ReturnType::Type(_, ty) => cpp_type(ty)?,
    }];
    for parameter in parameters {
        types.push(cpp_type(parameter)?);
    }
    Ok(format!("{template}<{}>", types.join(", ")))
}

/// In terms of the templates in `prelude.hpp`.
fn cpp_type(ty: &Type) -> Result<String> {
    Ok(match ty {
        Type::Ptr(pointer) => match pointer.mutability {
            syn::PointerMutability::Const(_) => format!("Const<{}>", cpp_type(&pointer.elem)?),
            syn::PointerMutability::Mut(_) => format!("Mut<{}>", cpp_type(&pointer.elem)?),
        },
        Type::Array(array) => {
            format!("Array<{}, {}>", cpp_type(&array.elem)?, array.len.to_token_stream())
        }
        Type::Path(path) => {
            let last = path.path.segments.last().context("an empty path")?;
            let syn::PathArguments::AngleBracketed(generic) = &last.arguments else {
                return Ok(last.ident.to_string());
            };
            match generic.args.first() {
                Some(syn::GenericArgument::Type(Type::FnPtr(pointer)))
                    if last.ident == "Option" =>
                {
                    let parameters = pointer.inputs.iter().map(|input| &input.ty);
                    function_pointer(pointer.abi.as_ref(), parameters, &pointer.output)?
                }
                _ => bail!("a generic type"),
            }
        }
        _ => bail!("an unknown kind of type"),
    })
}
