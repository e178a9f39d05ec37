//! Computes sizes, alignments and offsets on 64-bit Linux.

use super::model::{Api, Field, Record, Shape};
use super::types::Type;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Layout {
    pub size: usize,
    pub align: usize,
}

impl Api {
    /// Returns the layout of `ty`, or `None` for an incomplete type.
    pub fn layout(&self, ty: &Type) -> Option<Layout> {
        let natural = |size: usize| Some(Layout { size, align: size });
        match self.resolve(ty) {
            Type::Scalar(scalar) => natural(scalar.size),
            Type::Pointer { .. } | Type::Callback(_) => natural(8),
            Type::Array(element, length) => self
                .layout(element)
                .map(|Layout { size, align }| Layout { size: size * length, align }),
            Type::Named(name) => match self.shape(name)? {
                Shape::Enum(_) => natural(4),
                Shape::Record(record) => Some(Layout { size: record.size, align: record.align }),
                _ => None,
            },
            Type::Void | Type::File | Type::Text => None,
        }
    }

    /// Returns each field of `record` with its offset.
    pub fn offsets<'a>(&self, record: &'a Record) -> Vec<(usize, &'a Field)> {
        let mut end: usize = 0;
        let mut placed: Vec<(usize, &Field)> = Vec::new();
        for field in &record.fields {
            let Layout { size, align } =
                self.layout(&field.ty).unwrap_or(Layout { size: 0, align: 1 });
            let offset: usize = if record.is_union { 0 } else { end.next_multiple_of(align) };
            end = offset + size;
            placed.push((offset, field));
        }
        placed
    }

    /// Whether `ty` has no padding, and every bit pattern is a valid value.
    pub fn is_plain_bytes(&self, ty: &Type) -> bool {
        match (self.resolve(ty), self.definition(ty)) {
            (_, Some((_, Shape::Record(record)))) => {
                let size = |field: &Field| self.layout(&field.ty).map_or(0, |layout| layout.size);
                !record.is_union
                    && record.fields.iter().map(size).sum::<usize>() == record.size
                    && record.fields.iter().all(|field| self.is_plain_bytes(&field.ty))
            }
            (Type::Scalar(scalar), _) => scalar.name != "bool",
            (Type::Array(element, _), _) => self.is_plain_bytes(element),
            _ => self.layout(ty).is_some(),
        }
    }
}
