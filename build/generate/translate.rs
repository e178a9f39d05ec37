//! bindgen's output as an [`Api`].

use std::collections::BTreeMap;

use syn::{Expr, Lit, Type};

use super::api::{Api, Enumerator, Family, Field, Function, Kind, Record};
use super::clang::VALUE_PREFIX;

/// What clang made of a macro.
pub enum Value {
    Integer(i128),
    Float(f32),
    Double(f64),
}

pub struct Translation {
    /// Items without docs.
    pub api: Api,
    pub values: BTreeMap<String, Value>,
    /// Declarations of a kind that has no Rust form here, such as variadic functions.
    pub unsupported: Vec<String>,
}

/// Keeps the `wanted` items and all that they need. bindgen's allowlist would do the same, but
/// its regular expressions take a third of the time in an unoptimised build script.
pub fn translate(file: &syn::File, family: Family, wanted: &dyn Fn(&str) -> bool) -> Translation {
    let mut reader = Reader { family, unions: BTreeMap::new() };
    for item in &file.items {
        if let syn::Item::Union(union) = item {
            reader.unions.insert(union.ident.to_string(), &union.fields);
        }
    }
    let mut out =
        Translation { api: Api::new(family), values: BTreeMap::new(), unsupported: Vec::new() };
    for item in &file.items {
        match item {
            syn::Item::Const(constant) => out.read_constant(constant),
            item => out.extend(reader.declarations(item)),
        }
    }
    let mut all = std::mem::take(&mut out.api.items);
    let mut needed: Vec<String> = all.keys().filter(|name| wanted(name)).cloned().collect();
    while let Some(name) = needed.pop() {
        if let Some(item) = all.remove(&name) {
            needed.extend(item.kind.dependencies().into_iter().map(String::from));
            out.api.items.insert(name, item);
        }
    }
    out.unsupported.retain(|name| wanted(name) || name.starts_with(VALUE_PREFIX));
    out
}

impl Translation {
    fn extend(&mut self, declarations: Vec<(String, Option<Kind>)>) {
        for (name, kind) in declarations {
            match kind {
                // Members of anonymous structs and unions, which their parent has taken in.
                _ if name.contains("_bindgen_ty_") => {}
                Some(kind) => self.api.insert(&name, String::new(), kind),
                None => self.unsupported.push(name),
            }
        }
    }

    fn read_constant(&mut self, constant: &syn::ItemConst) {
        if let Some(name) = constant.ident.to_string().strip_prefix(VALUE_PREFIX) {
            match value(constant) {
                Some(value) => drop(self.values.insert(name.to_owned(), value)),
                None => self.unsupported.push(constant.ident.to_string()),
            }
        } else if let Expr::Block(assertions) = &*constant.expr {
            for (label, number) in assertions.block.stmts.iter().filter_map(layout_fact) {
                let Some((fact, name)) = label.split_once(" of ") else { continue };
                let kind = self.api.items.get_mut(name).map(|item| &mut item.kind);
                match (fact, kind) {
                    ("Size", Some(Kind::Record(record))) => record.size = number,
                    ("Alignment", Some(Kind::Record(record))) => record.align = number,
                    _ => {}
                }
            }
        }
    }
}

struct Reader<'a> {
    family: Family,
    unions: BTreeMap<String, &'a syn::FieldsNamed>,
}

impl Reader<'_> {
    fn declarations(&self, item: &syn::Item) -> Vec<(String, Option<Kind>)> {
        let declaration = match item {
            syn::Item::Type(alias) => {
                (alias.ident.to_string(), self.ty(&alias.ty).map(Kind::Alias))
            }
            syn::Item::Use(alias) => match renamed(&alias.tree) {
                Some(rename) => {
                    (rename.rename.to_string(), Some(Kind::Alias(rename.ident.to_string())))
                }
                None => return Vec::new(),
            },
            // A tuple struct is an enum, which its `impl` block has declared.
            syn::Item::Struct(syn::ItemStruct {
                ident,
                attrs,
                fields: syn::Fields::Named(fields),
                ..
            }) => (ident.to_string(), self.record(attrs, fields.named.iter().collect())),
            // OpenCL's vectors: the array `s` spans the union, and the rest are views of it.
            syn::Item::Union(union) => {
                let lanes = union.fields.named.first().filter(|field| field_name(field) == "s");
                (union.ident.to_string(), lanes.and_then(|s| self.record(&union.attrs, vec![s])))
            }
            syn::Item::Impl(block) if block.trait_.is_none() => {
                let Some(enumerators) = block.items.iter().map(enumerator).collect() else {
                    return Vec::new();
                };
                (self.ty(&block.self_ty).unwrap_or_default(), Some(Kind::Enum(enumerators)))
            }
            syn::Item::ForeignMod(block) => {
                return block.items.iter().filter_map(|item| self.foreign_item(item)).collect();
            }
            _ => return Vec::new(),
        };
        vec![declaration]
    }

    fn foreign_item(&self, item: &syn::ForeignItem) -> Option<(String, Option<Kind>)> {
        match item {
            syn::ForeignItem::Fn(function) => {
                // A link name means C++ linkage.
                let is_c = !function.attrs.iter().any(|attr| attr.path().is_ident("link_name"));
                let kind = self.function(&function.sig).filter(|_| is_c);
                Some((function.sig.ident.to_string(), kind.map(Kind::Function)))
            }
            syn::ForeignItem::Static(variable) => Some((variable.ident.to_string(), None)),
            _ => None,
        }
    }

    fn function(&self, signature: &syn::Signature) -> Option<Function> {
        let parameter = |input: &syn::FnArg| match input {
            syn::FnArg::Typed(syn::PatType { pat, ty, .. }) => match &**pat {
                syn::Pat::Ident(pat) => {
                    Some(Field { name: pat.ident.to_string(), ty: self.ty(ty)? })
                }
                _ => None,
            },
            syn::FnArg::Receiver(_) => None,
        };
        let parameters = signature.inputs.iter().map(parameter).collect::<Option<_>>()?;
        let result = self.result(&signature.output)?;
        signature.variadic.is_none().then_some(Function { parameters, result })
    }

    fn result(&self, output: &syn::ReturnType) -> Option<Option<String>> {
        match output {
            syn::ReturnType::Default => Some(None),
            syn::ReturnType::Type(_, ty) => self.ty(ty).map(Some),
        }
    }

    fn record(&self, attrs: &[syn::Attribute], fields: Vec<&syn::Field>) -> Option<Kind> {
        if fields.first().is_some_and(|field| field_name(field) == "_unused") {
            return Some(Kind::Opaque);
        }
        let lists = attrs.iter().filter_map(|attr| attr.meta.require_list().ok());
        let repr: String = lists.map(|list| list.tokens.to_string()).collect();
        let fields = fields.into_iter().map(|field| self.field(field)).collect::<Option<_>>()?;
        let record = Record { fields, over_aligned: repr.contains("align"), ..Record::default() };
        (!repr.contains("packed")).then_some(Kind::Record(record))
    }

    fn field(&self, field: &syn::Field) -> Option<Field> {
        let (name, ty) = (field_name(field), self.ty(&field.ty)?);
        if name.starts_with("__bindgen_anon_") {
            // An anonymous union of one type is just two names for a field: keep the first.
            let members = self.unions.get(&ty)?.named.iter().map(|member| self.field(member));
            let members: Vec<Field> = members.collect::<Option<_>>()?;
            let first = members.first()?;
            return members.iter().all(|member| member.ty == first.ty).then(|| first.clone());
        }
        (!name.contains("_bindgen") && !name.starts_with("_bitfield")).then_some(Field { name, ty })
    }

    fn ty(&self, ty: &Type) -> Option<String> {
        Some(match ty {
            Type::Ptr(pointer) => match pointer.mutability {
                syn::PointerMutability::Const(_) => format!("*const {}", self.ty(&pointer.elem)?),
                syn::PointerMutability::Mut(_) => format!("*mut {}", self.ty(&pointer.elem)?),
            },
            Type::Array(array) => format!("[{}; {}]", self.ty(&array.elem)?, integer(&array.len)?),
            Type::Path(path) => {
                let last = path.path.segments.last()?;
                match &last.arguments {
                    syn::PathArguments::None => last.ident.to_string(),
                    syn::PathArguments::AngleBracketed(generic) => match generic.args.first()? {
                        syn::GenericArgument::Type(Type::FnPtr(pointer)) => {
                            self.callback(pointer)?
                        }
                        _ => return None,
                    },
                    syn::PathArguments::Parenthesized(_) => return None,
                }
            }
            _ => return None,
        })
    }

    fn callback(&self, pointer: &syn::TypeFnPtr) -> Option<String> {
        let parameter = |input: &syn::NamedArg| {
            Some(format!("{}: {}", input.name.as_ref()?.0, self.ty(&input.ty)?))
        };
        let parameters: Vec<String> =
            pointer.inputs.iter().map(parameter).collect::<Option<_>>()?;
        let result =
            self.result(&pointer.output)?.map(|ty| format!(" -> {ty}")).unwrap_or_default();
        let (abi, parameters) = (self.family.abi(), parameters.join(", "));
        let text = format!("Option<unsafe extern \"{abi}\" fn({parameters}){result}>");
        pointer.variadic.is_none().then_some(text)
    }
}

fn field_name(field: &syn::Field) -> String {
    field.ident.as_ref().map(ToString::to_string).unwrap_or_default()
}

fn renamed(tree: &syn::UseTree) -> Option<&syn::UseRename> {
    match tree {
        syn::UseTree::Path(path) => renamed(&path.tree),
        syn::UseTree::Rename(rename) => Some(rename),
        _ => None,
    }
}

/// Reads `pub const NAME: Enum = Enum(1);`.
fn enumerator(item: &syn::ImplItem) -> Option<Enumerator> {
    let syn::ImplItem::Const(syn::ImplItemConst { ident, expr: Expr::Call(call), .. }) = item
    else {
        return None;
    };
    let value = integer(call.args.first()?)?.try_into().ok()?;
    Some(Enumerator { name: ident.to_string(), value, doc: String::new() })
}

/// Reads `["Size of T"][size_of::<T>() - 8usize];`.
fn layout_fact(statement: &syn::Stmt) -> Option<(String, usize)> {
    let syn::Stmt::Expr(Expr::Index(index), _) = statement else { return None };
    let (Expr::Array(labels), Expr::Binary(difference)) = (&*index.expr, &*index.index) else {
        return None;
    };
    let Expr::Lit(syn::ExprLit { lit: Lit::Str(label), .. }) = labels.elems.first()? else {
        return None;
    };
    Some((label.value(), integer(&difference.right)?.try_into().ok()?))
}

fn value(constant: &syn::ItemConst) -> Option<Value> {
    let is = |name: &str| matches!(&*constant.ty, Type::Path(ty) if ty.path.is_ident(name));
    if is("f32") {
        float(&constant.expr).map(|value| Value::Float(value as f32))
    } else if is("f64") {
        float(&constant.expr).map(Value::Double)
    } else {
        integer(&constant.expr).map(Value::Integer)
    }
}

fn integer(expr: &Expr) -> Option<i128> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Int(literal), .. }) => literal.base10_parse().ok(),
        Expr::Unary(negated) => integer(&negated.expr).map(|value| -value),
        _ => None,
    }
}

fn float(expr: &Expr) -> Option<f64> {
    match expr {
        Expr::Lit(syn::ExprLit { lit: Lit::Float(literal), .. }) => literal.base10_parse().ok(),
        Expr::Unary(negated) => float(&negated.expr).map(|value| -value),
        Expr::Cast(cast) => float(&cast.expr),
        // `f64::NAN` and `f64::INFINITY`, which `parse` knows by these names.
        Expr::Path(path) => path.path.segments.last()?.ident.to_string().parse().ok(),
        _ => None,
    }
}
