//! Compares each declaration with C's, and accounts for every name on either side.

mod accounts;
mod constants;
mod enums;
mod exact;
mod fit;

pub use accounts::{check, undeclared};
pub use exact::Verdict;
pub use fit::{Fit, leaves};
