//! Describes a BLAS routine from its name: `cublas` + type letters + family + suffixes.

use super::table::{Table, plain_name};
use headers::types::Parameter;

const FAMILIES: Table = Table(include_str!("../../facts/blas.txt"));

/// The type letters, and the element types that they denote.
const TYPES: [(&str, &str); 17] = [
    ("S", "`f32`"),
    ("D", "`f64`"),
    ("C", "complex `f32`"),
    ("Z", "complex `f64`"),
    ("H", "`f16`"),
    ("Is", "`f32`"),
    ("Id", "`f64`"),
    ("Ic", "complex `f32`"),
    ("Iz", "complex `f64`"),
    ("Sc", "complex `f32`"),
    ("Dz", "complex `f64`"),
    ("Cs", "complex `f32`, by real scalars"),
    ("Zd", "complex `f64`, by real scalars"),
    ("HSH", "`f32`, from and to `f16`"),
    ("HSS", "`f32`, from `f16`"),
    ("TST", "`f32`, from and to `bf16`"),
    ("TSS", "`f32`, from `bf16`"),
];

/// The batch suffixes and their descriptions. `Batched` comes last because the others end with it.
const BATCHES: [(&str, &str); 3] = [
    ("GroupedBatched", "For groups of batches, each group with its own sizes and scalars."),
    ("StridedBatched", "For a batch whose members lie a fixed stride apart."),
    ("Batched", "For a batch given as arrays of pointers in device memory."),
];

#[derive(Debug, PartialEq)]
pub struct Routine {
    pub is_xt: bool,
    /// The type letters, such as `Z`. Empty if arguments specify the types, as in `cublasGemmEx`.
    pub letters: &'static str,
    /// Such as `her2k`.
    pub family: &'static str,
    pub is_3m: bool,
    /// Such as `StridedBatched`, or empty.
    pub batch: &'static str,
    pub is_ex: bool,
}

impl Routine {
    pub fn parse(name: &str) -> Option<Routine> {
        let rest: &str = plain_name(name).strip_prefix("cublas")?;
        let (rest, is_xt) = rest.strip_prefix("Xt").map_or((rest, false), |rest| (rest, true));
        let (rest, is_ex) = without(rest, "Ex");
        let mut batches = BATCHES.iter().map(|(batch, _)| *batch);
        let batch: &str = batches.find(|batch| rest.ends_with(batch)).unwrap_or_default();
        let (rest, is_3m) = without(without(rest, batch).0, "3m");

        let family = |word: &str| FAMILIES.row(word).map(|row| row.name);
        let typed = TYPES
            .iter()
            .find_map(|(letters, _)| Some((*letters, family(rest.strip_prefix(letters)?)?)));
        let untyped = || family(&rest.trim_start_matches('I').to_lowercase()).filter(|_| is_ex);
        let (letters, family) = typed.or_else(|| Some(("", untyped()?)))?;
        Some(Routine { is_xt, letters, family, is_3m, batch, is_ex })
    }

    pub fn summary(&self) -> String {
        let elements: &str = text_for(&TYPES, self.letters).unwrap_or("the types that you name");
        // The complex formula also holds for real elements, so it suits routines that take either.
        let may_be_complex: bool = self.letters.is_empty() || elements.starts_with("complex");
        let complex = FAMILIES.text(&format!("{}.complex", self.family)).filter(|_| may_be_complex);
        let text = complex.or(FAMILIES.text(self.family)).and_then(|text| text.split_once("; "));
        let (title, formula) = text.expect("a family's row is `title; formula`");
        let remarks = [
            text_for(&BATCHES, self.batch),
            self.is_3m.then_some("Takes three real products for each complex one, not four."),
            self.is_xt.then_some("Spread over the chosen GPUs, from host or device memory."),
        ];
        let remarks: String = remarks.iter().flatten().flat_map(|remark| [" ", remark]).collect();
        format!("{title} in {elements}: {formula}.{remarks}")
    }
}

/// Returns sentences that say which type each `void *` of an `Ex` routine points to.
pub fn pointee_types(parameters: &[Parameter]) -> String {
    let has_compute_type: bool = parameters.iter().any(|it| it.name == "computeType");
    let (mut waiting, mut scalars, mut pairs) = (Vec::new(), Vec::new(), Vec::new());
    for Parameter { name, ty } in parameters {
        let ty: String = ty.to_string();
        let is_scalar: bool = name.starts_with("alpha") || name.starts_with("beta");
        if ty.contains("c_void") {
            let list = if is_scalar && has_compute_type { &mut scalars } else { &mut waiting };
            list.push(format!("`{name}`"));
        } else if ty.starts_with("cudaDataType") && !waiting.is_empty() {
            // A type parameter comes after the pointers that it describes.
            pairs.push(format!("`{name}` for {}", std::mem::take(&mut waiting).join(" and ")));
        }
    }
    let types: String = format!("The type behind each `void *` is {}.", pairs.join(", "));
    if !has_compute_type {
        return types;
    }
    format!(
        "{types} For {} it follows `computeType`, not the matrices: `f16` for `16F`, `i32` for \
         `32I`, `f32` for every `32F` and `f64` for every `64F`, and complex if `Ctype` is.",
        scalars.join(" and ")
    )
}

fn without<'a>(name: &'a str, suffix: &str) -> (&'a str, bool) {
    name.strip_suffix(suffix).map_or((name, false), |rest| (rest, true))
}

fn text_for(table: &[(&str, &'static str)], key: &str) -> Option<&'static str> {
    table.iter().find(|(known, _)| *known == key).map(|(_, text)| *text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use headers::types::Type;

    fn pointee_types(parameters: &[(&str, &str)]) -> String {
        let parameter =
            |(name, ty): &(&str, &str)| Parameter { name: name.to_string(), ty: Type::called(ty) };
        super::pointee_types(&parameters.iter().map(parameter).collect::<Vec<_>>())
    }

    fn summary(name: &str) -> String {
        Routine::parse(name).unwrap().summary()
    }

    #[test]
    fn names_that_look_alike_are_told_apart() {
        for (name, letters, family) in [
            ("cublasScopy_v2", "S", "copy"),
            ("cublasScasum_v2_64", "Sc", "asum"),
            ("cublasScalEx", "", "scal"),
            ("cublasCscal", "C", "scal"),
            ("cublasCsscal", "Cs", "scal"),
            ("cublasIaminEx_64", "", "amin"),
            ("cublasCgemm3mStridedBatched", "C", "gemm"),
            ("cublasGemmGroupedBatchedEx", "", "gemm"),
            ("cublasHSSgemvBatched", "HSS", "gemv"),
            ("cublasXtCspmm", "C", "spmm"),
        ] {
            let routine = Routine::parse(name).unwrap();
            assert_eq!((routine.letters, routine.family), (letters, family), "{name}");
        }
        for name in ["cublasSetStream_v2", "cublasCreate", "cublasLtMatmul", "cublasGemm"] {
            assert_eq!(Routine::parse(name), None, "{name}");
        }
    }

    #[test]
    fn complex_routines_get_their_own_formula() {
        assert_eq!(
            summary("cublasZher2k_v2_64"),
            "Hermitian rank-2k update in complex `f64`: \
             `C = α op(A) op(B)ᴴ + conj(α) op(B) op(A)ᴴ + β C`, with real `β`."
        );
        assert!(summary("cublasIzamax").contains("|im(x[i])|`, counted from 1"));
        assert!(!summary("cublasIdamax").contains("im("));
        assert!(summary("cublasCrot").contains("conj(s)"));
        assert!(!summary("cublasCdotu").contains("conj"));
    }

    #[test]
    fn each_void_pointer_gets_a_type() {
        let (void, ty) = ("c_void", "cudaDataType");
        let rotation = [("x", void), ("xType", ty), ("c", void), ("s", void), ("csType", ty)];
        assert_eq!(
            pointee_types(&rotation),
            "The type behind each `void *` is `xType` for `x`, `csType` for `c` and `s`."
        );
        let product = [("alpha", void), ("A", void), ("Atype", ty), ("computeType", "")];
        assert!(pointee_types(&product).contains("`Atype` for `A`. For `alpha` it follows"));
    }
}
