//! Where libraries and headers live. The build script and the run-time loader share this code.
//!
//! A [`Search`] takes the [`steps`] in order. Each step names places, `scan` turns a place into
//! candidates, and `choose` picks among them without touching the disk. `report` prints the
//! record that this leaves.

mod choose;
pub mod elf;
mod environment;
pub mod files;
pub mod layout;
mod machine;
pub mod names;
mod places;
mod python;
pub mod release;
mod report;
mod scan;
mod search;
pub mod steps;
pub mod system;
mod target;

pub use choose::Machine;
pub use environment::{Environment, Resident};
pub use machine::{ThisMachine, address, driver_version, was_tried_out};
pub use names::Form;
pub use places::Flaw;
pub use report::{LoadErrorKind, NotFound};
pub use scan::inspect_shared;
pub use search::{Found, Search, enabled};
pub use target::{Os, Target};
