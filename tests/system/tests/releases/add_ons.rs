//! Tests on real releases of the add-ons, which are versioned separately from the toolkit.

use std::process::Command;

use locate::catalog::Family;
use testkit::probe::on_bare_machine;
use testkit::process::{Run, build_program, cargo};
use testkit::project::all_libraries;
use testkit::releases::{Pin, Release};
use testkit::setup::wheels;

#[test]
fn one_binary_runs_on_the_oldest_and_the_newest_release_of_each() {
    let mut build = cargo("build --test libraries --no-default-features --features");
    let tests = build_program(build.arg(all_libraries() + ",dynamic-loading")).unwrap();
    let add_ons = Family::all().filter(|it| matches!(it, Family::AddOn(_)));
    for pin in add_ons.flat_map(Pin::tested) {
        let mut run = Command::new(&tests);
        on_bare_machine(&mut run).env("VIRTUAL_ENV", wheels::whole(pin).unwrap().prefix);
        // An add-on may need the toolkit that it was built for.
        let is_its = |it: &Release| matches!(pin, Pin::AddOn(own) if own.cuda == format!("cu{}", it.number().0));
        let toolkit = Release::last_of_each_major().into_iter().find(is_its).unwrap();
        run.env("CUDA_PATH", wheels::toolkit(toolkit).unwrap().root());
        let module = format!("{}::", pin.family().base().feature);
        let printed = run.args(["--nocapture", &module]).read().unwrap();
        assert!(printed.contains(&format!("using {}\n", pin.title())), "{printed}");
    }
}
