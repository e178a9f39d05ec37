//! `cargo xtask compatibility`: a program written against the released API still compiles, with
//! the same types and values, but for the breaks that the changelog lists.

mod dependent;
mod diagnostics;
mod guard;
mod injected;
mod listing;
mod record;
mod released;
mod spelling;

use std::sync::LazyLock;

use dependent::Dependent;
use listing::Listing;
use testkit::process::root;

static PROMISED: LazyLock<Listing> = LazyLock::new(|| Listing::of(&released::checkout()));

const CHANGELOG: &str = include_str!("../../../../CHANGELOG.md");

/// Returns the breaking changes in this build: the failing lines that the changelog does not
/// announce, and the broken items that it does announce.
fn breaks(dependent: &Dependent) -> (Vec<String>, Vec<&'static str>) {
    let (mut broken, mut announced) =
        (guard::broken_items(&PROMISED, dependent), released::announced_breaks(CHANGELOG));
    announced.retain(|path| broken.iter().any(|line| released::is_about(line, path)));
    broken.retain(|line| !announced.iter().any(|path| released::is_about(line, path)));
    (broken, announced)
}

const ALL: &str = "curand cublas cudnn cufft driver nccl nvjitlink nvrtc opencl std";

/// The features and link mode of each build: every mode, then each library alone, which covers
/// `no_std` too. `bindgen` only adds items, and the ABI check covers its build.
const BUILDS: [(&str, &str); 14] = [
    (ALL, "auto"),
    (ALL, "shared"),
    (ALL, "runtime"),
    // These are the libraries whose archives the tests install.
    ("curand cublas driver nvrtc opencl std", "static"),
    ("cudnn", "shared"),
    ("cufft", "shared"),
    ("nccl", "shared"),
    ("nvjitlink", "shared"),
    ("cublas", "shared"),
    ("curand", "static"),
    ("cudart dynamic-loading", "runtime"),
    ("driver", "auto"),
    ("nvrtc", "shared"),
    ("opencl", "shared"),
];

#[test]
fn the_released_features_are_kept() {
    assert_eq!(guard::broken_features(&PROMISED, root()), [""; 0]);
}

#[test]
fn the_released_items_are_kept_in_every_link_mode() {
    for (features, link_mode) in BUILDS {
        let (broken, announced) = breaks(&Dependent { crate_dir: root(), features, link_mode });
        if features == ALL {
            assert_eq!(announced, released::announced_breaks(CHANGELOG), "one is no break");
        }
        assert!(
            broken.is_empty(),
            "with {features:?} in `{link_mode}` mode:\n{}",
            broken.join("\n")
        );
        println!("{features}, {link_mode}: kept");
    }
}
