//! The kinds of fault that are injected.

use super::source::{Block, Source, words};

/// A block's new code, and the name that the check must then report.
pub type Change = Option<(String, String)>;

/// Tries to inject one kind of fault in a block. The `usize` is a random number that picks a
/// member.
type Mutate = fn(&Block, &Source, usize) -> Change;

/// Each kind of fault with its description. Kinds that apply to the fewest items come first.
pub const KINDS: [(&str, Mutate); 31] = [
    ("a wrong field in an initialiser", |it, _, _| {
        replace(it, "pub const", "magic: 0x", "magic: 1 ^ 0x")
    }),
    ("swapped arguments in an `*Init` body", |it, _, _| {
        replace(it, "pub unsafe", ", rows, cols,", ", cols, rows,")
    }),
    ("a wrong size in an `*Init` body", |it, _, _| {
        replace(it, "pub unsafe", "size_of::<", "8 + size_of::<")
    }),
    ("swapped arguments to an adapter", |it, _, _| {
        replace(it, "or_adapt", ", from, to,", ", to, from,")
    }),
    ("a field that an adapter does not copy", |it, _, pick| {
        let fields: &str = it.code.split_once("copy_fields!")?.1.split_once(':')?.1;
        let field: &str = choose(words(fields).take(20), pick)?;
        let code: String = it.code.replace(fields, &fields.replacen(&format!(" {field},"), "", 1));
        Some((code, "cudaGetDeviceProperties".into()))
    }),
    ("a route to another ABI", |it, _, _| {
        reroute(it, &format!("{0}_v2 {0}@13", it.name), &it.name)
    }),
    ("a route to the driver's oldest symbol", |it, source, _| {
        let name: &str = &it.name;
        // Skip aliases, which use the route of their target.
        let has_own_route = |other: &Block| {
            other.name == name && is_function(other) && other.file.ends_with("driver.rs")
        };
        reroute(it, &format!("{name}_v2 {name}"), name)
            .filter(|_| source.blocks.iter().any(has_own_route))
    }),
    ("a route that misses a fitting symbol", |it, _, _| {
        reroute(it, &format!("{}_v2", it.name), "")
    }),
    ("a view of the wrong type", |it, source, _| {
        let line: &str = it.code.lines().find(|line| line.starts_with("view!"))?;
        if words(line).skip(4).take(2).any(|method| source.is_written(method)) {
            return None;
        }
        let code: String =
            it.code.replacen(line, &format!("{}: u8);", line.rsplit_once(':')?.0), 1);
        Some((code, words(line).nth(1)?.into()))
    }),
    ("a union turned struct", |it, source, _| {
        replace_if_unused(it, source, "pub union", "#[derive(Debug)] pub struct")
    }),
    ("a wrong callback", |it, source, _| {
        replace_if_unused(it, source, "*mut c_void", "*const c_void")
            .filter(|_| it.code.starts_with("pub type"))
    }),
    ("a Rust enum that a library writes", |it, source, _| {
        let values: Vec<&str> =
            members(it, " = ").map(|line| line.rsplit(' ').next().unwrap_or("")).collect();
        let is_plain = |value: &&str| {
            !value.contains(')') && values.iter().filter(|it| *it == value).count() == 1
        };
        let is_used_plainly =
            source.blocks.iter().all(|other| !other.code.contains(&format!("!({}", it.name)));
        replace_if_unused(it, source, "library_enum!", "caller_enum!")
            .filter(|_| is_used_plainly && values.iter().all(is_plain))
    }),
    ("a struct turned opaque", |it, source, _| {
        let index: usize = it.index;
        let is_held =
            |user: &usize| *user != index && source.blocks[*user].code.contains("record!");
        let has_views =
            source.blocks.iter().any(|other| other.code.contains(&format!("!({}", it.name)));
        replace_if_unused(it, source, "pub struct", "")
            .filter(|_| it.code.starts_with("record!") && !has_views)?;
        let code: String = format!("opaque! {{ pub struct {}; }}", it.name);
        (!source.dependents_of(index)?.iter().any(is_held)).then(|| (code, it.name.clone()))
    }),
    ("a wrong alignment", |it, source, _| {
        replace_if_unused(it, source, "#[repr(C)]", "#[repr(C, align(128))]")
    }),
    ("a lost `repr`", |it, source, _| replace_if_unused(it, source, "#[repr(C)]", "")),
    ("a field of the wrong type", |it, source, _| {
        replace_if_unused(it, source, ": c_int,\n", ": c_uint,\n")
    }),
    ("swapped fields", |it, source, pick| {
        let fields: Vec<&str> =
            members(it, ": ").filter(|_| it.code.contains("pub struct")).collect();
        let pair: &[&str] = choose(fields.windows(2), pick)?;
        replace_if_unused(it, source, &pair.join("\n"), &[pair[1], pair[0]].join("\n"))
    }),
    ("a dropped field", |it, source, pick| {
        // Skip a struct with its own default value, which would still name the field.
        let is_plain = it.code.starts_with("record!") && !it.code.contains("default()");
        let fields = members(it, ": ").skip(1).filter(|_| is_plain);
        replace_if_unused(it, source, choose(fields, pick)?, "")
    }),
    ("a wrong type alias", |it, source, _| {
        replace_if_unused(it, source, " = cl_uint;", " = cl_int;")
    }),
    ("a function dropped from a table", |it, source, pick| {
        let line: &str =
            choose(members(it, ": ").skip(1).filter(|_| it.code.starts_with("extension!")), pick)?;
        member(it, source, line, "")
    }),
    ("a dropped enumerator", |it, source, pick| {
        member(it, source, choose(enumerators(it).skip(1), pick)?, "")
    }),
    ("a wrong enumerator", |it, source, pick| {
        let line: &str = choose(enumerators(it), pick)?;
        member(it, source, line, &format!("{} = 7654321,", words(line).next()?))
    }),
    ("a dropped function or constant", |it, source, _| {
        let is_plain: bool = it.code.starts_with("pub const") || is_function(it);
        // Skip OpenCL, where exceptions allow many names to be unbound.
        let is_alone = !it.file.ends_with("opencl.rs") && source.is_unique(&it.name);
        (is_plain && is_alone).then(|| (String::new(), it.name.clone()))
    }),
    ("an item that C does not have", |it, _, _| {
        let name: String = format!("{}_INVENTED", it.name);
        it.code
            .starts_with("pub const")
            .then(|| (format!("{}\npub const {name}: u32 = 1;", it.code), name))
    }),
    ("a constant of the wrong value", |it, source, _| {
        constant(it, source, |ty, _| format!("{ty} = 77"))
    }),
    ("a constant of the wrong type", |it, source, _| {
        let other = |ty: &str| if ty == "c_uint" { "c_int" } else { "i128" };
        constant(it, source, |ty, value| format!("{} = {value} as _", other(ty)))
    }),
    ("`extern \"C\"` for `extern \"system\"`", |it, source, _| {
        replace_if_unused(it, source, "\"system\" fn", "\"C\" fn")
    }),
    ("swapped names of parameters", |it, source, pick| {
        let list: &str = it.code.split_once('(')?.1.split_once(')').filter(|_| is_function(it))?.0;
        let parameters: Vec<&str> = list.split(", ").collect();
        let ty = |parameter: &str| parameter.split_once(": ").map(|it| it.1.to_owned());
        let pair: &[&str] =
            choose(parameters.windows(2).filter(|it| ty(it[0]) == ty(it[1])), pick)?;
        replace_if_unused(it, source, &pair.join(", "), &[pair[1], pair[0]].join(", "))
    }),
    ("a wrong parameter, under another doc comment", |it, source, _| {
        // Skip a function that passes the parameter to an adapter, which would no longer compile.
        let is_plain: bool = is_function(it) && !it.code.contains("adapters::");
        let (code, name) =
            replace_if_unused(it, source, ": usize", ": u32").filter(|_| is_plain)?;
        Some((code.replacen('{', "{\n/// Unlike any other.", 1), name))
    }),
    ("a lost `const`", |it, source, _| {
        replace_if_unused(it, source, "*const", "*mut").filter(|_| is_function(it))
    }),
    ("an alias of the legacy symbol", |it, source, _| {
        let alias =
            it.code.split_once("pub use self::").filter(|_| it.file.ends_with("cublas.rs"))?;
        let target: &str = alias.1.split(' ').next()?;
        let function =
            source.blocks.iter().find(|other| other.name == target && is_function(other))?;
        Some((function.code.replacen(target, &it.name, 1), it.name.clone()))
    }),
];

pub fn is_function(block: &Block) -> bool {
    ["function!", "routed_function!"].iter().any(|start| block.code.starts_with(start))
}

fn replace(block: &Block, mark: &str, old: &str, new: &str) -> Change {
    let applies: bool = block.code.contains(mark) && block.code.contains(old);
    applies.then(|| (block.code.replacen(old, new, 1), block.name.clone()))
}

/// Replaces a route's symbols with `new`, if they are exactly `old`.
fn reroute(block: &Block, old: &str, new: &str) -> Change {
    let name: &str = &block.name;
    (block.code == format!("{name}: {old}")).then(|| (format!("{name}: {new}"), name.into()))
}

/// Replaces `old` with `new`, but only in a public item that the crate's non-generated code does
/// not use, so that the crate still builds.
fn replace_if_unused(block: &Block, source: &Source, old: &str, new: &str) -> Change {
    let is_public: bool = !block.code.starts_with(' ') && !block.code.contains("pub(crate)");
    let change: Change = replace(block, "", old, new).filter(|_| is_public);
    let is_written = |index: &usize| source.is_written(&source.blocks[*index].name);
    change
        .filter(|_| source.dependents_of(block.index).is_some_and(|it| !it.iter().any(is_written)))
}

fn member(block: &Block, source: &Source, line: &str, new: &str) -> Change {
    let name: &str = words(line).next().filter(|name| source.is_unique(name))?;
    let is_alone: bool = words(&block.code).filter(|word| *word == name).count() == 1;
    is_alone.then(|| (block.code.replacen(line, new, 1), name.into()))
}

fn constant(block: &Block, source: &Source, change: impl Fn(&str, &str) -> String) -> Change {
    let rest: &str =
        block.code.strip_prefix("pub const")?.split_once(": ")?.1.trim_end().strip_suffix(';')?;
    let (ty, value) = rest.split_once(" = ")?;
    let is_small: bool =
        value.len() < 8 && words(value).eq([value]) && !value.starts_with(char::is_alphabetic);
    replace_if_unused(block, source, rest, &change(ty, value))
        .filter(|_| is_small && value != "77" && source.is_unique(&block.name))
}

fn members<'a>(block: &'a Block, separator: &'a str) -> impl Iterator<Item = &'a str> {
    block.code.lines().filter(move |line| line.starts_with("        ") && line.contains(separator))
}

fn enumerators(block: &Block) -> impl Iterator<Item = &str> {
    members(block, " = ").filter(|_| block.code.contains("pub enum"))
}

fn choose<T>(all: impl Iterator<Item = T>, pick: usize) -> Option<T> {
    let mut all: Vec<T> = all.collect();
    (!all.is_empty()).then(|| all.swap_remove(pick % all.len()))
}
