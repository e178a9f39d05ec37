//! What must hold of each kind of item.

use std::collections::BTreeSet;

use super::cpp::{Declared, Headers, is_separator};
use super::exceptions::{Rule, applies};
use super::model::{Item, Shape, Value};
use super::rustc::Bindings;

/// Starts the array of numbers in both sides' object files.
pub const MARKER: u64 = 0x5AB1_C0DE_F00D_FACE;

pub struct Check {
    /// What it counts as.
    pub kind: &'static str,
    pub name: String,
    pub test: Test,
}

pub enum Test {
    /// One line of C++ that must compile.
    Compiles(String),
    /// A C++ expression, and what rustc computed for its twin.
    Equals { cpp: String, rust: u64, may_exceed: bool },
}

/// One number, spelled in both languages.
pub struct Number<'a> {
    kind: &'static str,
    name: String,
    pub rust: String,
    cpp: String,
    enumerator: Option<&'a Value>,
}

pub fn numbers(item: &Item) -> Vec<Number<'_>> {
    let Item { module, name, .. } = item;
    let path = format!("{module}::{name}");
    let number = |kind, name: &str, rust: String, cpp| Number {
        kind,
        name: name.into(),
        rust: rust + " as u64",
        cpp,
        enumerator: None,
    };
    let mut numbers = Vec::new();
    if matches!(item.shape, Shape::Alias(_) | Shape::Record(_) | Shape::Enum { .. }) {
        numbers.push(number(
            "sizes",
            name,
            format!("size_of::<{path}>()"),
            format!("sizeof({name})"),
        ));
        numbers.push(number(
            "alignments",
            name,
            format!("align_of::<{path}>()"),
            format!("alignof({name})"),
        ));
    }
    match &item.shape {
        Shape::Record(fields) => numbers.extend(fields.iter().map(|(field, _)| {
            let (rust, cpp) = (
                format!("core::mem::offset_of!({path}, {field})"),
                format!("offsetof({name}, {field})"),
            );
            number("offsets", &format!("{name}.{field}"), rust, cpp)
        })),
        Shape::Enum { suffix, values, .. } => numbers.extend(values.iter().map(|value| {
            let (rust, cpp) =
                (format!("{path}::{}{suffix}", value.name), format!("{name}::{}", value.name));
            Number { enumerator: Some(value), ..number("enumerators", &value.name, rust, cpp) }
        })),
        Shape::Constant { ty } => {
            let (rust, cpp) = match &**ty {
                "cl_float" | "cl_double" => {
                    (format!("({path} as f64).to_bits()"), format!("bits({name})"))
                }
                "cudaStream_t" => {
                    (format!("unsafe {{ core::mem::transmute::<_, usize>({path}) }}"), name.clone())
                }
                _ => (path, format!("({ty})({name})")),
            };
            numbers.push(number("constants", name, rust, cpp));
        }
        _ => {}
    }
    numbers
}

pub fn for_item(
    item: &Item,
    bindings: &Bindings,
    headers: &Headers,
    declared: &Declared,
) -> Vec<Check> {
    let name = &item.name;
    if applies(Rule::OwnHeaders, name) && !bindings.is_generated && !headers.is_newest {
        return Vec::new();
    }
    let mut numbers = numbers(item);
    numbers.retain(|number| number.enumerator.is_none_or(|value| headers.is_named_by(&value.doc)));

    let mut checks = Vec::new();
    let mut compiles = |kind, name: &str, line| {
        checks.push(Check { kind, name: name.into(), test: Test::Compiles(line) })
    };
    let same = |a: &str, b: &str| format!("static_assert(__is_same({a}, {b}));");
    let expands_to =
        |symbol: &str| format!("static_assert(same_text(EXPANDED({name}), \"{symbol}\"));");
    match &item.shape {
        Shape::Function { pointer, symbol } => {
            let mut line = format!("static_assert(sizeof(static_cast<{pointer}>(&{name})));");
            if let Some(symbol) = symbol {
                // The cast might have picked a C++ overload; this conflicts with all but the C one.
                line += &format!(" extern \"C\" Pointee<{pointer}> {name};");
                compiles("symbols", name, expands_to(symbol));
            }
            compiles("signatures", name, line);
        }
        Shape::Rename(target) => {
            match bindings.items.iter().find(|item| item.name == *target).map(|item| &item.shape) {
                Some(Shape::Function { symbol, .. }) => {
                    compiles("aliases", name, expands_to(symbol.as_ref().unwrap_or(target)))
                }
                _ => compiles("types", name, same(name, target)),
            }
        }
        Shape::Alias(_) if applies(Rule::LayoutOnly, name) => {}
        Shape::Alias(target) => compiles(
            if target.contains("Function<") { "callbacks" } else { "types" },
            name,
            same(name, target),
        ),
        Shape::Opaque => compiles("types", name, format!("static_assert(__is_class({name}));")),
        Shape::Record(fields) => {
            for (field, ty) in fields.iter().filter(|_| !applies(Rule::AtLeast, name)) {
                compiles(
                    "fields",
                    &format!("{name}.{field}"),
                    same(&format!("decltype({name}::{field})"), ty),
                );
            }
            // Too few initialisers are an error, so no field can hide in the padding.
            let initialisers = vec!["{}"; fields.len()].join(", ");
            compiles(
                "types",
                name,
                format!(
                    "template <class T> void all_of_{name}() {{ if constexpr (__is_aggregate(T)) (void)T{{{initialisers}}}; }} template void all_of_{name}<{name}>();"
                ),
            );
        }
        Shape::Table(functions) => {
            for (function, ty) in functions
                .iter()
                .filter(|(function, _)| headers.is_newest || declared.functions.contains(function))
            {
                compiles(
                    "extension functions",
                    function,
                    same(&format!("decltype(&{function})"), ty),
                );
            }
        }
        Shape::Enum { repr, .. } => {
            compiles("types", name, same(&format!("__underlying_type({name})"), repr));
            // A switch that misses a value is an error, so no enumerator can be missing.
            let mut seen = BTreeSet::new();
            let distinct = numbers.iter().filter(|number| number.enumerator.is_some());
            let cases = distinct.filter(|number| seen.insert(bindings.numbers[&number.rust]));
            let mut cases: String = cases.map(|number| format!("case {}: ", number.cpp)).collect();
            if name == "cudaDeviceAttr" {
                cases += "case cudaDevAttrMax: ";
            }
            compiles(
                "complete enums",
                name,
                format!("void all_of({name} value) {{ switch (value) {{ {cases}; }} }}"),
            );
        }
        // The cast to the constant's Rust type must not change its value.
        Shape::Constant { ty } if ty != "cudaStream_t" => {
            compiles("constant types", name, format!("static_assert(holds<{ty}>({name}));"))
        }
        Shape::Constant { ty } => {
            compiles("constant types", name, same(&format!("decltype({name})"), ty))
        }
        Shape::Text(text) => {
            compiles("constants", name, format!("static_assert(same_text({name}, \"{text}\"));"))
        }
    }
    checks.extend(numbers.into_iter().map(|Number { kind, name, rust, cpp, .. }| {
        let may_exceed = kind != "alignments" && applies(Rule::AtLeast, &name);
        Check { kind, name, test: Test::Equals { cpp, rust: bindings.numbers[&rust], may_exceed } }
    }));
    checks
}

/// Older OpenCL headers lack some aliases that `checks` mention. Defining those as Rust has them
/// lets the items that use them be checked all the same.
pub fn define_newer_aliases(
    checks: &[Check],
    bindings: &Bindings,
    declared: &Declared,
) -> Vec<Check> {
    let lines = checks.iter().map(|check| match &check.test {
        Test::Compiles(cpp) | Test::Equals { cpp, .. } => cpp,
    });
    let mentioned: BTreeSet<&str> = lines.flat_map(|line| line.split(is_separator)).collect();
    let definition = |Item { name, shape, .. }: &Item| match shape {
        Shape::Alias(ty) if mentioned.contains(&**name) && !declared.words.contains(name) => {
            let test = Test::Compiles(format!("using {name} = {ty};"));
            Some(Check { kind: "types", name: name.clone(), test })
        }
        _ => None,
    };
    bindings.items.iter().filter_map(definition).collect()
}
