//! The modules of this crate, and of the two that build on it, depend on each other one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

/// For each top-level module, those that it uses.
type Graph = BTreeMap<String, BTreeSet<String>>;

/// The code of a file, or of all files in a folder, without comments and unit tests.
fn code_of(path: &Path) -> String {
    if path.is_dir() {
        return fs::read_dir(path).unwrap().map(|entry| code_of(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
    lines.map(|line| line.split("//").next().unwrap_or_default().to_owned() + "\n").collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that follows `prefix`, within braces too.
fn names_after<'a>(code: &'a str, prefix: &str) -> Vec<&'a str> {
    let mut names = Vec::new();
    for rest in code.split(prefix).skip(1) {
        match rest.strip_prefix('{') {
            Some(list) => {
                let list = list.split(';').next().unwrap();
                names.extend(list.split(',').filter_map(|path| words(path).next()));
            }
            None => names.extend(words(rest).next()),
        }
    }
    names
}

fn graph_of(source: &Path) -> Graph {
    let mut modules = BTreeMap::new();
    for entry in fs::read_dir(source).unwrap() {
        let path = entry.unwrap().path();
        modules.insert(path.file_stem().unwrap().to_str().unwrap().to_owned(), code_of(&path));
    }
    let root = modules.remove("lib").unwrap();

    // A name that the root re-exports belongs to the module that is named last before it.
    let mut owners = BTreeMap::from_iter(modules.keys().map(|name| (name.as_str(), name.as_str())));
    for statement in root.split("pub use").skip(1) {
        let mut owner = None;
        for word in words(statement.split(';').next().unwrap()) {
            if modules.contains_key(word) {
                owner = Some(word);
            } else if let Some(owner) = owner {
                owners.insert(word, owner);
            }
        }
    }

    let mut graph = Graph::new();
    for (module, code) in &modules {
        let used = names_after(code, "crate::").into_iter().filter_map(|name| owners.get(name));
        graph.insert(
            module.clone(),
            used.filter(|used| *used != module).map(|used| used.to_string()).collect(),
        );
    }
    graph
}

/// Takes away modules that use no other, until only cycles and their users are left.
fn tangled(mut graph: Graph) -> Graph {
    while let Some(leaf) =
        graph.iter().find(|(_, used)| used.is_empty()).map(|(name, _)| name.clone())
    {
        graph.remove(&leaf);
        graph.values_mut().for_each(|used| _ = used.remove(&leaf));
    }
    graph
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    for name in ["nebula_voxel", "nebula_mesh", "nebula_io"] {
        assert_eq!(tangled(graph_of(&crates.join(name).join("src"))), Graph::new(), "in {name}");
    }
}

#[test]
fn one_use_against_the_grain_is_found() {
    let mut graph = graph_of(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    graph.get_mut("octree").unwrap().insert("terrain".into());
    assert!(tangled(graph).contains_key("snapshot"));
}
