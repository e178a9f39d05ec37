//! The line that says what a function does.

use super::blas::Routine;
use super::table::{Row, Table, plain_name};

const CUDART: Table = Table(include_str!("facts/cudart.txt"));
const DRIVER: Table = Table(include_str!("facts/driver.txt"));
const NVRTC: Table = Table(include_str!("facts/nvrtc.txt"));

pub const TABLES: [Table; 6] = [
    Table(include_str!("facts/curand.txt")),
    Table(include_str!("facts/cublas.txt")),
    Table(include_str!("facts/opencl.txt")),
    CUDART,
    DRIVER,
    NVRTC,
];

pub fn summary(function: &str) -> Option<String> {
    let written = || TABLES.iter().find_map(|table| table.text(plain_name(function)));
    let text: String = match Routine::parse(function) {
        Some(routine) => routine.summary(),
        None => written()?.to_owned(),
    };
    Some(if function.ends_with("_64") { text + " Sizes are 64-bit." } else { text })
}

/// Each module that has an index by task, and the index as Markdown.
pub fn indexes() -> [(&'static str, String); 3] {
    [("cudart", CUDART), ("driver", DRIVER), ("nvrtc", NVRTC)]
        .map(|(module, table)| (module, index(table)))
}

fn index(table: Table) -> String {
    let rows: Vec<Row> = table.rows().collect();
    let mut text = String::from("\n# Calls by task\n\n| Task | Calls |\n|---|---|\n");
    for task in rows.chunk_by(|a, b| a.section == b.section) {
        let calls: Vec<String> = task.iter().map(|row| format!("[`{}`]", row.name)).collect();
        text += &format!("| {} | {} |\n", task[0].section, calls.join(", "));
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versioned_and_wide_names_share_a_line() {
        assert_eq!(summary("cuMemAlloc_v2"), summary("cuMemAlloc"));
        let narrow = summary("cublasSetVector").unwrap();
        assert_eq!(summary("cublasSetVector_64").unwrap(), narrow + " Sizes are 64-bit.");
        assert_eq!(summary("cublasSnothing"), None);
    }

    #[test]
    fn a_name_goes_before_a_pattern_that_matches_it() {
        assert!(summary("cublasLtDestroy").unwrap().starts_with("Frees a handle"));
        assert!(summary("cublasLtMatmulDescDestroy").unwrap().starts_with("Frees a descriptor"));
    }

    #[test]
    fn an_index_has_a_row_for_each_section() {
        let text = index(Table("[Load]\na, b: x\n[Run]\nc: y"));
        assert!(text.ends_with("| Load | [`a`], [`b`] |\n| Run | [`c`] |\n"), "{text}");
    }
}
