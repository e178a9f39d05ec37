//! The generated files as text, one declaration at a time.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

/// One declaration (the text between two empty lines), or one line of a `.routes` file.
pub struct Block {
    pub index: usize,
    pub file: PathBuf,
    pub name: String,
    /// The block's text without comments.
    pub code: String,
}

pub struct Source {
    pub blocks: Vec<Block>,
    /// For each identifier, the indices of the blocks that contain it.
    users: HashMap<String, Vec<usize>>,
    /// The identifiers in the code that is not generated.
    written: HashSet<String>,
}

impl Source {
    pub fn read(crate_dir: &Path) -> Result<Source> {
        let mut source =
            Source { blocks: Vec::new(), users: HashMap::new(), written: HashSet::new() };
        for file in source_files(&crate_dir.join("src"))? {
            let text: String = fs::read_to_string(&file)?;
            let lines = text.lines().filter(|line| !line.trim_start().starts_with("//"));
            let code: String = lines.map(|line| format!("{line}\n")).collect();
            if !file.starts_with(crate_dir.join("src/generated")) {
                source.written.extend(words(&code).map(String::from));
                continue;
            }
            let is_routes: bool = file.extension().is_some_and(|it| it == "routes");
            for code in code.split(if is_routes { "\n" } else { "\n\n" }) {
                for word in words(code).collect::<HashSet<&str>>() {
                    source.users.entry(word.into()).or_default().push(source.blocks.len());
                }
                let name = if is_routes { words(code).next() } else { declared_name(code) };
                source.blocks.push(Block {
                    index: source.blocks.len(),
                    file: file.clone(),
                    name: name.unwrap_or_default().into(),
                    code: code.into(),
                });
            }
        }
        Ok(source)
    }

    pub fn write(&self) -> Result<()> {
        for blocks in self.blocks.chunk_by(|a, b| a.file == b.file) {
            let text: String = blocks.iter().map(|block| format!("{}\n", block.code)).collect();
            fs::write(&blocks[0].file, text)?;
        }
        Ok(())
    }

    /// Whether `word` occurs in exactly one generated block and nowhere else.
    pub fn is_unique(&self, word: &str) -> bool {
        !self.written.contains(word) && self.users.get(word).is_some_and(|users| users.len() == 1)
    }

    pub fn is_written(&self, word: &str) -> bool {
        self.written.contains(word)
    }

    /// Returns a block and all blocks that depend on it, or `None` if they are more than 12.
    pub fn dependents_of(&self, index: usize) -> Option<BTreeSet<usize>> {
        let (mut reach, mut pending) = (BTreeSet::from([index]), vec![index]);
        while let Some(next) = pending.pop() {
            let users = self.users.get(&self.blocks[next].name).into_iter().flatten();
            pending.extend(users.filter(|user| reach.insert(**user)));
            if reach.len() > 12 {
                return None;
            }
        }
        Some(reach)
    }
}

pub fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn declared_name(code: &str) -> Option<&str> {
    const KEYWORDS: [&str; 8] = ["fn", "const", "type", "struct", "union", "enum", "table", "as"];
    words(code).skip_while(|word| !KEYWORDS.contains(word)).nth(1)
}

fn source_files(dir: &Path) -> Result<Vec<PathBuf>> {
    let mut files: Vec<PathBuf> = Vec::new();
    for entry in fs::read_dir(dir)? {
        match entry?.path() {
            path if path.is_dir() => files.extend(source_files(&path)?),
            path if path.extension().is_some_and(|it| it == "rs" || it == "routes") => {
                files.push(path)
            }
            _ => {}
        }
    }
    files.sort();
    Ok(files)
}
