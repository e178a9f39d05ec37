use super::parse;
use headers::known::{self, Known};
use headers::newer::Additions;

const KNOWN: &str = "struct cudaS { int a; }; cudaError cudaKnown(int), cudaGone();
    enum cudaE { A, E_END }; enum curandMethod { M }; struct curandOpaque_t { int data[4]; };";

fn additions(release: &str, source: &str) -> Additions {
    let known = parse("12.0.0", KNOWN).0;
    let (installed, unsupported) = parse(release, source);
    let mut additions = Additions::default();
    additions.take(
        &Known::read(&known::index(&known, &known, &Default::default())).unwrap(),
        installed,
        &unsupported,
    );
    additions
}

#[test]
fn known_and_older_headers_give_only_their_version() {
    for (release, source, version) in
        [("12.0.0", KNOWN, 12000), ("11.8.0", "cudaError cudaOld(), cudaKnown(float);", 11080)]
    {
        let additions = additions(release, source);
        assert!(additions.modules.is_empty() && additions.skipped.is_empty());
        assert!(
            additions
                .macros()
                .contains(&format!("(CUDART_VERSION, $known:expr) => {{ {version} }}"))
        );
    }
}

#[test]
fn newer_headers_add_items_and_members_and_change_nothing() {
    let additions = additions(
        "13.9.0",
        "struct cudaS { long a; }; cudaError cudaKnown(float), cudaNew(int), cudaUsesChanged(cudaS *);
         enum cudaE { A, B, E_END }; enum curandMethod { M, N }; struct curandOpaque_t { int data[6]; };",
    );
    assert_eq!(Vec::from_iter(additions.modules.keys()), [&"cudart"]);
    assert_eq!(additions.modules["cudart"].matches(" fn ").count(), 1);
    assert!(additions.modules["cudart"].contains("fn cudaNew("));
    for arm in
        [" B = 1, ", "(E_END, $known:expr) => { 2 }", "(curandOpaque_t, $known:expr) => { 6 }"]
    {
        assert!(additions.macros().contains(arm), "{}", additions.macros());
    }
    let expected = [
        "curandMethod::N would grow an exhaustive enum",
        "cudaKnown has changed, and keeps its checked-in declaration",
        "cudaS has changed, and keeps its checked-in declaration",
        "cudaUsesChanged needs cudaS, which cannot be expressed in Rust",
    ];
    assert_eq!(additions.skipped, expected);
}

#[test]
fn a_damaged_index_is_refused() {
    for text in ["", "cudaF 1 cudart\n", "12000\ncudaF\n", "12000\ncudaF x cudart\n"] {
        assert!(Known::read(text).is_none(), "{text:?}");
    }
}
