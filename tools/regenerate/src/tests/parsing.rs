use super::{Family, Headers, ParsedRelease, parse, parsed, show, with_headers};

#[test]
fn a_function_has_typed_parameters() {
    let (api, _) = parse(
        "13.0.0",
        "cudaError cudaF(const float *const *in, int (*out)[3], void (*done)(size_t n));",
    );
    let expected = r#"fn(*const *const f32, *mut [c_int; 3], Option<unsafe extern "C" fn(usize)>) -> cudaError"#;
    assert_eq!(show(&api, "cudaF"), expected);
    let names: Vec<&str> =
        api.function("cudaF").unwrap().1.parameters.iter().map(|it| &*it.name).collect();
    assert_eq!(names, ["in_", "out", "done"]);
}

#[test]
fn nested_types_are_named_after_their_fields() {
    let (api, _) = parse(
        "13.0.0",
        "struct cudaS { union { struct { int x; } flat; double d; } res; union { int a[4]; float b; }; };",
    );
    assert_eq!(
        show(&api, "cudaS"),
        "a struct of 24 bytes, aligned to 8, res: cudaS_res, anonymous: cudaS_anonymous"
    );
    assert_eq!(
        show(&api, "cudaS_res"),
        "a union of 8 bytes, aligned to 8, flat: cudaS_res_flat, d: f64"
    );
    assert!(api.items.keys().all(|name| !name.contains("bindgen")));
}

#[test]
fn the_member_that_spans_an_anonymous_union_is_a_field() {
    let (api, _) = parse(
        "13.0.0",
        "struct cudaA { union { short narrow; int wide; }; };
         struct cudaB { union { int wide; struct { char c; short s; } padded; }; };",
    );
    assert!(show(&api, "cudaA").ends_with(", wide: c_int or narrow: c_short"));
    assert!(show(&api, "cudaB").ends_with(", anonymous: cudaB_anonymous"));
}

#[test]
fn a_struct_with_a_bit_field_is_reported_as_unsupported() {
    let (api, unsupported) = parse("13.0.0", "struct cudaS { unsigned a : 3; char after; };");
    assert!(api.shape("cudaS").is_none() && unsupported.contains(&"cudaS".into()));
}

#[test]
fn a_macro_is_a_value_or_a_second_name() {
    let (api, _) = parse(
        "13.0.0",
        "typedef struct CUstream_st *CUstream; enum cudaKind { cudaFirst = 4 };
         #define WRAP(name) name
         #define cuF WRAP(cuF_v2)
         CUresult cuF(int);
         #define CU_FLAG (1 << 4)
         #define CU_STREAM ((CUstream)0x2)
         #define cudaOtherKind cudaKind
         #define cudaOtherFirst cudaFirst
         #if 0
         #define cudaNever 1
         #endif",
    );
    assert_eq!(api.function("cuF").unwrap().0, "cuF_v2");
    assert_eq!(show(&api, "CU_FLAG"), "c_uint = Integer(16)");
    assert_eq!(show(&api, "CU_STREAM"), "CUstream = Integer(2)");
    assert_eq!(show(&api, "cudaOtherKind"), "cudaKind");
    assert_eq!(show(&api, "cudaOtherFirst"), r#"cudaKind = Enumerator("cudaFirst")"#);
    assert_eq!(api.shape("cudaNever"), None);
}

#[test]
fn a_macro_that_no_rule_names_has_its_type_in_c() {
    let (api, _) = parse(
        "13.0.0",
        "#define cudaUnset -1.0f
         #define cudaSmall 1e-5
         #define CURAND_FORWARD -1
         #define CURAND_MASK (1U << 3)
         #define CURAND_NONE NULL
         #define CURAND_SUFFIX \"a\"",
    );
    assert_eq!(show(&api, "cudaUnset"), "f32 = Float(-1.0)");
    assert_eq!(show(&api, "cudaSmall"), "f64 = Double(1e-5)");
    assert_eq!(show(&api, "CURAND_FORWARD"), "c_int = Integer(-1)");
    assert_eq!(show(&api, "CURAND_MASK"), "c_uint = Integer(8)");
    assert_eq!(show(&api, "CURAND_NONE"), "*mut c_void = Integer(0)");
    assert_eq!(show(&api, "CURAND_SUFFIX"), r#"&CStr = Text("\"a\"")"#);
}

#[test]
fn what_has_no_rust_form_is_named() {
    let (api, unsupported) = parse(
        "13.0.0",
        "cudaError cudaPrint(int, ...); extern int cudaVariable; int unrelated(int, ...);",
    );
    assert_eq!(unsupported, ["cudaPrint", "cudaVariable"]);
    assert_eq!(api.shape("cudaPrint"), None);
}

#[test]
fn deprecation_comes_from_the_declaration_and_not_from_a_comment() {
    let parsed = parsed(
        "13.0.0",
        "#define __CUDA_DEPRECATED __attribute__((deprecated))
         /* __CUDA_DEPRECATED */ cudaError cudaKept(); // __CUDA_DEPRECATED
         cudaError cudaAlsoKept();
         #define X_DEPRECATED(message)
         __CUDA_DEPRECATED cudaError cudaOld();
         X_DEPRECATED(\"use cudaKept\") cudaError cudaOlder();
         X_DEPRECATED(cudaKept)
         cudaError cudaReplaced(int a);
         [[deprecated(\"not cudaKept(); no\")]] cudaError cudaStandard();
         cudaError cudaTrailing() __attribute__ ((deprecated));",
    );
    let expected = ["cudaOld", "cudaOlder", "cudaReplaced", "cudaStandard", "cudaTrailing"];
    assert_eq!(Vec::from_iter(parsed.deprecated), expected);
}

#[test]
fn a_type_without_a_prefix_belongs_to_the_module_of_its_header() {
    let api = with_headers("13.0.0", "struct dim3 { int x; }; cudaError cudaF(dim3);", |headers| {
        let source = "#include <inttypes.h>
            typedef struct jacobi *jacobi_t; extern \"C\" cudaError cusolverF(jacobi_t, dim3);";
        std::fs::write(headers.include_dirs[0].join("cusolverDn.h"), source).unwrap();
        headers::read(headers, Family::Cuda, &Vec::from_iter(Family::Cuda.libraries())).unwrap().0
    });
    let modules = ["jacobi", "jacobi_t", "dim3"].map(|name| api.owner(name).1.name);
    assert_eq!(modules, ["cusolver", "cusolver", "cudart"]);
}

#[test]
fn a_missing_standard_header_is_named_with_the_list_to_add_it_to() {
    let read =
        |it: &Headers| ParsedRelease::read("13.0.0", Family::Cuda, it, Vec::new()).err().unwrap();
    let error = with_headers("13.0.0", "#include <wchar.h>", read).to_string();
    assert!(error.contains("wchar.h") && error.contains("`REPLACED`"), "{error}");
}
