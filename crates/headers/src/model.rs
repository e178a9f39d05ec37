//! The model of a set of declarations: either those of one release, or those in the bindings.

use std::collections::{BTreeMap, BTreeSet};

pub use locate::catalog::Family;
use locate::catalog::{Entry, Module};

use super::types::{Signature, Type};

#[derive(Clone)]
pub struct Api {
    pub family: Family,
    pub items: BTreeMap<String, Shape>,
    /// The OpenCL version or extension that introduced each name.
    pub origins: BTreeMap<String, Origin>,
    /// Maps a function to its exported symbol, if the symbol has the release in its name.
    pub exported_as: BTreeMap<String, String>,
    /// The owner of each type that lacks its library's prefix, such as `syevjInfo_t`.
    pub unprefixed: BTreeMap<String, (&'static Entry, &'static Module)>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// The major and minor version of the core API.
    Core(u32, u32),
    Extension(String),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Constant(Type, Value),
    Typedef(Type),
    /// A macro that gives a function another name.
    Rename(String),
    /// An incomplete struct, which is only used through pointers.
    Opaque,
    Record(Record),
    Enum(Vec<Enumerator>),
    /// A function. Its symbol is its name, unless [`Api::exported_as`] lists another.
    Function(Signature),
    /// An OpenCL extension's table, as the names of its functions.
    Extension(Vec<String>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(i128),
    Float(f32),
    Double(f64),
    /// A string as a C literal, including the quotes.
    Text(String),
    /// An enumerator of the constant's enum type.
    Enumerator(String),
    /// An initialiser, with a value for each field of the constant's struct.
    Fields(Vec<Value>),
}

/// A struct or a union.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub is_union: bool,
    pub fields: Vec<Field>,
    /// Size and alignment on 64-bit Linux, as clang computed them.
    pub size: usize,
    pub align: usize,
    /// Whether the record has a stricter alignment than its fields require.
    pub is_over_aligned: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub ty: Type,
    pub role: Role,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Role {
    Plain,
    /// An unnamed struct or union, whose members C treats as members of the parent.
    Anonymous,
    /// The member that covers a whole anonymous union. Holds the other members, which become views:
    /// accessor methods that reinterpret this field.
    Spanning(Vec<Field>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enumerator {
    pub name: String,
    pub value: i64,
}

impl Api {
    pub fn new(family: Family) -> Api {
        Api {
            family,
            items: BTreeMap::new(),
            origins: BTreeMap::new(),
            exported_as: BTreeMap::new(),
            unprefixed: BTreeMap::new(),
        }
    }

    /// Returns the library and the module that an item belongs to.
    pub fn owner(&self, name: &str) -> (&'static Entry, &'static Module) {
        self.unprefixed.get(name).copied().unwrap_or_else(|| self.family.owner(name))
    }

    /// Whether the item belongs to this family. False for the CUDA types that an add-on uses.
    pub fn defines(&self, name: &str) -> bool {
        Family::of(self.owner(name).0) == self.family
    }

    pub fn insert(&mut self, name: &str, shape: Shape) {
        self.items.insert(name.to_owned(), shape);
    }

    pub fn shape(&self, name: &str) -> Option<&Shape> {
        self.items.get(name)
    }

    /// Follows typedefs to a definition's name, or to a compound or scalar type.
    pub fn resolve<'a>(&'a self, mut ty: &'a Type) -> &'a Type {
        while let Some(Shape::Typedef(target)) = ty.name().and_then(|name| self.shape(name)) {
            ty = target;
        }
        ty
    }

    /// Returns the name and shape of the struct, union or enum that `ty` resolves to.
    pub fn definition<'a>(&'a self, ty: &'a Type) -> Option<(&'a str, &'a Shape)> {
        let name: &str = self.resolve(ty).name()?;
        Some((name, self.shape(name)?))
    }

    /// Returns the symbol that a C program calls when it uses `name`, and the symbol's signature.
    pub fn function<'a>(&'a self, name: &'a str) -> Option<(&'a str, &'a Signature)> {
        match self.shape(name)? {
            Shape::Function(signature) => Some((name, signature)),
            Shape::Rename(target) => self.function(target),
            _ => None,
        }
    }

    /// Returns the value of an integer constant.
    pub fn number(&self, name: &str) -> Option<i128> {
        match self.shape(name)? {
            Shape::Constant(_, Value::Integer(value)) => Some(*value),
            _ => None,
        }
    }

    /// Returns the constant that C programs initialise the struct `record` with.
    pub fn initializer_of(&self, record: &str) -> Option<&str> {
        self.items.iter().find_map(|(name, shape)| match shape {
            Shape::Constant(ty, Value::Fields(_)) if self.resolve(ty).name() == Some(record) => {
                Some(&**name)
            }
            _ => None,
        })
    }

    /// Returns `names` and all items that they depend on, directly or indirectly.
    pub fn reached_from<'a>(&'a self, mut names: Vec<&'a str>) -> BTreeSet<&'a str> {
        let mut reached: BTreeSet<&str> = BTreeSet::new();
        while let Some(name) = names.pop() {
            if let Some(shape) = self.shape(name).filter(|_| reached.insert(name)) {
                names.extend(shape.dependencies());
            }
        }
        reached
    }
}

impl Shape {
    /// Returns the names of the items that this item refers to.
    pub fn dependencies(&self) -> Vec<&str> {
        let mut names: Vec<&str> = Vec::new();
        match self {
            Shape::Constant(ty, _) | Shape::Typedef(ty) => ty.collect_names(&mut names),
            Shape::Rename(target) => names.push(target),
            Shape::Record(record) => {
                record.fields.iter().for_each(|it| it.collect_names(&mut names))
            }
            Shape::Function(signature) => {
                signature.types().for_each(|ty| ty.collect_names(&mut names));
            }
            Shape::Opaque | Shape::Enum(_) | Shape::Extension(_) => {}
        }
        names
    }

    /// See [`Type::replace_names`].
    pub fn replace_names(&mut self, replacement: &dyn Fn(&str) -> Option<Type>) {
        match self {
            Shape::Constant(ty, _) | Shape::Typedef(ty) => ty.replace_names(replacement),
            Shape::Record(record) => {
                record.fields.iter_mut().for_each(|field| field.replace_names(replacement));
            }
            Shape::Function(signature) => {
                signature.types_mut().for_each(|ty| ty.replace_names(replacement));
            }
            Shape::Rename(_) | Shape::Opaque | Shape::Enum(_) | Shape::Extension(_) => {}
        }
    }
}

impl Field {
    pub fn plain(name: &str, ty: Type) -> Field {
        Field { name: name.to_owned(), ty, role: Role::Plain }
    }

    fn collect_names<'a>(&'a self, names: &mut Vec<&'a str>) {
        self.ty.collect_names(names);
        if let Role::Spanning(views) = &self.role {
            views.iter().for_each(|view| view.collect_names(names));
        }
    }

    fn replace_names(&mut self, replacement: &dyn Fn(&str) -> Option<Type>) {
        self.ty.replace_names(replacement);
        if let Role::Spanning(views) = &mut self.role {
            views.iter_mut().for_each(|it| it.replace_names(replacement));
        }
    }
}
