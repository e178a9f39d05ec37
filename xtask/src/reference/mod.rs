//! The docs of the generated items, made from the tables in `facts/`.
//!
//! The tables are in our own words: NVIDIA's headers and manuals may not be reproduced.

pub mod blas;
pub mod document;
pub mod links;
pub mod summaries;
pub mod table;
pub mod values;
pub mod warnings;

#[cfg(test)]
mod tests;
