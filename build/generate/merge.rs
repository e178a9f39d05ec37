//! The union of releases.

use super::api::{Api, Enumerator, Family, Kind, identifiers};
use super::enums::{self, Form};
use super::{cuda, opencl};

impl Api {
    /// Adds what only `other` has, and gives the disagreements. In each, `self` stays as it is.
    ///
    /// Three rules settle the differences that NVIDIA makes on purpose:
    /// - Version macros stay as they are.
    /// - A `*_END` sentinel takes its largest value.
    /// - A cuBLASLt `*Opaque_t` takes its largest size, which every release accepts.
    pub fn unite(&mut self, other: Api) -> Vec<String> {
        let mut conflicts = Vec::new();
        for (name, theirs) in other.items {
            let Some(ours) = self.items.get_mut(&name) else {
                self.items.insert(name, theirs);
                continue;
            };
            match (&mut ours.kind, theirs.kind) {
                _ if cuda::is_version_macro(&name) => {}
                (Kind::Enum(ours), Kind::Enum(theirs)) => {
                    conflicts.extend(unite_enumerators(&name, ours, theirs));
                }
                (Kind::Record(ours), Kind::Record(theirs)) if name.ends_with("Opaque_t") => {
                    if theirs.size > ours.size {
                        *ours = theirs;
                    }
                }
                (Kind::Extension(ours), Kind::Extension(theirs)) => {
                    ours.extend(theirs);
                    ours.sort();
                    ours.dedup();
                }
                (ours, theirs) if agree(ours, &theirs) => {}
                (ours, theirs) => {
                    conflicts.push(format!("{name} is both {} and {}", show(ours), show(&theirs)));
                }
            }
        }
        conflicts
    }

    /// Brings checked-in bindings up to the installed headers, and says what it had to pass over.
    /// Older headers give their version macros and nothing else.
    pub fn update_from(&mut self, installed: Api, unsupported: Vec<String>) -> Vec<String> {
        let is_older = match self.family {
            Family::Cuda => cuda::release(&installed) < cuda::release(self),
            Family::OpenCl => opencl::extension_count(&installed) < opencl::extension_count(self),
        };
        for (name, item) in &mut self.items {
            if let Some(kind) = installed.kind(name).filter(|_| cuda::is_version_macro(name)) {
                item.kind = kind.clone();
            }
        }
        if is_older {
            return Vec::new();
        }
        let known = self.items.len();
        let mut passed_over = self.unite(installed);
        passed_over.extend(unsupported.iter().map(|name| format!("{name} has no Rust form")));
        if self.items.len() > known {
            passed_over.extend(self.remove_unsound_items());
        }
        passed_over
    }
}

fn unite_enumerators(
    name: &str,
    ours: &mut Vec<Enumerator>,
    theirs: Vec<Enumerator>,
) -> Vec<String> {
    if ours
        .iter()
        .map(|each| (&each.name, each.value))
        .eq(theirs.iter().map(|each| (&each.name, each.value)))
    {
        return Vec::new();
    }
    let repr = enums::repr(ours);
    let mut conflicts = Vec::new();
    for new in theirs {
        let label = format!("{name}::{}", new.name);
        match ours.iter_mut().find(|each| each.name == new.name) {
            Some(old) if enums::is_sentinel(&old.name) => old.value = old.value.max(new.value),
            Some(old) if old.value == new.value => {}
            Some(old) => conflicts.push(format!("{label} is both {} and {}", old.value, new.value)),
            None if Form::of(name) == Form::Exhaustive => {
                conflicts.push(format!("{label} would grow an exhaustive enum"));
            }
            None => {
                ours.push(new);
                if enums::repr(ours) != repr {
                    ours.pop();
                    conflicts.push(format!("{label} would change the enum's integer type"));
                }
            }
        }
    }
    enums::sort(ours);
    conflicts
}

/// Whether two declarations are the same but for the names of parameters.
fn agree(ours: &Kind, theirs: &Kind) -> bool {
    match (ours, theirs) {
        _ if ours == theirs => true,
        (Kind::Function(_), Kind::Function(_)) | (Kind::Alias(_), Kind::Alias(_)) => {
            show(ours) == show(theirs)
        }
        _ => false,
    }
}

fn show(kind: &Kind) -> String {
    let without_names = |ty: &str| {
        let mut ty = ty.to_owned();
        for name in identifiers(&ty.clone()) {
            ty = ty.replace(&format!("({name}: "), "(").replace(&format!(" {name}: "), " ");
        }
        ty
    };
    match kind {
        Kind::Constant { ty, value } => format!("`{ty} = {value}`"),
        Kind::Alias(target) => format!("`{}`", without_names(target)),
        Kind::Function(function) => {
            let parameters = function.parameters.iter().map(|each| without_names(&each.ty));
            let result = function.result.as_deref().unwrap_or("()");
            format!("`fn({}) -> {result}`", parameters.collect::<Vec<_>>().join(", "))
        }
        other => format!("{other:?}"),
    }
}
