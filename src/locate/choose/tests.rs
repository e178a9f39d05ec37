use std::cell::Cell;
use std::string::String;
use std::{format, vec};

use super::*;
use crate::catalog::{CUBLAS, CUBLAS_LT, CUDART, CURAND};

static ALL: [&Entry; 4] = [&CUBLAS, &CUBLAS_LT, &CURAND, &CUDART];

#[derive(Default)]
struct Fake {
    driver: Option<u32>,
    capability: Option<[u32; 2]>,
    driver_queries: Cell<u32>,
    gpu_queries: Cell<u32>,
}

impl Machine for Fake {
    fn driver(&self) -> Option<u32> {
        self.driver_queries.set(self.driver_queries.get() + 1);
        self.driver
    }

    fn compute_capability(&self) -> Option<[u32; 2]> {
        self.gpu_queries.set(self.gpu_queries.get() + 1);
        self.capability
    }

    fn sees_platforms(&self, loader: &Path) -> bool {
        self.driver_queries.set(self.driver_queries.get() + 1);
        loader.starts_with("sees")
    }
}

fn gpu(driver: u32, capability: [u32; 2]) -> Fake {
    Fake { driver: Some(driver), capability: Some(capability), ..Fake::default() }
}

fn guess(major: u32, libraries: &[&'static Entry]) -> Candidate {
    let files = libraries.iter().map(|library| (*library, PathBuf::new())).collect();
    Candidate { cuda_major: (major != 0).then_some(major), files, ..Candidate::default() }
}

fn named(word: &'static str, major: u32, libraries: &[&'static Entry]) -> Candidate {
    Candidate { word: Some(word), ..guess(major, libraries) }
}

/// For each of `ALL`, the index of the chosen candidate or a dash.
fn choices(candidates: &[Candidate], machine: &Fake, major: Option<u32>, is_final: bool) -> String {
    let question = Question { candidates, machine, is_final };
    let choice = |library: &&Entry| match question.choose(library, &ALL, major).chosen {
        Some(chosen) => {
            format!("{}", candidates.iter().position(|it| std::ptr::eq(it, chosen)).unwrap())
        }
        None => "-".into(),
    };
    ALL.iter().map(choice).collect()
}

fn chosen(candidates: &[Candidate], machine: &Fake) -> String {
    choices(candidates, machine, None, true)
}

#[test]
fn what_cannot_run_is_passed_over() {
    let both = [guess(13, &ALL), guess(12, &ALL)];
    assert_eq!(chosen(&both, &Fake::default()), "0000");
    assert_eq!(chosen(&both, &gpu(13000, [7, 5])), "0000");
    assert_eq!(chosen(&both, &gpu(12040, [9, 0])), "1111");
    assert_eq!(chosen(&both, &gpu(13000, [6, 1])), "1111");
    assert_eq!(chosen(&both, &gpu(11080, [9, 0])), "----");
}

#[test]
fn the_machine_is_asked_only_when_it_decides_something() {
    let machine = gpu(13000, [6, 1]);
    assert_eq!(chosen(&[named("A", 13, &ALL), guess(12, &ALL)], &machine), "0000");
    assert_eq!(machine.driver_queries.get(), 0);
    assert_eq!(chosen(&[guess(13, &ALL)], &machine), "0000");
    assert_eq!(chosen(&[guess(12, &ALL), guess(13, &ALL)], &machine), "0000");
    assert_eq!(machine.gpu_queries.get(), 0);
}

#[test]
fn a_complete_guess_goes_before_a_partial_one_but_not_before_the_users_word() {
    let machine = Fake::default();
    assert_eq!(chosen(&[guess(13, &[&CUDART]), guess(12, &ALL)], &machine), "1111");
    assert_eq!(chosen(&[named("A", 13, &[&CUDART]), guess(12, &ALL)], &machine), "---0");
    assert_eq!(chosen(&[named("A", 13, &[&CUDART]), named("B", 12, &ALL)], &machine), "---0");
    assert_eq!(
        chosen(&[named("A", 12, &ALL[..2]), guess(13, &ALL), guess(12, &ALL)], &machine),
        "0022"
    );
}

#[test]
fn one_variable_that_leads_to_two_majors_gives_the_fuller_that_runs() {
    let path = [named("A", 11, &[&CUDART]), named("A", 12, &ALL[..2]), named("A", 12, &ALL[2..])];
    assert_eq!(chosen(&path, &Fake::default()), "1122");
    assert_eq!(chosen(&path, &gpu(11080, [8, 0])), "---0");
}

#[test]
fn a_stray_cublas_lt_is_used_only_where_there_is_no_cublas() {
    let (stray, machine) = (named("A", 13, &[&CUBLAS_LT]), Fake::default());
    assert_eq!(chosen(&[stray.clone(), guess(12, &ALL)], &machine), "1111");
    assert_eq!(chosen(&[stray.clone(), guess(13, &[&CUBLAS])], &machine), "10--");
    assert_eq!(chosen(&[stray], &machine), "-0--");
}

#[test]
fn the_major_in_the_process_holds() {
    let both = [named("A", 13, &ALL), guess(12, &ALL[1..])];
    assert_eq!(choices(&both, &Fake::default(), Some(12), true), "-111");
}

#[test]
fn random_candidates_give_one_major_and_stopping_early_changes_nothing() {
    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let machine = match random.bool() {
            true => gpu(random.u32(11..14) * 1000, [random.u32(6..10), 0]),
            false => Fake::default(),
        };
        let mut candidates: Vec<Candidate> = vec![];
        for word in ["A", "B", "C", "D", "E"] {
            let libraries: Vec<&Entry> = ALL.into_iter().filter(|_| random.u8(..4) > 0).collect();
            let word = (random.u8(..5) == 0).then_some(word);
            candidates.push(Candidate { word, ..guess(random.u32(11..14), &libraries) });
        }
        let last = chosen(&candidates, &machine);
        let mut majors: Vec<_> = last
            .chars()
            .filter_map(|it| candidates[it.to_digit(10)? as usize].cuda_major)
            .collect();
        majors.dedup();
        assert!(majors.len() <= 1, "seed {seed}: {last}");
        for count in 0..candidates.len() {
            let early = choices(&candidates[..count], &machine, None, false);
            let agree = early.chars().zip(last.chars()).all(|(a, b)| a == '-' || a == b);
            assert!(agree, "seed {seed}: {early} after {count}, {last} at the end");
        }
    }
}

#[test]
fn an_opencl_loader_without_platforms_gives_way_unless_it_is_named() {
    let loader = |file: &'static str, is_named, is_last_resort| IcdLoader {
        file: Path::new(file),
        is_named,
        is_last_resort,
    };
    let machine = Fake::default();
    let choose = |loaders: &[IcdLoader]| choose_icd_loader(loaders, &machine);
    assert_eq!(choose(&[loader("blind", false, false)]), Some(0));
    assert_eq!(choose(&[loader("blind", true, false), loader("sees", false, false)]), Some(0));
    assert_eq!(machine.driver_queries.get(), 0);
    assert_eq!(choose(&[loader("blind", false, false), loader("sees", false, true)]), Some(1));
    assert_eq!(choose(&[loader("sees", true, true), loader("sees", false, false)]), Some(1));
    assert_eq!(choose(&[loader("blind", false, true), loader("blind", false, false)]), Some(1));
}
