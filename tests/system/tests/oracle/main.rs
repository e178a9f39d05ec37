//! `cargo xtask oracle`: in randomly generated test sysroots with the real libraries, this crate
//! loads a working library wherever a C program does.

mod machine;
mod stock;

use std::collections::BTreeMap;
use std::env;

use machine::{CHECKS, Machine};
use stock::{C, MODES, Stock};
use testkit::comparison::{self, Answers};
use testkit::process::in_parallel;

const QUICK: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Alike,
    /// An expected miss. Either the library's own `*_LIB_DIR` is wrong, which is an error by
    /// design, or C's cuDNN cannot run and this crate chose an incomplete one that might. The files
    /// of the JIT package do not reveal their CUDA version.
    ExpectedMiss,
    Missed,
    /// The driver can run C's release, but not the release that this crate found automatically.
    TooNew,
}

fn answers(machine: &Machine, program: &str) -> Answers {
    let (printed, failure) = machine.run(program);
    assert_eq!(failure, None, "{program}\n{}", machine.describe());
    comparison::read(&printed).0
}

/// Returns one verdict for each library that the C program could use.
fn judge(machine: &Machine, in_c: &Answers, ours: &Answers) -> Vec<Verdict> {
    let runs = |major: u32| machine.driver.is_none_or(|driver| major <= driver / 1000);
    let verdicts = CHECKS.iter().filter_map(|(check, library)| {
        let major_in_c = *in_c.get(*check)?;
        Some(match ours.get(*check) {
            None if machine.has_wrong_variable(check, library) => Verdict::ExpectedMiss,
            None if !runs(major_in_c) && ours.contains_key(library.stem) => Verdict::ExpectedMiss,
            None => Verdict::Missed,
            Some(major) if runs(*major) || !runs(major_in_c) || machine.names_an_install() => {
                Verdict::Alike
            }
            Some(_) => Verdict::TooNew,
        })
    });
    verdicts.collect()
}

#[test]
fn c_gets_no_library_that_this_crate_misses() {
    let count = env::var("ORACLE_MACHINES").map_or(QUICK, |count| count.parse().expect("a number"));
    let stock = &Stock::new();
    let mut unlisted = Machine::that_only_the_dynamic_loader_knows(stock);
    let judge_mode =
        |machine: &Machine, mode| judge(machine, &answers(machine, C), &answers(machine, mode));
    assert_eq!(judge_mode(&unlisted, "runtime"), [Verdict::Alike]);
    // Negative control: this hides the library from the search but not from C.
    unlisted.variables.insert("GPU_COMPUTE_SYS_SYSROOT", "/nonexistent".into());
    assert_eq!(judge_mode(&unlisted, "runtime"), [Verdict::Missed]);

    let verdicts = in_parallel(&Vec::from_iter(0..count), |&seed| {
        let machine = Machine::new(stock, seed);
        let (in_c, ours) = (answers(&machine, C), MODES.map(|mode| answers(&machine, mode)));
        let verdicts = ours.each_ref().map(|ours| judge(&machine, &in_c, ours)).concat();
        if verdicts.iter().any(|it| *it > Verdict::ExpectedMiss) {
            println!("Machine {seed}: {verdicts:?}\n{}\n{in_c:?}\n{ours:?}\n", machine.describe());
        }
        Ok(verdicts)
    });
    let mut counts = BTreeMap::<Verdict, u64>::new();
    for verdict in verdicts.unwrap().concat() {
        *counts.entry(verdict).or_default() += 1;
    }
    println!("{count} machines: {counts:?}");
    assert!(counts[&Verdict::Alike] > count, "the machines have too little that works");
    assert!(counts.keys().all(|it| *it <= Verdict::ExpectedMiss));
}
