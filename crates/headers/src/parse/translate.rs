//! Translates bindgen's output into an [`Api`].

use std::collections::BTreeMap;

use syn::Expr;

use super::clang::{EXPANSION_PREFIX, VALUE_PREFIX};
use super::{Parsed, records, syntax};
use crate::model::{Api, Enumerator, Family, Shape, Value};
use crate::types::Type;

pub fn translate(file: &syn::File, family: Family) -> Parsed {
    let mut parsed = Parsed {
        api: Api::new(family),
        values: BTreeMap::new(),
        expansions: BTreeMap::new(),
        unsupported: Vec::new(),
    };
    let abi: &str = if family == Family::OpenCl { "system" } else { "C" };
    for item in &file.items {
        parsed.read_item(item, abi);
    }
    records::flatten_anonymous_unions(&mut parsed.api);
    records::name_nested_types(&mut parsed.api);
    records::drop_numbered_tags(&mut parsed.api);
    parsed
}

impl Parsed {
    fn declare(&mut self, name: &syn::Ident, shape: Option<Shape>) {
        match shape {
            Some(shape) => self.api.insert(&name.to_string(), shape),
            None => self.unsupported.push(name.to_string()),
        }
    }

    fn read_item(&mut self, item: &syn::Item, abi: &'static str) {
        match item {
            syn::Item::Const(constant) => self.read_constant(constant),
            syn::Item::Type(alias) => {
                self.declare(&alias.ident, syntax::ty(&alias.ty, abi).map(Shape::Typedef));
            }
            syn::Item::Use(alias) => {
                if let Some(syn::UseRename { ident, rename, .. }) = renamed(&alias.tree) {
                    self.declare(rename, Some(Shape::Typedef(Type::Named(ident.to_string()))));
                }
            }
            // A tuple struct represents a C enum, which is read from its `impl` block instead.
            syn::Item::Struct(syn::ItemStruct {
                ident,
                attrs,
                fields: syn::Fields::Named(fields),
                ..
            }) => self.declare(ident, records::read(attrs, fields, false, abi)),
            syn::Item::Union(syn::ItemUnion { ident, attrs, fields, .. }) => {
                self.declare(ident, records::read(attrs, fields, true, abi));
            }
            syn::Item::Impl(block) if block.trait_.is_none() => self.read_impl(block),
            syn::Item::ForeignMod(block) => {
                block.items.iter().for_each(|item| self.read_foreign_item(item, abi));
            }
            _ => {}
        }
    }

    fn read_impl(&mut self, block: &syn::ItemImpl) {
        let Some(Type::Named(name)) = syntax::ty(&block.self_ty, "C") else { return };
        if let Some(enumerators) = block.items.iter().map(enumerator).collect() {
            self.api.insert(&name, Shape::Enum(enumerators));
        }
    }

    fn read_foreign_item(&mut self, item: &syn::ForeignItem, abi: &'static str) {
        match item {
            syn::ForeignItem::Fn(function) => {
                // A link name means C++ linkage.
                let is_c = !function.attrs.iter().any(|attr| attr.path().is_ident("link_name"));
                let signature = syntax::signature(&function.sig, abi).filter(|_| is_c);
                self.declare(&function.sig.ident, signature.map(Shape::Function));
            }
            syn::ForeignItem::Static(variable) => {
                let name: String = variable.ident.to_string();
                self.unsupported.push(name.trim_start_matches(VALUE_PREFIX).to_owned());
            }
            _ => {}
        }
    }

    fn read_constant(&mut self, constant: &syn::ItemConst) {
        let name: String = constant.ident.to_string();
        if let Some(name) = name.strip_prefix(VALUE_PREFIX) {
            match syntax::ty(&constant.ty, "C").zip(value(constant)) {
                Some(value) => drop(self.values.insert(name.to_owned(), value)),
                None => self.unsupported.push(name.to_owned()),
            }
        } else if let Some(name) = name.strip_prefix(EXPANSION_PREFIX) {
            self.expansions
                .extend(syntax::text(&constant.expr).map(|text| (name.to_owned(), text)));
        } else if let Expr::Block(assertions) = &*constant.expr {
            for (label, number) in assertions.block.stmts.iter().filter_map(layout_fact) {
                let Some((fact, name)) = label.split_once(" of ") else { continue };
                match (fact, self.api.items.get_mut(name)) {
                    ("Size", Some(Shape::Record(record))) => record.size = number,
                    ("Alignment", Some(Shape::Record(record))) => record.align = number,
                    _ => {}
                }
            }
        }
    }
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
    let value: i64 = syntax::integer(call.args.first()?)?.try_into().ok()?;
    Some(Enumerator { name: ident.to_string(), value })
}

/// Reads `["Size of T"][size_of::<T>() - 8usize];`.
fn layout_fact(statement: &syn::Stmt) -> Option<(String, usize)> {
    let syn::Stmt::Expr(Expr::Index(index), _) = statement else { return None };
    let (Expr::Array(labels), Expr::Binary(difference)) = (&*index.expr, &*index.index) else {
        return None;
    };
    Some((syntax::text(labels.elems.first()?)?, syntax::count(&difference.right)?))
}

fn value(constant: &syn::ItemConst) -> Option<Value> {
    let is = |name: &str| matches!(&*constant.ty, syn::Type::Path(ty) if ty.path.is_ident(name));
    if is("f32") {
        syntax::float(&constant.expr).map(|value| Value::Float(value as f32))
    } else if is("f64") {
        syntax::float(&constant.expr).map(Value::Double)
    } else {
        syntax::integer(&constant.expr).map(Value::Integer)
    }
}
