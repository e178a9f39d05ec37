//! Reads structs and unions, with their nested types and anonymous members.

use std::collections::BTreeMap;

use super::syntax;
use crate::model::{Api, Field, Record, Role, Shape};
use crate::types::Type;

/// The marker in the names that bindgen generates for unnamed C types.
pub const UNNAMED: &str = "__bindgen_ty_";

/// Reads a struct or union. Returns `None` if it is packed or has a bit-field, which are
/// unsupported.
pub fn read(
    attributes: &[syn::Attribute],
    members: &syn::FieldsNamed,
    is_union: bool,
    abi: &'static str,
) -> Option<Shape> {
    let lists = attributes.iter().filter_map(|attribute| attribute.meta.require_list().ok());
    let repr: String = lists.map(|list| list.tokens.to_string()).collect();
    let mut record =
        Record { is_union, is_over_aligned: repr.contains("align"), ..Record::default() };
    for member in &members.named {
        let (name, ty) = (member.ident.as_ref()?.to_string(), syntax::ty(&member.ty, abi)?);
        let field: Field = if name == "_unused" {
            return Some(Shape::Opaque);
        } else if name == "_bindgen_align" {
            record.is_over_aligned = true;
            continue;
        } else if let Some(number) = name.strip_prefix("__bindgen_anon_") {
            Field { name: numbered("anonymous", number), ty, role: Role::Anonymous }
        } else if let Some(number) = name.strip_prefix("__bindgen_padding_") {
            Field::plain(&format!("padding_{number}"), ty)
        } else if name.contains("_bindgen") {
            return None;
        } else {
            Field::plain(&name, ty)
        };
        record.fields.push(field);
    }
    (!repr.contains("packed")).then_some(Shape::Record(record))
}

/// Appends `number` to `name`, unless the number is 1.
fn numbered(name: &str, number: &str) -> String {
    if number == "1" { name.to_owned() } else { format!("{name}_{number}") }
}

/// Replaces an anonymous union with the member that covers it, if the other members can be views of
/// that member. NVIDIA wraps existing fields in such unions, and this keeps their Rust names.
pub fn flatten_anonymous_unions(api: &mut Api) {
    let mut flattened: Vec<(String, usize, Field)> = Vec::new();
    for (name, shape) in &api.items {
        let Shape::Record(record) = shape else { continue };
        for (index, field) in record.fields.iter().enumerate() {
            flattened
                .extend(spanning_member(api, field).map(|member| (name.clone(), index, member)));
        }
    }
    for (name, index, member) in flattened {
        if let Some(Shape::Record(record)) = api.items.get_mut(&name) {
            let union: Field = std::mem::replace(&mut record.fields[index], member);
            api.items.remove(union.ty.name().unwrap_or_default());
        }
    }
}

fn spanning_member(api: &Api, field: &Field) -> Option<Field> {
    let (_, Shape::Record(union)) = api.definition(&field.ty)? else { return None };
    let is_viewable = |member: &Field| member.role == Role::Plain && api.is_plain_bytes(&member.ty);
    if field.role != Role::Anonymous || !union.is_union || !union.fields.iter().all(is_viewable) {
        return None;
    }
    // At most 8 bytes: a larger member may not be the largest on another target.
    let spans = |member: &Field| api.layout(&member.ty) == api.layout(&field.ty) && union.size <= 8;
    let mut views: Vec<Field> = union.fields.clone();
    let member: Field = views.remove(views.iter().position(spans)?);
    Some(Field { role: Role::Spanning(views), ..member })
}

/// Names each nested type after its parent and its field. bindgen's numbers shift between releases.
pub fn name_nested_types(api: &mut Api) {
    let mut names: BTreeMap<String, String> = BTreeMap::new();
    let mut parents: Vec<(&str, String)> = Vec::new();
    for name in api.items.keys().filter(|name| !name.contains(UNNAMED)) {
        parents.push((name, name.clone()));
    }
    while let Some((parent, new_name)) = parents.pop() {
        let Some(Shape::Record(record)) = api.shape(parent) else { continue };
        for field in &record.fields {
            let views: &[Field] = if let Role::Spanning(views) = &field.role { views } else { &[] };
            for member in [field].into_iter().chain(views) {
                let mut nested: Vec<&str> = Vec::new();
                member.ty.collect_names(&mut nested);
                for child in nested.into_iter().filter(|child| child.contains(UNNAMED)) {
                    let name: String = format!("{new_name}_{}", member.name.trim_end_matches('_'));
                    parents.push((child, names.entry(child.to_owned()).or_insert(name).clone()));
                }
            }
        }
    }
    for (old, new) in &names {
        if let Some(shape) = api.items.remove(old) {
            api.insert(new, shape);
        }
    }
    api.items.retain(|name, _| !name.contains(UNNAMED));
    for shape in api.items.values_mut().filter(|shape| matches!(shape, Shape::Record(_))) {
        shape.replace_names(&|name| names.get(name).cloned().map(Type::Named));
    }
}

/// Renames a struct with a tag such as `Config_v23100` after its typedef, because the tag changes
/// with each release.
pub fn drop_numbered_tags(api: &mut Api) {
    let is_numbered = |tag: &str| {
        tag.rsplit_once("_v").and_then(|it| it.1.parse().ok()).is_some_and(|it: u32| it > 999)
    };
    for name in Vec::from_iter(api.items.keys().cloned()) {
        let Some(Shape::Typedef(Type::Named(tag))) = api.shape(&name).cloned() else { continue };
        if let Some(record) = is_numbered(&tag).then(|| api.items.remove(&tag)).flatten() {
            api.insert(&name, record);
        }
    }
}
