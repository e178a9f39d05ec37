//! The doc lines of each generated item.

use anyhow::Result;

use crate::generate::model::Origin;
use crate::regenerate::union::{Item, Union};

pub struct Reference<'a> {
    union: &'a Union,
}

impl<'a> Reference<'a> {
    pub fn of(union: &'a Union) -> Result<Reference<'a>> {
        Ok(Reference { union })
    }

    /// `member` is one of the enum `name`'s enumerators.
    pub fn lines(&self, name: &str, member: Option<&str>) -> Vec<String> {
        vec![match self.union.bound.origins.get(name) {
            Some(Origin::Core(major, minor)) => format!("OpenCL {major}.{minor} and later."),
            Some(Origin::Extension(extension)) => format!("Extension `{extension}`."),
            None => {
                // An inline `*Init` function has the releases of the symbol that it calls.
                let item = self.union.item(name).or(self.union.item(&format!("{name}_internal")));
                let item: Item = item.expect("only bound items are documented");
                format!("CUDA {}.", self.ranges(&item.availability(member)))
            }
        }]
    }

    /// Such as "13.0.2 and later", or "11.8 to 12.9". `has` has an entry for each edition.
    fn ranges(&self, has: &[bool]) -> String {
        let indices: Vec<usize> = (0..has.len()).collect();
        let runs = indices.chunk_by(|a, b| has[*a] == has[*b]).filter(|run| has[run[0]]);
        let ranges = runs.map(|run| {
            let (first, last) = (run[0], run[run.len() - 1]);
            let (from, to) =
                (self.label(first, first.checked_sub(1)), self.label(last, Some(last + 1)));
            match () {
                _ if last + 1 == has.len() => format!("{from} and later"),
                _ if from == to => from.to_owned(),
                _ => format!("{from} to {to}"),
            }
        });
        ranges.collect::<Vec<String>>().join(", ")
    }

    /// An edition's name, with its patch number only if that tells it from `neighbour`.
    fn label(&self, index: usize, neighbour: Option<usize>) -> &str {
        let minor = |index: usize| Some(self.union.editions.get(index)?.name.rsplit_once('.')?.0);
        match minor(index) {
            Some(own) if neighbour.and_then(minor) != Some(own) => own,
            _ => &self.union.editions[index].name,
        }
    }
}
