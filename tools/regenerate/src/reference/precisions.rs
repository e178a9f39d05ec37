//! What the type letters in the names of cuSPARSE's and cuSOLVER's functions stand for.

const DATA: [(&str, &str); 6] = [
    ("S", "`f32`"),
    ("D", "`f64`"),
    ("C", "complex `f32`"),
    ("Z", "complex `f64`"),
    ("H", "`f16`"),
    ("X", "the types that you name (with 64-bit sizes)"),
];

/// The second type letter of an iterative refinement solver: the precision of its factorization.
const FACTORS: [(&str, &str); 10] = [
    ("D", "`f64`"),
    ("S", "`f32`"),
    ("H", "`f16`"),
    ("B", "`bf16`"),
    ("X", "TF32"),
    ("Z", "complex `f64`"),
    ("C", "complex `f32`"),
    ("K", "complex `f16`"),
    ("E", "complex `bf16`"),
    ("Y", "complex TF32"),
];

/// Describes the element type that the type letters denote.
pub fn elements(letters: &str) -> Option<String> {
    let text = |table: &[(&str, &'static str)], letter: &str| {
        table.iter().find(|(known, _)| *known == letter).map(|(_, text)| *text)
    };
    let (first, second) = letters.split_at_checked(1)?;
    let data: &str = text(&DATA, first)?;
    Some(match second {
        "" => data.to_owned(),
        _ => format!("{data} (factorizing in as little as {})", text(&FACTORS, second)?),
    })
}
