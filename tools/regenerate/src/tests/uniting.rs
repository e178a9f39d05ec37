use super::{Family, ParsedRelease, show, unite, unite_with, with_headers};
use crate::reference::table::Table;
use crate::unite::adapters::{Adapter, Call};
use crate::unite::differences::ensure_decided;
use crate::unite::parsed_releases::drop_never_exported;
use crate::unite::union::{Reach, Union};

/// Returns what a call of `name` reaches in each release: a symbol, `adapter`, or `-` for nothing.
fn reaches<'a>(union: &'a Union, name: &str) -> Vec<&'a str> {
    let word = |reach: &'a Option<Reach>| match reach {
        Some(Reach::Symbol(symbol)) => symbol.as_str(),
        Some(Reach::Adapter) => "adapter",
        None => "-",
    };
    union.routes[name].reaches.iter().map(word).collect()
}

#[test]
fn an_item_knows_its_shape_and_deprecation_in_each_release() {
    let union = unite_with(
        &[],
        &[
            ("13.0.0", "cudaError cudaGone(); enum cudaE { A };"),
            ("13.0.2", "#define X_DEPRECATED\nX_DEPRECATED cudaError cudaGone(); cudaError cudaNew(); enum cudaE { A, B };"),
            ("13.1.0", "cudaError cudaNew(); enum cudaE { A, B };"),
        ],
    )
    .unwrap();
    let gone = union.item("cudaGone").unwrap().releases;
    let facts: Vec<_> = gone.iter().map(|it| (it.shape.is_some(), it.is_deprecated)).collect();
    assert_eq!(facts, [(true, false), (true, true), (false, false)]);
    assert_eq!(union.item("cudaNew").unwrap().availability(None), [false, true, true]);
    assert_eq!(union.item("cudaE").unwrap().availability(Some("B")), [false, true, true]);
}

#[test]
fn releases_that_disagree_stop_the_generator() {
    for (name, old, new) in [
        ("CURAND_N", "#define CURAND_N 1", "#define CURAND_N 2"),
        ("cudaFlag", "#define cudaFlag 1", "#define cudaFlag 2"),
        ("curandE::A", "enum curandE { A = 1 };", "enum curandE { A = 2 };"),
        ("curandS", "struct curandS { int a; };", "struct curandS { int a, b; };"),
        ("curandMethod::B", "enum curandMethod { A, B };", "enum curandMethod { A };"),
    ] {
        let error = unite(old, new).err().unwrap();
        assert!(error.contains("releases disagree") && error.contains(name), "{error}");
    }
}

#[test]
fn a_parameter_may_gain_const_and_another_abi_asks_for_routes() {
    let union =
        unite("curandStatus curandF(int *);", "curandStatus curandF(const int *);").unwrap();
    assert_eq!(reaches(&union, "curandF"), ["curandF", "curandF"]);
    let error = unite("curandStatus curandF(int);", "curandStatus curandF(long);").err().unwrap();
    assert!(
        error.contains("curandF has another ABI") && error.contains("`is_routed: true`"),
        "{error}"
    );
}

#[test]
fn a_function_that_no_downloaded_library_exports_is_left_out_of_every_release() {
    let read = |release: &str, exports: Option<&[&str]>| {
        let real = exports.map(|all| ("curand", all.iter().map(|it| it.to_string()).collect()));
        with_headers(release, "curandStatus curandNever(), curandLate();", |headers| {
            ParsedRelease::read(release, Family::Cuda, headers, Vec::from_iter(real)).unwrap()
        })
    };
    let mut parsed_releases = vec![
        read("12.0.0", Some(&[])),
        read("12.1.0", None),
        read("13.0.0", Some(&["curandLate"])),
    ];
    drop_never_exported(&mut parsed_releases, &[true, false, true]);
    let union = crate::unite::unite(parsed_releases, &[]).unwrap();
    assert_eq!(union.bound.shape("curandNever"), None);
    assert_eq!(reaches(&union, "curandLate"), ["-", "curandLate", "curandLate"]);
}

#[test]
fn sentinels_and_opaque_structs_take_the_largest() {
    let union = unite(
        "enum curandE { A, B, E_END }; struct curandOpaque_t { int data[8]; };",
        "enum curandE { A, E_END }; struct curandOpaque_t { int data[4]; };",
    )
    .unwrap();
    let members = headers::known::members(&union.bound.items["curandE"]);
    assert_eq!(members, [("A", 0), ("B", 1), ("E_END", 2)]);
    assert!(show(&union.bound, "curandOpaque_t").ends_with("[c_int; 8]"));
}

#[test]
fn a_name_reaches_the_symbol_with_its_abi_or_nothing() {
    let union = unite(
        "cudaError cudaF(int), cudaF_v2(int, float), cudaG(int), cudaH(int *);",
        "cudaError cudaF(int, float), cudaG(long long), cudaH(const int *);",
    )
    .unwrap();
    assert_eq!(reaches(&union, "cudaF"), ["cudaF_v2", "cudaF"]);
    assert_eq!(reaches(&union, "cudaF_v2"), ["cudaF_v2", "cudaF"]);
    assert_eq!(reaches(&union, "cudaG"), ["-", "cudaG"]);
    assert_eq!(reaches(&union, "cudaH"), ["cudaH", "cudaH"]);
}

#[test]
fn a_struct_fits_if_the_old_members_keep_their_places() {
    for (name, old, new, fits) in [
        ("cudaS", "int a, reserved[2];", "int a, b, reserved;", true),
        ("cudaS", "int a;", "union { int a; short b; };", true),
        ("cudaS", "int a, b;", "int b, a;", false),
        ("cudaS", "int a, b;", "int a;", false),
        ("cudaS", "int a;", "float a;", false),
        ("cudaFuncAttributes", "int a;", "int a, b;", true),
    ] {
        let header = |members| {
            format!(
                "struct {name} {{ {members} }}; cudaError cudaF({name} *), cudaByValue({name});"
            )
        };
        let union = unite(&header(old), &header(new)).unwrap();
        assert_eq!(reaches(&union, "cudaF")[0] != "-", fits, "{old} to {new}");
        assert_eq!(reaches(&union, "cudaByValue")[0] != "-", fits && name == "cudaS");
    }
}

#[test]
fn what_a_route_cannot_express_stops_the_generator() {
    let header = |members| format!("struct cudaS {{ {members} }}; cudaError cudaF(cudaS *);");
    assert!(unite(&header("int a;"), &header("int a, b;")).err().unwrap().contains("cudaS grew"));
    let within = [("13.0.0", "cudaError cudaF(int);"), ("13.1.0", "cudaError cudaF(float);")];
    assert!(unite_with(&[], &within).err().unwrap().contains("changes its ABI within CUDA 13"));
}

#[test]
fn a_drivers_versioned_name_is_its_own_symbol_and_is_never_dropped() {
    let union =
        unite("#define cuF cuF_v2\nCUresult cuF(int);", "#define cuF cuF_v3\nCUresult cuF(int);")
            .unwrap();
    assert_eq!(reaches(&union, "cuF"), ["cuF_v2", "cuF_v3"]);
    assert_eq!(reaches(&union, "cuF_v2"), ["cuF_v2", "cuF_v2"]);
    assert_eq!(reaches(&union, "cuF_v3"), ["-", "cuF_v3"]);
}

#[test]
fn an_adapter_gets_the_old_declaration_with_its_own_struct() {
    let header = |members| format!("struct cudaS {{ {members} }}; cudaError cudaF(cudaS *);");
    let adapter = Adapter { serves: &["cudaF"], calls: &[Call::Legacy("cudaF", 12)], code: None };
    let releases = [("12.0.0", &*header("int gone, kept;")), ("13.0.0", &*header("int kept;"))];
    let union = unite_with(&[adapter], &releases).unwrap();
    assert_eq!(reaches(&union, "cudaF"), ["adapter", "cudaF"]);
    assert_eq!(reaches(&union, "cudaF_of_12"), ["cudaF", "-"]);
    assert_eq!(union.legacy["cudaF_of_12"].to_string(), "fn(*mut cudaS_of_12) -> cudaError");
}

#[test]
fn a_new_field_or_argument_stops_the_generator_until_it_is_decided() {
    let union = unite_with(
        &[],
        &[
            (
                "12.0.0",
                "struct cudaS { int a, reserved; }; cudaError cudaF(cudaS *); cudaError cudaG();",
            ),
            (
                "13.0.0",
                "struct cudaS { int a, b; }; cudaError cudaF(cudaS *); cudaError cudaG(int);",
            ),
        ],
    )
    .unwrap();
    let error = |text| ensure_decided(&union, Table(text)).unwrap_err().to_string();
    assert!(error("").contains("cudaS.b is new, and may be written by [\"cudaF\"]"));
    assert!(error("").contains("cudaG has another form in 12.0.0, and no adapter"));
    assert!(
        error("[Asked for]\ncudaS.b: x").contains("nothing carries out \"Asked for\" for cudaS.b")
    );
    assert!(
        error("[Cannot be done]\ncudaS.a: x").contains("cudaS.a has a decision, but needs none")
    );
    ensure_decided(&union, Table("[Cannot be done]\ncudaS.b, cudaG: x")).unwrap();
}

#[test]
fn a_name_reaches_the_exports_that_have_a_release_in_theirs_newest_first() {
    let source = |release| format!("cudaError __cudaLink_{release}(int);");
    let releases = [("12.9.0", &*source("12_9")), ("12.10.0", &*source("12_10"))];
    let union = unite_with(&[], &releases).unwrap();
    let symbols = union.routes["cudaLink"].candidates.iter().map(|it| &*it.symbol);
    assert_eq!(Vec::from_iter(symbols), ["__cudaLink_12_10", "__cudaLink_12_9"]);
    assert!(union.bound.items.keys().all(|name| !name.starts_with("__cuda")));
}
