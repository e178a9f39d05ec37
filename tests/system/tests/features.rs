//! `cargo xtask features [axes]`: combinations of features build without a warning.
//!
//! Each library is an axis, as are the way to load, `static` and `bindgen`. The optional libraries
//! that depend on the runtime share one axis. The combinations that are built cover every choice on
//! any three axes, or on as many as the argument says.

use std::collections::BTreeSet;
use std::fs;

use locate::catalog::LIBRARIES;
use locate::files::{Os, names};
use testkit::process::{cargo, work_dir};
use testkit::project::{all_libraries, archive};
use testkit::releases::Release;
use testkit::setup::{conda, wheels};

type Combination = Vec<String>;

/// Returns the combination's projection onto each set of `count` axes, with `None` on the others.
fn views(combination: &Combination, count: u32) -> Vec<Vec<Option<&str>>> {
    let sets = (0u32..1 << combination.len()).filter(|set| set.count_ones() == count);
    let view = |set: u32| {
        let choices = combination.iter().enumerate();
        choices.map(|(axis, choice)| (set >> axis & 1 == 1).then_some(&**choice)).collect()
    };
    sets.map(view).collect()
}

/// Returns all combinations, except duplicates that omit `cudart` while enabling a feature that
/// implies it.
fn all_combinations() -> Vec<Combination> {
    let manifest = include_str!("../../../Cargo.toml");
    let implies_cudart = |it: &str| manifest.contains(&format!("\n{it} = [\"cu"));
    let libraries = all_libraries();
    let is_default =
        |it: &str| manifest.lines().any(|line| line.starts_with("default") && line.contains(it));
    // The extras differ from each other only in their own modules, and each is also built alone.
    let (extras, own): (Vec<&str>, Vec<&str>) =
        libraries.split(',').partition(|it| implies_cudart(it) && !is_default(it));
    let extras = extras.join(" ");
    let mut axes: Vec<Vec<&str>> =
        own.into_iter().chain([&*extras]).map(|it| vec!["", it]).collect();
    axes.extend([vec!["", "std", "dynamic-loading"], vec!["", "static"], vec!["", "bindgen"]]);
    let mut all = axes.iter().fold(vec![Vec::new()], |heads: Vec<Combination>, axis| {
        let with = |head: &Combination, choice: &str| [head, &[choice.into()][..]].concat();
        heads.iter().flat_map(|head| axis.iter().map(|choice| with(head, choice))).collect()
    });
    let needs_cudart = |it: &String| it.split(' ').any(implies_cudart);
    all.retain(|it| it.contains(&"cudart".into()) || !it.iter().any(needs_cudart));
    all
}

/// Picks a covering set greedily: repeatedly takes the combination with the most uncovered views.
fn covering_combinations(count: u32) -> Vec<Combination> {
    let all = all_combinations();
    let all: Vec<_> = all.iter().map(|it| (views(it, count), it)).collect();
    let mut unseen: BTreeSet<_> = all.iter().flat_map(|(views, _)| views).collect();
    let mut chosen = Vec::new();
    while !unseen.is_empty() {
        let (views, best) = all
            .iter()
            .rev()
            .max_by_key(|(views, _)| views.iter().filter(|it| unseen.contains(it)).count())
            .unwrap();
        unseen.retain(|view| !views.contains(view));
        chosen.push((*best).clone());
    }
    chosen
}

#[test]
fn every_choice_on_any_few_axes_builds() {
    let (shared, archives) =
        (wheels::toolkit(Release::newest()).unwrap().root(), conda::static_toolkit().unwrap());
    let count = std::env::var("FEATURE_AXES").map_or(3, |text| text.parse().expect("a number"));
    let mut combinations: Vec<String> =
        covering_combinations(count).iter().map(|it| it.join(" ")).collect();
    // Build each library alone too, since another library could hide a missing feature dependency.
    for library in all_libraries().split(',') {
        combinations.extend(["", "std"].map(|rest| format!("{library} {rest}")));
    }
    assert!(combinations.len() > 20, "{count} axes give no combination");
    println!("{} combinations", combinations.len());
    // conda-forge has no static archives of the add-ons. Empty ones suffice, as nothing is linked.
    let mocks = work_dir("archives/lib").unwrap();
    for library in LIBRARIES.iter().filter(|it| it.add_on().is_some()) {
        fs::write(mocks.join(names::archive_of(library, Os::Elf)), archive(&[])).unwrap();
    }
    let mut failures = String::new();
    for features in combinations {
        let mut check = cargo("rustc --lib --profile check --no-default-features --features");
        check.args([&features, "--", "-Dwarnings"]).env("CARGO_INCREMENTAL", "0");
        check.env("CUDA_PATH", if features.contains("static") { &archives } else { &shared });
        check.env("CONDA_PREFIX", mocks.parent().unwrap()).envs(wheels::add_ons().unwrap());
        let output = check.output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        // `-Dwarnings` does not apply to the build script, so search the output for its warnings.
        if !output.status.success() || messages.contains("--> ") {
            failures += &format!("== {features}:\n{messages}");
        }
    }
    assert!(failures.is_empty(), "{failures}");
}
