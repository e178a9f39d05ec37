//! The doc lines of each generated item.
//!
//! Users compile every line, so an item has at most two paragraphs, of one line each.

use anyhow::Result;

use super::blas::{Routine, pointee_types};
use super::fields;
use super::links::nvidia::Manuals;
use super::links::{Link, opencl};
use super::other_values::other_values;
use super::ranges::ranges;
use super::summaries::{of_enumerator, summary};
use super::table::plain_name;
use super::values::value_type;
use super::warnings::{TRAPS, deprecation};
use crate::unite::union::{InRelease, Item, Reach, Union};
use headers::model::{Api, Family, Origin, Shape};
use headers::opencl::revision_constant;

pub struct Reference<'a> {
    union: &'a Union,
    manuals: Manuals,
}

impl<'a> Reference<'a> {
    pub fn of(union: &'a Union) -> Result<Reference<'a>> {
        let manuals = match union.bound.family {
            Family::OpenCl => Manuals::default(),
            family => Manuals::read(family)?,
        };
        Ok(Reference { union, manuals })
    }

    /// Returns the doc lines of the item `name`, or of its enumerator or field `member`.
    pub fn lines(&self, name: &str, member: Option<&str>) -> Vec<String> {
        // An inline `*Init` function is available in the same releases as the symbol it calls.
        let item = self.union.item(name).or(self.union.item(&format!("{name}_internal")));
        let item: Item = item.expect("only bound items are documented");
        if let (Shape::Record(_), Some(field)) = (item.shape, member) {
            return fields::lines(self.union, name, field);
        }
        let own_name: &str = member.unwrap_or(name);
        let trap: Option<String> = TRAPS.text(plain_name(own_name)).map(String::from);
        let facts: [Option<String>; 4] = [
            deprecation(own_name, self.deprecated_since(&item).as_deref()),
            Some(self.releases(name, &item, member)),
            other_values(self.union, name, &item, member),
            member.is_none().then(|| format!("[Reference]({})", self.link(name).url())),
        ];
        let paragraphs: [String; 2] = match (item.shape, summary(name)) {
            (Shape::Function(_), Some(summary)) => {
                [summary, joined([pointees(name, item.shape), trap].into_iter().chain(facts))]
            }
            _ => [
                joined(
                    [value_type(own_name).or_else(|| member.and_then(of_enumerator))]
                        .into_iter()
                        .chain(facts),
                ),
                joined([trap]),
            ],
        };
        paragraphs.join("\n\n").trim_end().lines().map(String::from).collect()
    }

    /// Returns a line that counts the items that link to their own section of the manual.
    pub fn count_links(&self) -> String {
        let api @ Api { family, items, .. } = &self.union.bound;
        let items =
            items.iter().filter(|(name, it)| api.defines(name) && !matches!(it, Shape::Rename(_)));
        let (own, near): (Vec<Link>, Vec<Link>) =
            items.map(|(name, _)| self.link(name)).partition(|link| matches!(link, Link::Own(_)));
        let (family, own, near) = (family.title(), own.len(), near.len());
        format!("{family}: {own} items link to their own section, and {near} to the closest")
    }

    fn releases(&self, name: &str, item: &Item, member: Option<&str>) -> String {
        match self.union.bound.origins.get(name) {
            Some(Origin::Core(major, minor)) => format!("OpenCL {major}.{minor} and later."),
            Some(Origin::Extension(extension)) => {
                let revision: String = self.provisional_revision(extension).unwrap_or_default();
                format!("Extension `{extension}`{revision}.")
            }
            None => {
                let is_adapted = |release: &InRelease| release.reach == Some(&Reach::Adapter);
                let adapted: Vec<bool> = item.releases.iter().map(is_adapted).collect();
                let all: String = ranges(&self.union.parsed_releases, &item.availability(member));
                let title = self.union.bound.family.title();
                match &*ranges(&self.union.parsed_releases, &adapted) {
                    "" => format!("{title} {all}."),
                    adapted => format!("{title} {all}; on {adapted} through an adapter."),
                }
            }
        }
    }

    /// Returns a note for an extension whose revision is provisional, that is, below 1.0. Revision
    /// 0.0.0 means that the extension is not versioned.
    fn provisional_revision(&self, extension: &str) -> Option<String> {
        let version: i128 = self.union.bound.number(&revision_constant(extension))?;
        let (major, minor, patch) = (version >> 22, version >> 12, version & 0xFFF);
        (major == 0 && version != 0).then(|| format!(", provisional revision 0.{minor}.{patch}"))
    }

    /// Returns the release since which the headers deprecate the item. Returns `None` for OpenCL,
    /// whose releases are header dates that say nothing about OpenCL versions.
    fn deprecated_since(&self, item: &Item) -> Option<String> {
        // A later release may undo a deprecation.
        let is_unmarked = |release: &InRelease| release.shape.is_some() && !release.is_deprecated;
        let start = item.releases.iter().rposition(is_unmarked).map_or(0, |index| index + 1);
        let first =
            start + item.releases[start..].iter().position(|release| release.is_deprecated)?;
        let since: Vec<bool> = (0..item.releases.len()).map(|index| index >= first).collect();
        let ending: &str = if first == 0 { " or before" } else { "" };
        let release: String =
            ranges(&self.union.parsed_releases, &since).replace(" and later", ending);
        let family = self.union.bound.family;
        (family != Family::OpenCl).then(|| format!("{} {release}", family.title()))
    }

    fn link(&self, name: &str) -> Link {
        let is_struct: bool = matches!(self.union.bound.shape(name), Some(Shape::Record(_)));
        match self.union.bound.origins.get(name) {
            Some(Origin::Core(..)) => opencl::link(name, None, is_struct),
            Some(Origin::Extension(extension)) => opencl::link(name, Some(extension), is_struct),
            None => self.manuals.link(self.union.bound.owner(name).0, name),
        }
    }
}

fn pointees(name: &str, shape: &Shape) -> Option<String> {
    let Shape::Function(signature) = shape else { return None };
    Routine::parse(name)?.is_ex.then(|| pointee_types(&signature.parameters))
}

fn joined(sentences: impl IntoIterator<Item = Option<String>>) -> String {
    sentences.into_iter().flatten().collect::<Vec<String>>().join(" ")
}
