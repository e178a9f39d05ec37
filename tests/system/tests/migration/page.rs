//! Parses the steps that `docs/migrating.md` lists for migrating from one crate.

const PAGE: &str = include_str!("../../../../docs/migrating.md");

pub struct Steps {
    /// The section's `toml` block.
    pub dependency: &'static str,
    /// The first two cells of each row of the section's table with the heading "Replace".
    replacements: Vec<(&'static str, &'static str)>,
}

impl Steps {
    pub fn for_peer(peer: &str) -> Steps {
        let section = PAGE.split("\n## ").find(|it| it.starts_with(&format!("From {peer} ")));
        let section = section.expect("the page has a section for each peer");
        let (_, block) = section.split_once("```toml\n").unwrap();
        let table = section.lines().skip_while(|line| !line.starts_with("| Replace |")).skip(2);
        let replacements = table.take_while(|line| line.starts_with('|')).map(|row| {
            let mut code = row.split('`').skip(1).step_by(2);
            (code.next().unwrap(), code.next().unwrap())
        });
        Steps {
            dependency: block.split("```").next().unwrap(),
            replacements: replacements.collect(),
        }
    }

    /// Applies the replacements. Every row must match, so that the whole page is tested.
    pub fn apply(&self, source: &str) -> String {
        self.replacements.iter().fold(source.to_owned(), |source, (old, new)| {
            assert!(source.contains(old), "the program has no `{old}`");
            source.replace(old, new)
        })
    }
}
