//! The last release, and the breaks of its API that the changelog announces.

use std::path::PathBuf;
use std::process::Command;

use testkit::process::{Run, root, work_dir};

const COMMIT: &str = "b99a8a9";

/// Returns a directory with the release's files. They keep the commit's time, so Cargo builds them
/// only once.
pub fn checkout() -> PathBuf {
    let dir = work_dir(&format!("released/{COMMIT}")).unwrap();
    let archive = dir.with_extension("tar");
    let mut git = Command::new("git");
    git.current_dir(root()).args(["archive", COMMIT, "--output"]).arg(&archive);
    git.run().expect("this needs the project's history: run `git fetch --unshallow`");
    Command::new("tar").arg("-xf").arg(archive).current_dir(&dir).run().unwrap();
    dir
}

/// Returns the paths in the first column of the newest version's table "Breaks in the API".
pub fn announced_breaks(changelog: &str) -> Vec<&str> {
    let newest = changelog.split("\n## ").nth(1).unwrap();
    let section = newest.split("\n### ").find(|it| it.starts_with("Breaks in the API"));
    let cells = section.unwrap_or_default().lines().filter_map(|row| row.split('|').nth(1));
    cells.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect()
}

/// Whether a line of the listing is about the item at `path`, whose module may be `*`.
pub fn is_about(line: &str, path: &str) -> bool {
    let start = line.split_once('(').map_or("", |(_, rest)| rest);
    let item = start.split([' ', ',', ')']).next().unwrap().trim_end_matches(':');
    item == path || item.split_once("::").is_some_and(|(_, name)| path == format!("*::{name}"))
}

#[test]
fn only_the_newest_versions_own_table_announces_a_break() {
    let table = |item: &str| {
        format!("### Breaks in the API\n\n| Item | Step |\n|---|---|\n| {item} | `m::step` |\n")
    };
    let changelog = format!(
        "# Log\n\n## 2\n\n{}\n### Other\n| `m::c` |\n\n## 1\n\n{}",
        table("`*::a`, `m::b`"),
        table("`m::old`")
    );
    assert_eq!(announced_breaks(&changelog), ["*::a", "m::b"]);
    for (line, expected) in [
        ("callable!(m::a: fn call())", true),
        ("function!(m::ab: fn(m::a))", false),
        ("layout!(m::b, size 1)", true),
        ("layout!(n::b, size 1)", false),
    ] {
        assert_eq!(["*::a", "m::b"].iter().any(|path| is_about(line, path)), expected, "{line}");
    }
}
