//! cuBLAS's manual is one page, and an anchor is a section's title in lower case with hyphens.

use super::{Link, NVIDIA};
use crate::reference::blas::Routine;
use crate::reference::table::{Table, plain_name};

pub const CLOSEST: Table = Table(include_str!("../../../facts/cublas_sections.txt"));

pub fn link(name: &str) -> Link {
    let name: &str = plain_name(name).trim_end_matches("_internal");
    match (CLOSEST.text(name), Routine::parse(name)) {
        (Some(section), _) => Link::Near(url(section)),
        (_, Some(routine)) => routine_link(name, &routine),
        _ if name.ends_with("Opaque_t") => Link::Near(url(&name.replace("Opaque", ""))),
        _ => Link::Own(url(name)),
    }
}

pub(super) fn url(title: &str) -> String {
    format!("{NVIDIA}/cublas/index.html#{}", title.to_lowercase().replace('_', "-"))
}

/// Returns the link of a BLAS routine. One section, such as `cublas<t>gemm`, covers all types.
fn routine_link(name: &str, routine: &Routine) -> Link {
    let Routine { family, batch, .. } = *routine;
    let prefix: &str = match family {
        _ if routine.is_xt => "cublasXt",
        "amax" | "amin" => "cublasI",
        _ => "cublas",
    };
    let shared: &str = match family {
        "dotu" | "dotc" | "geru" | "gerc" => &family[..3],
        _ => family,
    };
    let typed = |suffix: &str| url(&format!("{prefix}-t-{shared}{suffix}"));
    match (routine.is_ex, routine.is_3m, family) {
        (false, false, _) => Link::Own(typed(batch)),
        (false, true, _) if batch.is_empty() => Link::Own(typed("3m")),
        (false, true, _) => Link::Near(typed(batch)),
        (true, true, "gemm") => Link::Near(typed("Ex")),
        (true, _, "gemm") if !routine.letters.is_empty() => Link::Own(typed("Ex")),
        (true, _, "gemm" | "syrk" | "herk" | "nrm2" | "axpy" | "dot" | "rot" | "scal") => {
            Link::Own(url(name))
        }
        (true, _, "dotc") => Link::Own(url("cublasDotEx")),
        (true, ..) => Link::Near(typed("")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn anchors_are_those_of_the_manual() {
        for (name, anchor) in [
            ("cublasZher2k_v2_64", "cublas-t-her2k"),
            ("cublasIzamax_v2", "cublasi-t-amax"),
            ("cublasCgerc", "cublas-t-ger"),
            ("cublasZgemm3m", "cublas-t-gemm3m"),
            ("cublasTSTgemvStridedBatched", "cublas-t-gemvstridedbatched"),
            ("cublasSgemmEx", "cublas-t-gemmex"),
            ("cublasGemmEx_64", "cublasgemmex"),
            ("cublasCherk3mEx", "cublascherk3mex"),
            ("cublasXtZspmm", "cublasxt-t-spmm"),
            ("cublasDiagType_t", "cublasdiagtype-t"),
            ("cublasLtMatmulDescInit_internal", "cublasltmatmuldescinit"),
        ] {
            assert_eq!(link(name), Link::Own(url(anchor)), "{name}");
        }
        assert_eq!(link("cublasSwapEx"), Link::Near(url("cublas-t-swap")));
        assert_eq!(link("cublasLtMatmulDescOpaque_t"), Link::Near(url("cublasltmatmuldesc-t")));
    }
}
