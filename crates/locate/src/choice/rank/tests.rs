use std::array::from_fn;
use std::path::Path;

use super::*;
use crate::catalog::{CUBLAS, CUDART, CURAND, NVJITLINK, NVRTC};
use crate::files::{Install, Release};
use crate::locations::{Step, steps::STEPS};

/// Returns five search locations, each with its index as its position.
fn locations() -> [Location; 5] {
    let (step, trust, origin) = (Step::Defaults, Trust::Automatic, Origin::DefaultDirectory);
    let install = || Install { root: "".into(), dirs: Vec::new() };
    from_fn(|position| Location {
        step,
        trust,
        origin,
        position,
        path: "".into(),
        install: install(),
    })
}

fn candidate(library: &'static Entry, major: u32, location: usize, trust: Trust) -> Candidate {
    let release = Release { cuda_major: Some(major), ..Release::default() };
    Candidate { location, trust, ..Candidate::new(library, Path::new(""), "", release) }
}

#[test]
fn the_manual_has_the_steps_in_this_order() {
    let manual = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/linking.md");
    let manual = std::fs::read_to_string(manual).unwrap();
    for (index, (step, _)) in STEPS.iter().enumerate() {
        let word = match step {
            Step::Loaded => "in the process",
            Step::LibDir => "_LIB_DIR",
            Step::Python => "Python",
            Step::NamedInstall => "CUDA_PATH",
            Step::ActiveEnvironment => "VIRTUAL_ENV",
            Step::LoaderPath => "LD_LIBRARY_PATH",
            Step::Build => "`auto`",
            Step::Defaults => "/usr/local/cuda",
        };
        let row = manual.lines().find(|it| it.starts_with(&format!("| {} |", index + 1)));
        assert!(*step as usize == index + 1 && row.unwrap().contains(word), "{word}");
    }
}

#[test]
fn each_rule_outweighs_all_later_ones_and_is_given_as_the_reason() {
    let setbacks: [fn(&mut Candidate); 7] = [
        |it| it.presence = Presence::OnDisk,
        |it| it.too_old_for = vec!["nvrtc".into()],
        |it| it.release.cuda_major = Some(13),
        |it| (it.trust, it.defect) = (Trust::Automatic, Some(Defect::MissingLibraries(1))),
        |it| it.location = 1,
        |it| it.defect = Some(Defect::TooOld),
        |it| it.release.version = None,
    ];
    let rules = [
        Rule::Presence,
        Rule::NewEnough,
        Rule::CudaMajor,
        Rule::Defect,
        Rule::SearchOrder,
        Rule::Defect,
        Rule::Newest,
    ];
    let (mut flawless, locations) = (candidate(&NVJITLINK, 12, 0, Trust::Named), locations());
    (flawless.presence, flawless.release.version) = (Presence::Loaded, Some([12, 9, 0]));
    for (index, setback) in setbacks.iter().enumerate() {
        let mut all = [
            flawless.clone(),
            flawless.clone(),
            Candidate::new(&NVRTC, Path::new("nvrtc"), "", Release::default()),
        ];
        setback(&mut all[0]);
        setbacks[index + 1..].iter().for_each(|later| later(&mut all[1]));
        let ranking = Ranking::new(&all, &locations, Hardware::default(), Some(12));
        assert!(std::ptr::eq(ranking.best(&NVJITLINK).unwrap(), &all[1]), "{index}");
        assert_eq!(ranking.deciding_rule(&all[1], &all[0]), rules[index]);
    }
}

#[test]
fn random_candidates_leave_no_library_out_and_mix_majors_only_where_they_must() {
    for seed in 0..3000 {
        let (mut random, mut all, locations) =
            (fastrand::Rng::with_seed(seed), Vec::new(), locations());
        let driver = random.bool().then(|| [random.u32(11..14), 0, 0]);
        let hardware = Hardware { driver, compute_capability: Some([random.u32(6..10), 0]) };
        for location in 0..5 {
            let trust = random.choice([Trust::Named, Trust::IfItRuns, Trust::Automatic]).unwrap();
            let major = random.u32(11..14);
            let libraries = [&CUBLAS, &CURAND, &CUDART].into_iter().filter(|_| random.bool());
            all.extend(libraries.map(|library| candidate(library, major, location, trust)));
        }
        let ranking = Ranking::new(&all, &locations, hardware, None);
        for library in [&CUBLAS, &CURAND, &CUDART] {
            let (best, own) =
                (ranking.best(library), || all.iter().filter(|it| it.library == library));
            assert_eq!(best.is_some(), own().count() > 0, "seed {seed}");
            let fits = |it: &Candidate| it.release.cuda_major == ranking.major;
            assert_eq!(best.is_some_and(fits), own().any(fits), "seed {seed}");
        }
    }
}
