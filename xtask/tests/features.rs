//! `cargo xtask features`: every combination builds without a warning.

use xtask::process::cargo;
use xtask::releases::Release;
use xtask::setup::{conda, wheels};

/// The features that imply one another are on one axis, which leaves out only repeats.
const AXES: [&[&str]; 5] = [
    &["", "cudart", "curand", "cublas", "curand,cublas"],
    &["", "opencl"],
    &["", "std", "dynamic-loading"],
    &["", "static"],
    &["", "bindgen"],
];

#[test]
fn every_combination_builds() {
    let combinations = AXES.iter().fold(vec![String::new()], |heads, axis| {
        heads.iter().flat_map(|head| axis.iter().map(move |it| format!("{head} {it}"))).collect()
    });
    assert_eq!(combinations.len(), 120);
    let (shared, archives) =
        (wheels::toolkit(Release::newest()).unwrap().root(), conda::static_toolkit().unwrap());
    for features in combinations {
        let mut check = cargo("rustc --lib --profile check --no-default-features --features");
        check.args([&features, "--", "-Dwarnings"]).env("CARGO_INCREMENTAL", "0");
        check.env("CUDA_PATH", if features.contains("static") { &archives } else { &shared });
        let output = check.output().unwrap();
        let messages = String::from_utf8_lossy(&output.stderr);
        // rustc's warnings about the build script are not errors, so they are sought here.
        assert!(output.status.success() && !messages.contains("--> "), "{features}:\n{messages}");
    }
}
