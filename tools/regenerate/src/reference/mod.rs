//! The docs of the generated items, made from the tables in `facts/`.
//!
//! The tables are in our own words: NVIDIA's headers and manuals may not be reproduced.

mod blas;
pub mod complete;
pub mod document;
mod fields;
mod links;
mod other_values;
mod precisions;
mod ranges;
pub mod summaries;
pub mod table;
mod values;
pub mod warnings;

#[cfg(test)]
mod tests;
