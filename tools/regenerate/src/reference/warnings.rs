//! Notes on deprecations and pitfalls. They are in the docs only, because `#[deprecated]` would
//! break builds that deny warnings.

use super::table::{Row, Table, plain_name};

pub const DEPRECATIONS: Table = Table(include_str!("../../facts/deprecations.txt"));
pub const TRAPS: Table = Table(include_str!("../../facts/traps.txt"));

/// Returns the deprecation note for `name`, if it is deprecated. `marked_since` is the first
/// release whose header deprecates the item, if there is one.
pub fn deprecation(name: &str, marked_since: Option<&str>) -> Option<String> {
    let row: Option<Row> = DEPRECATIONS.row(name).or_else(|| DEPRECATIONS.row(plain_name(name)));
    let since: &str = row.map(|row| row.section).filter(|it| !it.is_empty()).or(marked_since)?;
    let advice: String = row.map(|row| format!(": {}", row.text)).unwrap_or_default();
    Some(format!("**Deprecated** since {since}{advice}."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_table_dates_what_the_headers_cannot() {
        let said = |name, marked| deprecation(name, marked).unwrap_or_default();
        assert_eq!(
            said("clEnqueueTask", None),
            "**Deprecated** since OpenCL 2.0: use `clEnqueueNDRangeKernel`."
        );
        assert!(said("cudaSetDoubleForHost", Some("CUDA 11.8")).contains("since CUDA 7.5: "));
        assert!(said("cuTexRefSetAddress_v2", Some("CUDA 11.8")).contains("11.8: use a texture"));
        assert_eq!(said("cuNew", Some("CUDA 13.5")), "**Deprecated** since CUDA 13.5.");
        assert_eq!(said("cudaMalloc", None), "");
    }
}
