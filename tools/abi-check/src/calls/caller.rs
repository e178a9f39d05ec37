//! Generates, builds and runs the Rust program that calls every function.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::adapters::{self, Case};
use super::mock::Mock;
use super::trace::{self, Trace};
use crate::api::{Kind, Signature, Type, Value};
use crate::rust::{Bindings, Build, Item};
use testkit::process::{build_program, work_dir};

#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub item: &'a Item,
    pub(super) purpose: Purpose<'a>,
}

#[derive(Clone, Copy)]
pub(super) enum Purpose<'a> {
    /// A call with a different value in each parameter.
    Plain(&'a Signature),
    /// A call with values that select one path through an adapter.
    Adapter(&'a Signature, &'static Case),
    /// A call of a struct's accessor method, to learn the offset of the union member it returns.
    View(&'a str),
}

impl Call<'_> {
    pub fn is_of_function(&self) -> bool {
        matches!(self.purpose, Purpose::Plain(_))
    }
}

pub fn calls(bindings: &Bindings) -> Vec<Call<'_>> {
    let mut calls: Vec<Call> = Vec::new();
    for item in &bindings.items {
        let mut add = |purpose| calls.push(Call { item, purpose });
        match &item.kind {
            // Functions with Rust's calling convention replace C macros, and call no library.
            Kind::Function(signature) if signature.convention != "Rust" => {
                add(Purpose::Plain(signature));
                adapters::cases(&item.name).for_each(|case| add(Purpose::Adapter(signature, case)));
            }
            Kind::Type(ty, _) => {
                let definition = bindings.api.definition(ty).filter(|it| it.name == item.name);
                definition.iter().flat_map(|it| &it.views).for_each(|it| add(Purpose::View(&it.0)));
            }
            _ => {}
        }
    }
    calls
}

pub struct Caller<'a> {
    pub label: String,
    pub(super) bindings: &'a Bindings,
    pub(super) calls: Vec<Call<'a>>,
    program: PathBuf,
}

impl<'a> Caller<'a> {
    pub fn build(
        label: &str,
        build: &Build,
        bindings: &'a Bindings,
        calls: Vec<Call<'a>>,
    ) -> Result<Self> {
        let has_loader: bool =
            ["std", "dynamic-loading"].iter().any(|it| build.features.contains(it));
        let mut source = String::from(include_str!("caller.in"));
        for (number, call) in calls.iter().enumerate() {
            let (module, body) = (call.item.module(), body(bindings, call, has_loader));
            writeln!(
                source,
                "unsafe fn call{number}(is_second: bool) {{ {} }}",
                body.replace('$', module)
            )?;
        }
        let names: String = (0..calls.len()).map(|number| format!("call{number},")).collect();
        writeln!(source, "static CALLS: &[unsafe fn(bool)] = &[{names}];")?;
        let built: PathBuf =
            build_program(&mut build.cargo("abi-caller", ("src/main.rs", &source), "build")?)?;
        let program: PathBuf = work_dir("abi/callers")?.join(label);
        fs::copy(built, &program)?;
        Ok(Caller { label: label.into(), bindings, calls, program })
    }

    /// Makes each numbered call twice and returns the traces. A call that crashes has fewer than
    /// two.
    pub(super) fn run(
        &self,
        numbers: &[usize],
        mocks: &[&Mock],
    ) -> Result<HashMap<usize, Vec<Trace>>> {
        let (mut traces, mut pending) = (HashMap::<usize, Vec<Trace>>::new(), numbers);
        while !pending.is_empty() {
            let mut program = Command::new(&self.program);
            program.env_clear().args(pending.iter().map(usize::to_string));
            program.env("LD_LIBRARY_PATH", std::env::join_paths(mocks.iter().map(|it| &it.dir))?);
            program.envs(mocks.iter().flat_map(|it| it.variables.clone()));
            let output = program.output().context("cannot start the caller")?;
            let Some(last) = trace::read(&String::from_utf8_lossy(&output.stdout), &mut traces)
            else {
                bail!(
                    "{:?} makes no call: {}",
                    self.program,
                    String::from_utf8_lossy(&output.stderr)
                );
            };
            pending = &pending[pending.partition_point(|number| *number <= last)..];
        }
        Ok(traces)
    }
}

/// Returns the Rust code that makes `call`, with `$` in place of the module's name.
fn body(bindings: &Bindings, call: &Call, has_loader: bool) -> String {
    let Item { name, path, .. } = call.item;
    let (signature, case): (&Signature, Option<&Case>) = match call.purpose {
        Purpose::Plain(signature) => (signature, None),
        Purpose::Adapter(signature, case) => (signature, Some(case)),
        Purpose::View(method) => {
            return format!(
                "let mut it: {path} = std::mem::zeroed(); offset(it.{method}() as *const _, &it);"
            );
        }
    };
    let mut arguments: Vec<String> = arguments(bindings, signature);
    let Some(case) = case else {
        let arguments: String = arguments.join(", ");
        return match path.split_once('.') {
            Some((table, _)) => format!(
                "let function = {table}::load_unchecked(null_mut()).{name}; println!(\"ready\"); \
                 if let Some(function) = function {{ got(function({arguments})) }}"
            ),
            // Clear any last error that the crate itself recorded during an earlier call.
            None if name.ends_with("LastError") && arguments.is_empty() && has_loader => {
                format!("$::cudaGetLastError(); println!(\"ready\"); got({path}());")
            }
            None if has_loader => format!(
                "println!(\"ready {{}}\", $::load().unwrap().has({name:?})); got({path}({arguments}));"
            ),
            None => format!("got({path}({arguments}));"),
        };
    };
    for (parameter, value) in case.given {
        let is_meant = |name: &str| {
            parameter.strip_prefix('*').map_or(name == *parameter, |end| name.ends_with(end))
        };
        if let Some(position) = signature.parameters.iter().position(|it| is_meant(&it.0)) {
            arguments[position] = format!("given({value})");
        }
    }
    let output: String =
        case.filled().map_or(String::new(), |position| format!("left_in({position});"));
    format!(
        "use $::*; if is_second {{ std::env::set_var(\"MOCK_SUCCEEDS\", \"1\") }} \
         got({path}({})); std::env::remove_var(\"MOCK_SUCCEEDS\"); {output}",
        arguments.join(", ")
    )
}

fn arguments(bindings: &Bindings, signature: &Signature) -> Vec<String> {
    let mut used: Vec<&Value> = Vec::new();
    let argument = |(position, (_, ty)): (usize, &(String, Type))| match ty {
        Type::Pointer { to, .. } if !matches!(**to, Type::Function(_)) => {
            format!("buffer({position}) as _")
        }
        _ if bindings.api.is_closed_enum(ty) => {
            let variants = bindings.items.iter().chain(&bindings.unchecked).rev().filter_map(
                |item| match &item.kind {
                    Kind::Constant(owner, value) if owner == ty => Some((&item.path, value)),
                    _ => None,
                },
            );
            // Pick the variant that the other parameters have used least.
            let variant =
                variants.min_by_key(|(_, value)| used.iter().filter(|it| *it == value).count());
            used.extend(variant.map(|it| it.1));
            format!("given({})", variant.map_or("", |it| it.0))
        }
        _ => format!("value({position})"),
    };
    signature.parameters.iter().enumerate().map(argument).collect()
}
