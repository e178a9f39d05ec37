use super::*;
use crate::catalog::{CUBLAS, CUBLAS_LT, CUDART, CURAND, OPENCL};

static ALL: [&Entry; 4] = [&CUBLAS, &CUBLAS_LT, &CURAND, &CUDART];
const NO_DRIVER: Hardware = Hardware { driver: None, compute_capability: None };

/// A place: how it came to be one, its CUDA major or 0, and its libraries.
type Place<'a> = (Source, u32, &'a [&'static Entry]);

use Source::{Built, ChosenEarlier, Guessed, Linked, Loaded, Named};

fn gpu(driver: u32, capability: [u32; 2]) -> Hardware {
    Hardware { driver: Some([driver, 0, 0]), compute_capability: Some(capability) }
}

fn candidates(places: &[Place]) -> Vec<Candidate> {
    let mut all = Vec::new();
    for (index, &(source, major, libraries)) in places.iter().enumerate() {
        let release = Release { cuda_major: (major != 0).then_some(major), ..Release::default() };
        let step = if let Named(variable) = source { variable } else { index };
        for library in libraries {
            let candidate = Candidate::new(library, PathBuf::new(), String::new(), release);
            all.push(Candidate { source, place: Some(index), step, ..candidate });
        }
    }
    all
}

/// For each of `ALL`, the index of the chosen place or a dash.
fn choices(candidates: &[Candidate], hardware: Hardware, settled_major: Option<u32>) -> String {
    let ranking = Ranking { candidates, wanted: &ALL, hardware, settled_major };
    let place = |library: &&Entry| ranking.best(library, &|_| true)?.place;
    ALL.iter().map(|library| place(library).map_or("-".into(), |it| it.to_string())).collect()
}

fn chosen(places: &[Place], hardware: Hardware) -> String {
    choices(&candidates(places), hardware, None)
}

#[test]
fn a_guess_that_cannot_run_comes_after_all_that_can() {
    let both = [(Guessed, 13, &ALL[..]), (Guessed, 12, &ALL)];
    assert_eq!(chosen(&both, NO_DRIVER), "0000");
    assert_eq!(chosen(&both, gpu(13, [7, 5])), "0000");
    assert_eq!(chosen(&both, gpu(12, [9, 0])), "1111");
    assert_eq!(chosen(&both, gpu(13, [6, 1])), "1111");
    assert_eq!(chosen(&both, gpu(11, [9, 0])), "0000");
    assert_eq!(chosen(&[both[0], (Guessed, 12, &[&CUDART])], gpu(12, [9, 0])), "0001");
    assert_eq!(chosen(&[(Named(0), 13, &ALL), both[1]], gpu(12, [9, 0])), "0000");
}

#[test]
fn a_complete_guess_goes_before_a_partial_one_but_not_before_what_the_user_named() {
    let (stray, whole) = (&[&CUDART][..], &ALL[..]);
    assert_eq!(chosen(&[(Guessed, 13, stray), (Guessed, 12, whole)], NO_DRIVER), "1111");
    assert_eq!(chosen(&[(Named(0), 13, stray), (Guessed, 12, whole)], NO_DRIVER), "1110");
    assert_eq!(chosen(&[(Named(0), 13, stray), (Named(1), 12, whole)], NO_DRIVER), "1110");
}

#[test]
fn a_guess_keeps_its_turn_before_a_later_named_place_only_if_it_has_no_fault() {
    let named = (Named(1), 12, &ALL[..]);
    assert_eq!(chosen(&[(Guessed, 13, &ALL), named], NO_DRIVER), "0000");
    assert_eq!(chosen(&[(Guessed, 13, &ALL), named], gpu(12, [9, 0])), "1111");
    assert_eq!(chosen(&[(Guessed, 13, &ALL[1..]), named], NO_DRIVER), "1111");
}

#[test]
fn another_major_comes_after_all_of_the_same() {
    let places = [(Named(0), 12, &ALL[..2]), (Named(1), 13, &ALL), (Guessed, 12, &[&CURAND])];
    assert_eq!(chosen(&places, NO_DRIVER), "0021");
    assert_eq!(choices(&candidates(&places), NO_DRIVER, Some(13)), "1111");
}

#[test]
fn one_variable_that_leads_to_two_majors_gives_the_fuller_that_runs() {
    let path =
        [(Named(0), 11, &[&CUDART][..]), (Named(0), 12, &ALL[..2]), (Named(0), 12, &ALL[2..])];
    assert_eq!(chosen(&path, NO_DRIVER), "1122");
    assert_eq!(chosen(&path, gpu(11, [8, 0])), "1120");
}

#[test]
fn cublas_lt_follows_cublas() {
    let stray = (Named(0), 13, &[&CUBLAS_LT][..]);
    assert_eq!(chosen(&[stray, (Guessed, 12, &ALL)], NO_DRIVER), "1111");
    assert_eq!(chosen(&[stray, (Guessed, 13, &[&CUBLAS])], NO_DRIVER), "10--");
    assert_eq!(chosen(&[stray], NO_DRIVER), "-0--");
    assert_eq!(chosen(&[(Named(0), 13, &ALL[1..]), (Guessed, 12, &ALL)], NO_DRIVER), "1100");
}

#[test]
fn a_linked_copy_goes_before_a_loaded_one_and_that_before_the_builds() {
    let places = [(Linked, 12, &[&CUDART][..]), (Loaded(0), 13, &ALL[2..]), (Built, 11, &ALL)];
    assert_eq!(chosen(&places, NO_DRIVER), "2210");
}

#[test]
fn an_earlier_choice_of_another_major_does_not_draw_the_others_after_it() {
    let places =
        [(ChosenEarlier, 13, &[&CURAND][..]), (Guessed, 13, &ALL), (Guessed, 12, &ALL[..2])];
    assert_eq!(chosen(&places, gpu(12, [9, 0])), "2201");
}

#[test]
fn cuda_11_7_comes_last_unless_it_is_named_or_nothing_else_can_run() {
    for (source, hardware, expected) in [
        (Guessed, NO_DRIVER, "1111"),
        (Named(0), NO_DRIVER, "0000"),
        (Guessed, gpu(11, [8, 0]), "0000"),
    ] {
        let mut all = candidates(&[(source, 11, &ALL), (Guessed, 13, &ALL)]);
        all[..4].iter_mut().for_each(|it| it.release.is_unchecked = true);
        assert_eq!(choices(&all, hardware, None), expected);
    }
}

#[test]
fn an_opencl_loader_that_sees_a_platform_goes_first_and_a_toolkits_own_last() {
    let choose = |loaders: [(bool, bool); 2]| {
        let mut all = candidates(&[(Guessed, 0, &[&OPENCL]), (Guessed, 0, &[&OPENCL])]);
        for (loader, flags) in all.iter_mut().zip(loaders) {
            (loader.sees_no_platform, loader.is_last_resort) = flags;
        }
        let ranking = Ranking {
            candidates: &all,
            wanted: &[&OPENCL],
            hardware: NO_DRIVER,
            settled_major: None,
        };
        ranking.best(&OPENCL, &|_| true).unwrap().place.unwrap()
    };
    assert_eq!(choose([(false, false), (false, false)]), 0);
    assert_eq!(choose([(true, false), (false, true)]), 1);
    assert_eq!(choose([(false, true), (false, false)]), 1);
    assert_eq!(choose([(true, true), (true, false)]), 1);
}

#[test]
fn random_candidates_leave_no_library_out_and_mix_majors_only_where_they_must() {
    for seed in 0..3000 {
        let mut random = fastrand::Rng::with_seed(seed);
        let hardware =
            if random.bool() { gpu(random.u32(11..14), [random.u32(6..10), 0]) } else { NO_DRIVER };
        let lists: Vec<Vec<&Entry>> =
            (0..5).map(|_| ALL.into_iter().filter(|_| random.bool()).collect()).collect();
        let place = |(index, list)| {
            let source = if random.u8(..4) == 0 { Named(index) } else { Guessed };
            (source, random.u32(11..14), list)
        };
        let all =
            candidates(&lists.iter().map(Vec::as_slice).enumerate().map(place).collect::<Vec<_>>());
        let ranking = Ranking { candidates: &all, wanted: &ALL, hardware, settled_major: None };
        for library in [&CUBLAS, &CURAND, &CUDART] {
            let (best, own) = (ranking.best(library, &|_| true), || {
                all.iter().filter(|it| it.library == library)
            });
            assert_eq!(best.is_some(), own().count() > 0, "seed {seed}");
            let fits = |it: &Candidate| it.release.cuda_major == ranking.major();
            assert_eq!(best.is_some_and(fits), own().any(fits), "seed {seed}");
        }
    }
}
