//! A common model of declarations, which describes both rustc's view and the C++ compiler's.

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Integer(Integer),
    /// A floating-point type, with its size in bytes.
    Real(u64),
    Pointer {
        is_const: bool,
        to: Box<Type>,
    },
    Array(Box<Type>, u64),
    Function(Box<Signature>),
    /// An index into [`Api::definitions`].
    Defined(usize),
    /// A type that has no counterpart in the other language, such as a reference.
    Unsupported(String),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integer {
    pub bytes: u64,
    pub is_signed: bool,
    pub varies: Varies,
}

/// The C type that an integer's size or signedness follows from one target to another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Varies {
    Never,
    AsChar,
    AsLong,
    AsPointer,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// Each parameter's name, which may be empty, and its type.
    pub parameters: Vec<(String, Type)>,
    pub result: Type,
    /// The calling convention as rustdoc names it, such as `C` or `System`.
    pub convention: String,
}

pub struct Definition {
    /// Empty if the type is unnamed in C.
    pub name: String,
    pub size: u64,
    pub shape: Shape,
    /// The Rust accessor methods for the other members of an anonymous C union that is bound as a
    /// single field, each with the member's type.
    pub views: Vec<(String, Type)>,
}

impl Definition {
    pub fn opaque(name: &str, size: u64) -> Definition {
        Definition { name: name.into(), size, shape: Shape::Opaque, views: Vec::new() }
    }
}

pub enum Shape {
    Opaque,
    Record {
        is_union: bool,
        fields: Vec<Field>,
    },
    /// `is_rust_enum` marks a Rust `enum`, which must never hold an undeclared value.
    Enum {
        integer: Integer,
        is_rust_enum: bool,
    },
}

#[derive(Clone)]
pub struct Field {
    /// Empty for an anonymous member.
    pub name: String,
    pub ty: Type,
    pub first_bit: u64,
    /// The width of a bit-field.
    pub bits: Option<u64>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    Integer(i128),
    /// The bits of an `f64`.
    Real(u64),
    /// A string literal, with its quotes.
    Text(String),
    /// A struct initialiser.
    Fields(Vec<Value>),
}

impl Value {
    /// Wraps a float. All NaNs become one value, because compilers differ in the sign of a NaN.
    pub fn real(value: f64) -> Value {
        Value::Real(if value.is_nan() { f64::NAN } else { value }.to_bits())
    }
}

#[derive(Clone)]
pub enum Kind {
    Function(Signature),
    /// A type, with its alignment if it is sized.
    Type(Type, Option<u64>),
    /// An enumerator is a constant whose type is its enum.
    Constant(Type, Value),
    /// An item that has no equivalent in the other language, such as a trait.
    Other,
}

#[derive(Default)]
pub struct Api {
    pub definitions: Vec<Definition>,
}

impl Api {
    pub fn definition(&self, ty: &Type) -> Option<&Definition> {
        match ty {
            Type::Defined(index) => Some(&self.definitions[*index]),
            _ => None,
        }
    }

    /// Returns the integer type that `ty` is, or the underlying integer of an enum.
    pub fn integer(&self, ty: &Type) -> Option<Integer> {
        match (ty, self.definition(ty).map(|it| &it.shape)) {
            (Type::Integer(integer), _) | (_, Some(Shape::Enum { integer, .. })) => Some(*integer),
            _ => None,
        }
    }

    pub fn fields(&self, ty: &Type) -> &[Field] {
        match self.definition(ty).map(|it| &it.shape) {
            Some(Shape::Record { fields, .. }) => fields,
            _ => &[],
        }
    }

    /// Returns the size of `ty` in bytes on a 64-bit target.
    pub fn size(&self, ty: &Type) -> u64 {
        match ty {
            Type::Integer(Integer { bytes, .. }) | Type::Real(bytes) => *bytes,
            Type::Pointer { .. } => 8,
            Type::Array(element, length) => self.size(element) * length,
            _ => self.definition(ty).map_or(0, |definition| definition.size),
        }
    }

    pub fn is_closed_enum(&self, ty: &Type) -> bool {
        matches!(
            self.definition(ty).map(|it| &it.shape),
            Some(Shape::Enum { is_rust_enum: true, .. })
        )
    }

    /// Formats `ty` in Rust's notation, for messages.
    pub fn show(&self, ty: &Type) -> String {
        match ty {
            Type::Void => "void".into(),
            Type::Integer(Integer { bytes, is_signed, varies }) => {
                let sign: char = if *is_signed { 'i' } else { 'u' };
                match varies {
                    Varies::Never => format!("{sign}{}", bytes * 8),
                    Varies::AsChar => "c_char".into(),
                    Varies::AsLong => if *is_signed { "c_long" } else { "c_ulong" }.into(),
                    Varies::AsPointer => format!("{sign}size"),
                }
            }
            Type::Real(bytes) => format!("f{}", bytes * 8),
            Type::Pointer { is_const, to } => {
                format!("*{} {}", if *is_const { "const" } else { "mut" }, self.show(to))
            }
            Type::Array(element, length) => format!("[{}; {length}]", self.show(element)),
            Type::Function(_) => "a function".into(),
            Type::Defined(index) => self.definitions[*index].name.clone(),
            Type::Unsupported(text) => text.clone(),
        }
    }
}

/// Whether a Rust name matches a C name. A name that is a Rust keyword has a trailing underscore.
pub fn is_same_name(rust: &str, c: &str) -> bool {
    rust == c || rust.strip_suffix('_') == Some(c)
}
