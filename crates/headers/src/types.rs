//! The types that declarations are made of.

#[derive(Clone, Debug, PartialEq)]
pub enum Type {
    Void,
    Scalar(&'static Scalar),
    /// An item of the same [`Api`](super::model::Api).
    Named(String),
    Pointer {
        to: Box<Type>,
        is_const: bool,
    },
    Array(Box<Type>, usize),
    /// A function pointer that may be null.
    Callback(Box<Signature>),
    /// The C library's `FILE`.
    File,
    /// A string constant.
    Text,
}

#[derive(Debug, PartialEq)]
pub struct Scalar {
    pub name: &'static str,
    /// The size in bytes on 64-bit Linux.
    pub size: usize,
    pub class: Class,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Class {
    Signed,
    Unsigned,
    Float,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Signature {
    /// The calling convention, as `extern` spells it.
    pub abi: &'static str,
    pub parameters: Vec<Parameter>,
    pub result: Type,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Parameter {
    pub name: String,
    pub ty: Type,
}

macro_rules! scalars {
    ($($class:ident: $($name:ident $size:literal),*;)*) => {
        &[$($(Scalar { name: stringify!($name), size: $size, class: Class::$class },)*)*]
    };
}

static SCALARS: &[Scalar] = scalars! {
    Signed: c_char 1, c_schar 1, c_short 2, c_int 4, c_long 8, c_longlong 8;
    Signed: i8 1, i16 2, i32 4, i64 8, isize 8;
    Unsigned: c_uchar 1, c_ushort 2, c_uint 4, c_ulong 8, c_ulonglong 8;
    Unsigned: u8 1, u16 2, u32 4, u64 8, usize 8, bool 1;
    Float: f32 4, f64 8;
};

impl Type {
    /// Returns the type that the Rust identifier `name` refers to.
    pub fn called(name: &str) -> Type {
        match SCALARS.iter().find(|scalar| scalar.name == name) {
            Some(scalar) => Type::Scalar(scalar),
            None if name == "c_void" => Type::Void,
            None if name == "FILE" => Type::File,
            None => Type::Named(name.to_owned()),
        }
    }

    pub fn pointer_to(to: Type) -> Type {
        Type::Pointer { to: Box::new(to), is_const: false }
    }

    pub fn name(&self) -> Option<&str> {
        match self {
            Type::Named(name) => Some(name),
            _ => None,
        }
    }

    /// Adds the names of the items that this type refers to directly to `names`.
    pub fn collect_names<'a>(&'a self, names: &mut Vec<&'a str>) {
        match self {
            Type::Named(name) => names.push(name),
            Type::Pointer { to: inner, .. } | Type::Array(inner, _) => inner.collect_names(names),
            Type::Callback(signature) => signature.types().for_each(|ty| ty.collect_names(names)),
            Type::Void | Type::Scalar(_) | Type::File | Type::Text => {}
        }
    }

    /// Replaces each named type within this type for which `replacement` returns `Some`.
    pub fn replace_names(&mut self, replacement: &dyn Fn(&str) -> Option<Type>) {
        match self {
            Type::Named(name) => {
                if let Some(ty) = replacement(name) {
                    *self = ty;
                }
            }
            Type::Pointer { to: inner, .. } | Type::Array(inner, _) => {
                inner.replace_names(replacement);
            }
            Type::Callback(signature) => {
                signature.types_mut().for_each(|ty| ty.replace_names(replacement));
            }
            Type::Void | Type::Scalar(_) | Type::File | Type::Text => {}
        }
    }
}

impl Signature {
    /// Returns the parameter types, then the result type.
    pub fn types(&self) -> impl Iterator<Item = &Type> {
        self.parameters.iter().map(|parameter| &parameter.ty).chain([&self.result])
    }

    pub fn types_mut(&mut self) -> impl Iterator<Item = &mut Type> {
        self.parameters.iter_mut().map(|parameter| &mut parameter.ty).chain([&mut self.result])
    }
}
