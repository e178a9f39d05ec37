//! Documents which releases have each of a struct's newer fields.

use headers::model::{Api, Family, Field, Shape};

use super::ranges::ranges;
use crate::unite::differences::{DECISIONS, members};
use crate::unite::fit::is_reserved;
use crate::unite::union::Union;

/// Returns a sentence for the field, and for each other member of its anonymous union, if some
/// release's struct lacks that member.
pub fn lines(union: &Union, record: &str, field: &str) -> Vec<String> {
    let line = |member: &str| -> Option<String> {
        let has = |api: &Api| {
            // CUDA 11.8 declares the later form of one struct as `_v2`, and calls use that form.
            let all = [record, &format!("{record}_v2")].map(|name| fields_of(api, name));
            let is_there: bool = all.into_iter().flatten().flat_map(members).any(|it| it == member);
            api.shape(record).map(|_| is_there)
        };
        let known: Vec<Option<bool>> =
            union.parsed_releases.iter().map(|it| has(&it.api)).collect();
        let since: Vec<bool> = known.iter().map(|it| *it == Some(true)).collect();
        let rest = DECISIONS.text(&format!("{record}.{member}")).map(|text| format!(" {text}"));
        let rest: String = rest.unwrap_or_default();
        let start: String =
            if member == field { "Read".to_owned() } else { format!("`{member}` is read") };
        (known.contains(&Some(false)) && !is_reserved(member)).then(|| {
            format!(
                "{start} or written by {} {}.{rest}",
                union.bound.family.title(),
                ranges(&union.parsed_releases, &since)
            )
        })
    };
    let own = fields_of(&union.bound, record).iter().filter(|it| it.name == field);
    let own = own.filter(|_| union.bound.family != Family::OpenCl);
    own.flat_map(members).filter_map(line).collect()
}

fn fields_of<'a>(api: &'a Api, record: &str) -> &'a [Field] {
    match api.shape(record) {
        Some(Shape::Record(record)) => &record.fields,
        _ => &[],
    }
}
