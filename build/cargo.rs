//! All that the build script tells Cargo goes through here, so that no path or variable can
//! become a directive of its own.

use std::env;
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::sync::Mutex;

/// Reads a variable, and has Cargo run the script again when it changes. Empty means unset.
pub fn variable(name: &str) -> Option<OsString> {
    // Cargo prints all directives above a build error, so repeats would bury it.
    static ANNOUNCED: Mutex<String> = Mutex::new(String::new());
    let (mut announced, entry) = (ANNOUNCED.lock().ok()?, format!("={name}="));
    if !announced.contains(&entry) {
        announced.push_str(&entry);
        directive("rerun-if-env-changed", name);
    }
    env::var_os(name).filter(|value| !value.is_empty())
}

/// Prints a directive whose value this script has written itself.
pub fn directive(key: &str, value: &str) {
    println!("cargo::{key}={}", value.replace(['\n', '\r'], " "));
}

/// Prints a directive whose value comes from the user. Returns false if Cargo would misread it.
pub fn try_directive(key: &str, label: &str, value: &OsStr) -> bool {
    let text = value.to_str().filter(|text| !text.contains(['\n', '\r']) && text.trim() == *text);
    text.inspect(|text| directive(key, &format!("{label}{text}"))).is_some()
}

pub fn watch(file: &Path) {
    // Cargo runs the script on every build if it is told of a file that does not exist.
    if file.exists() {
        try_directive("rerun-if-changed", "", file.as_os_str());
    }
}

pub fn warn(message: &str) {
    for line in message.lines() {
        directive("warning", line);
    }
}
