use std::fs;

use xtask::setup::cache::entry_in;

use crate::machine::Machine;

#[test]
fn an_interrupted_download_is_done_again_and_a_finished_one_is_not() {
    let cache = Machine::new("downloads").root;
    let download = |file: &'static str, finishes: bool| {
        entry_in(&cache, "toolkit", |dir| {
            fs::create_dir(dir)?;
            fs::write(dir.join(file), "")?;
            anyhow::ensure!(finishes, "the connection broke");
            Ok(())
        })
    };
    assert!(download("first", false).is_err());
    download("second", true).unwrap();
    let toolkit = download("third", true).unwrap();
    let files: Vec<_> =
        fs::read_dir(toolkit).unwrap().map(|file| file.unwrap().file_name()).collect();
    assert_eq!(files, ["second"]);
}
