//! Types as the compiler laid them out, read from its debugging information.

#![allow(non_upper_case_globals, reason = "gimli names its constants as DWARF does")]

use std::collections::HashMap;

use anyhow::{Context, Result};
use gimli::constants::*;
use gimli::{AttributeValue, DwarfSections, EndianSlice, LittleEndian};

use crate::api::{Api, Definition, Field, Integer, Shape, Signature, Type, Varies};
use crate::object_file::ObjectFile;

/// What one object file declares outside any namespace.
#[derive(Default)]
pub struct Globals {
    pub typedefs: Vec<(String, Type)>,
    /// The named structs, unions and enums, each with the keyword that introduces it.
    pub tags: Vec<(&'static str, String, Type)>,
    pub enumerators: Vec<(String, Type, i128)>,
    pub functions: HashMap<String, Signature>,
    pub variables: HashMap<String, Type>,
}

struct Entry {
    tag: DwTag,
    name: String,
    /// The offset of the entry that describes its type. `children` also holds offsets.
    ty: Option<usize>,
    numbers: Vec<(DwAt, i128)>,
    children: Vec<usize>,
}

impl Entry {
    fn number(&self, attribute: DwAt) -> Option<u64> {
        self.numbers.iter().find(|it| it.0 == attribute).map(|it| it.1 as u64)
    }
}

/// Reads an object file's declarations, and adds its type definitions to `api`. Every function gets
/// `convention`, because x86-64 debugging information records no calling convention.
pub fn read(object: &ObjectFile, convention: &str, api: &mut Api) -> Result<Globals> {
    let (entries, root) = entries(object)?;
    let mut reader = Reader { entries: &entries, defined: HashMap::new(), convention, api };
    let mut globals = Globals::default();
    for &offset in &entries[&root].children {
        let entry: &Entry = &entries[&offset];
        let name: String = entry.name.clone();
        if entry.tag == DW_TAG_typedef {
            globals.typedefs.push((name, reader.type_at(Some(offset))));
        } else if entry.tag == DW_TAG_subprogram {
            globals.functions.insert(name, reader.signature(entry));
        } else if entry.tag == DW_TAG_variable {
            globals.variables.insert(name, reader.type_at(entry.ty));
        } else if let Some(keyword) = keyword(entry.tag) {
            let ty: Type = reader.type_at(Some(offset));
            for child in reader.children(entry, DW_TAG_enumerator) {
                let value: i128 = child.numbers.first().context("no enumerator value")?.1;
                globals.enumerators.push((child.name.clone(), ty.clone(), value));
            }
            if !name.is_empty() {
                globals.tags.push((keyword, name, ty));
            }
        }
    }
    Ok(globals)
}

fn keyword(tag: DwTag) -> Option<&'static str> {
    match tag {
        DW_TAG_structure_type | DW_TAG_class_type => Some("struct"),
        DW_TAG_union_type => Some("union"),
        DW_TAG_enumeration_type => Some("enum"),
        _ => None,
    }
}

/// Returns all DWARF entries by offset, and the offset of the root entry.
fn entries(object: &ObjectFile) -> Result<(HashMap<usize, Entry>, usize)> {
    let sections = DwarfSections::load(|section| object.debug_section(section.name()))?;
    let dwarf = sections.borrow(|bytes| EndianSlice::new(bytes, LittleEndian));
    let unit = dwarf.unit(dwarf.units().next()?.context("no debugging information")?)?;
    let (mut entries, mut parents) = (HashMap::<usize, Entry>::new(), Vec::<usize>::new());
    let mut cursor = unit.entries();
    while let Some((step, raw)) = cursor.next_dfs()? {
        let (name, numbers, children) = Default::default();
        let mut entry = Entry { tag: raw.tag(), name, ty: None, numbers, children };
        let mut attributes = raw.attrs();
        while let Some(attribute) = attributes.next()? {
            match (attribute.name(), attribute.raw_value()) {
                (DW_AT_name, value) => {
                    entry.name = dwarf.attr_string(&unit, value)?.to_string_lossy().into();
                }
                (DW_AT_type, AttributeValue::UnitRef(offset)) => entry.ty = Some(offset.0),
                (DW_AT_decl_file | DW_AT_decl_line | DW_AT_decl_column, _) => {}
                (name, AttributeValue::Sdata(value)) => entry.numbers.push((name, value.into())),
                (name, value) => {
                    entry.numbers.extend(value.udata_value().map(|it| (name, it.into())))
                }
            }
        }
        parents.truncate(parents.len().saturating_add_signed(step - 1));
        if let Some(parent) = parents.last().and_then(|parent| entries.get_mut(parent)) {
            parent.children.push(raw.offset().0);
        }
        parents.push(raw.offset().0);
        entries.insert(raw.offset().0, entry);
    }
    Ok((entries, parents[0]))
}

struct Reader<'a> {
    entries: &'a HashMap<usize, Entry>,
    defined: HashMap<usize, usize>,
    convention: &'a str,
    api: &'a mut Api,
}

impl<'a> Reader<'a> {
    fn children(&self, entry: &'a Entry, tag: DwTag) -> impl Iterator<Item = &'a Entry> + use<'a> {
        let entries: &'a HashMap<usize, Entry> = self.entries;
        entry.children.iter().map(|child| &entries[child]).filter(move |child| child.tag == tag)
    }

    fn type_at(&mut self, offset: Option<usize>) -> Type {
        let Some(offset) = offset else { return Type::Void };
        let entry: &'a Entry = &self.entries[&offset];
        match entry.tag {
            DW_TAG_base_type => base_type(entry),
            DW_TAG_const_type | DW_TAG_volatile_type | DW_TAG_restrict_type => {
                self.type_at(entry.ty)
            }
            DW_TAG_typedef => self.typedef(entry),
            DW_TAG_pointer_type => Type::Pointer {
                is_const: self.is_const(entry.ty),
                to: self.type_at(entry.ty).into(),
            },
            DW_TAG_subroutine_type => Type::Function(self.signature(entry).into()),
            DW_TAG_array_type => {
                let length = |range: &Entry| {
                    let last: Option<u64> = range.number(DW_AT_upper_bound);
                    range.number(DW_AT_count).or(last.map(|it| it.wrapping_add(1))).unwrap_or(0)
                };
                let lengths: Vec<u64> =
                    self.children(entry, DW_TAG_subrange_type).map(length).collect();
                let element: Type = self.type_at(entry.ty);
                lengths
                    .iter()
                    .rfold(element, |element, length| Type::Array(element.into(), *length))
            }
            tag if keyword(tag).is_some() => Type::Defined(self.define(offset)),
            tag => Type::Unsupported(tag.to_string()),
        }
    }

    fn is_const(&self, offset: Option<usize>) -> bool {
        offset.map(|offset| &self.entries[&offset]).is_some_and(|entry| match entry.tag {
            DW_TAG_typedef | DW_TAG_volatile_type | DW_TAG_array_type => self.is_const(entry.ty),
            tag => tag == DW_TAG_const_type,
        })
    }

    fn typedef(&mut self, entry: &Entry) -> Type {
        let mut ty: Type = self.type_at(entry.ty);
        match (&mut ty, &*entry.name) {
            (Type::Integer(it), "size_t" | "ptrdiff_t" | "intptr_t" | "uintptr_t") => {
                it.varies = Varies::AsPointer;
            }
            (Type::Integer(it), "int32_t" | "uint32_t" | "int64_t" | "uint64_t") => {
                it.varies = Varies::Never;
            }
            (Type::Defined(index), name) if self.api.definitions[*index].name.is_empty() => {
                self.api.definitions[*index].name = name.into();
            }
            _ => {}
        }
        ty
    }

    fn signature(&mut self, entry: &'a Entry) -> Signature {
        let parameters = self.children(entry, DW_TAG_formal_parameter);
        let mut parameters: Vec<(String, Type)> =
            parameters.map(|it| (it.name.clone(), self.type_at(it.ty))).collect();
        let dots = self.children(entry, DW_TAG_unspecified_parameters);
        parameters.extend(dots.map(|_| (String::new(), Type::Unsupported("...".into()))));
        Signature { parameters, result: self.type_at(entry.ty), convention: self.convention.into() }
    }

    fn define(&mut self, offset: usize) -> usize {
        if let Some(index) = self.defined.get(&offset) {
            return *index;
        }
        let (entry, index) = (&self.entries[&offset], self.api.definitions.len());
        let size: Option<u64> = entry.number(DW_AT_byte_size);
        // Register the type before reading its fields, which may point back to it.
        self.defined.insert(offset, index);
        self.api.definitions.push(Definition::opaque(&entry.name, size.unwrap_or(0)));
        self.api.definitions[index].shape = match self.type_at(entry.ty) {
            _ if size.is_none() => Shape::Opaque,
            Type::Integer(integer) => Shape::Enum { integer, is_rust_enum: false },
            _ => Shape::Record {
                is_union: entry.tag == DW_TAG_union_type,
                fields: self.children(entry, DW_TAG_member).map(|it| self.field(it)).collect(),
            },
        };
        index
    }

    fn field(&mut self, member: &Entry) -> Field {
        let number = |attribute: DwAt| member.number(attribute).unwrap_or(0);
        let mut first_bit: u64 =
            number(DW_AT_data_member_location) * 8 + number(DW_AT_data_bit_offset);
        if let Some(from_top) = member.number(DW_AT_bit_offset) {
            first_bit += number(DW_AT_byte_size) * 8 - from_top - number(DW_AT_bit_size);
        }
        let (name, bits) = (member.name.clone(), member.number(DW_AT_bit_size));
        Field { name, ty: self.type_at(member.ty), first_bit, bits }
    }
}

fn base_type(entry: &Entry) -> Type {
    let bytes: u64 = entry.number(DW_AT_byte_size).unwrap_or(0);
    let varies: Varies = match entry.name.matches("long").count() {
        _ if entry.name == "char" => Varies::AsChar,
        1 => Varies::AsLong,
        _ => Varies::Never,
    };
    match DwAte(entry.number(DW_AT_encoding).unwrap_or(0) as u8) {
        DW_ATE_float => Type::Real(bytes),
        _ if varies == Varies::AsChar => Type::Integer(Integer { bytes, is_signed: true, varies }),
        DW_ATE_signed | DW_ATE_signed_char => {
            Type::Integer(Integer { bytes, is_signed: true, varies })
        }
        DW_ATE_unsigned | DW_ATE_unsigned_char => {
            Type::Integer(Integer { bytes, is_signed: false, varies })
        }
        _ => Type::Unsupported(entry.name.clone()),
    }
}
