//! Declarations as data. Types are kept as Rust source text.

use std::collections::BTreeMap;

/// A set of headers that is parsed, versioned and merged as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Cuda,
    OpenCl,
}

impl Family {
    pub fn modules(self) -> &'static [&'static str] {
        match self {
            Family::Cuda => &["cudart", "curand", "cublas", "cublas_lt", "cublas_xt"],
            Family::OpenCl => &["opencl"],
        }
    }

    /// The module that defines an item. Others re-export it.
    pub fn module_of(self, name: &str) -> &'static str {
        const OWNERS: [(&str, &str); 4] = [
            ("cublasLt", "cublas_lt"),
            ("cublasXt", "cublas_xt"),
            ("cublas", "cublas"),
            ("curand", "curand"),
        ];
        let owns = |prefix: &str| {
            name.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix))
        };
        match self {
            Family::OpenCl => "opencl",
            Family::Cuda => OWNERS
                .iter()
                .find(|(prefix, _)| owns(prefix))
                .map_or("cudart", |(_, module)| module),
        }
    }

    pub fn abi(self) -> &'static str {
        match self {
            Family::Cuda => "C",
            Family::OpenCl => "system",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Api {
    pub family: Family,
    pub items: BTreeMap<String, Item>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Item {
    pub doc: String,
    pub kind: Kind,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Kind {
    Constant {
        ty: String,
        value: String,
    },
    /// A `typedef`, or a macro that renames a function.
    Alias(String),
    Opaque,
    Record(Record),
    Enum(Vec<Enumerator>),
    Function(Function),
    /// An OpenCL extension's table, by the names of its functions.
    Extension(Vec<String>),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Record {
    pub fields: Vec<Field>,
    /// Size and alignment on 64-bit Linux, as clang computed them.
    pub size: usize,
    pub align: usize,
    /// Whether the header asks for more alignment than the fields need.
    pub over_aligned: bool,
}

/// A struct field or a function parameter.
#[derive(Clone, Debug, PartialEq)]
pub struct Field {
    pub name: String,
    pub ty: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Enumerator {
    pub name: String,
    pub value: i64,
    pub doc: String,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Function {
    pub parameters: Vec<Field>,
    pub result: Option<String>,
}

impl Api {
    pub fn new(family: Family) -> Api {
        Api { family, items: BTreeMap::new() }
    }

    pub fn insert(&mut self, name: &str, doc: String, kind: Kind) {
        self.items.insert(name.to_owned(), Item { doc, kind });
    }

    pub fn kind(&self, name: &str) -> Option<&Kind> {
        self.items.get(name).map(|item| &item.kind)
    }

    /// Follows aliases to a definition's name, or to a compound or primitive type.
    pub fn resolve<'a>(&'a self, mut ty: &'a str) -> &'a str {
        while let Some(Kind::Alias(target)) = self.kind(ty) {
            ty = target;
        }
        ty
    }

    /// The value of an integer constant.
    pub fn number(&self, name: &str) -> Option<u64> {
        let Kind::Constant { value, .. } = self.kind(name)? else {
            return None;
        };
        match value.strip_prefix("0x") {
            Some(digits) => u64::from_str_radix(digits, 16).ok(),
            None => value.parse().ok(),
        }
    }
}

impl Kind {
    /// Every type that the item spells out.
    pub fn types(&self) -> Vec<&str> {
        match self {
            Kind::Constant { ty, .. } | Kind::Alias(ty) => vec![ty],
            Kind::Record(record) => record.fields.iter().map(|field| &*field.ty).collect(),
            Kind::Function(function) => {
                let parameters = function.parameters.iter().map(|parameter| &*parameter.ty);
                parameters.chain(function.result.as_deref()).collect()
            }
            Kind::Opaque | Kind::Enum(_) | Kind::Extension(_) => Vec::new(),
        }
    }

    /// The other items that this one needs.
    pub fn dependencies(&self) -> Vec<&str> {
        self.types().into_iter().flat_map(named_types).collect()
    }
}

/// The words of a piece of C or Rust that are not numbers.
pub fn identifiers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '.')
        .filter(|word| word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_'))
}

/// The types in `ty` that the bindings must define.
pub fn named_types(ty: &str) -> Vec<&str> {
    let words = ty.split([' ', '(']).filter(|word| !word.ends_with(':'));
    words.flat_map(identifiers).filter(|word| !is_built_in(word)).collect()
}

fn is_built_in(word: &str) -> bool {
    let is_syntax =
        matches!(word, "mut" | "const" | "Option" | "unsafe" | "extern" | "C" | "system" | "fn");
    let is_number = matches!(
        word.split_at(1),
        ("u" | "i", "8" | "16" | "32" | "64" | "size") | ("f", "32" | "64")
    );
    is_syntax || is_number || word.starts_with("c_") || matches!(word, "bool" | "CStr" | "FILE")
}
