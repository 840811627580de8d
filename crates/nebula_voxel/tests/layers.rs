//! The modules of this project's crates depend on each other one way.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// For each module of one folder, those beside it that it uses.
type Graph = BTreeMap<String, BTreeSet<String>>;

fn entries(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path())
}

fn stem(path: &Path) -> &str {
    path.file_stem().unwrap().to_str().unwrap()
}

/// Without comments and unit tests.
fn code_of(file: &Path) -> String {
    let text = fs::read_to_string(file).unwrap();
    let lines = text.lines().take_while(|line| *line != "#[cfg(test)]");
    lines.map(|line| line.split("//").next().unwrap_or_default().to_owned() + "\n").collect()
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The first name of each path that starts with `prefix`, within braces too.
fn names_after(code: &str, prefix: &str) -> Vec<String> {
    let mut names = Vec::new();
    for (start, _) in
        code.match_indices(prefix).filter(|(start, _)| !code[..*start].ends_with("::"))
    {
        let rest = &code[start + prefix.len()..];
        match rest.strip_prefix('{') {
            Some(list) => {
                let list = list.split(';').next().unwrap();
                names.extend(list.split(',').filter_map(|path| words(path).next()));
            }
            None => names.extend(words(rest).next()),
        }
    }
    names.into_iter().map(String::from).collect()
}

/// The names that a file or folder takes from the module `depth` levels above it, which may be the crate's root.
fn names_used(path: &Path, depth: usize, is_root: bool) -> Vec<String> {
    if path.is_dir() {
        let depth_of = |entry: &Path| depth + usize::from(stem(entry) != "mod");
        return entries(path)
            .flat_map(|entry| names_used(&entry, depth_of(&entry), is_root))
            .collect();
    }
    let code = code_of(path);
    let mut names = names_after(&code, &"super::".repeat(depth));
    if is_root {
        names.extend(names_after(&code, "crate::"));
    }
    names
}

fn graph_of(folder: &Path) -> Graph {
    let is_root = stem(folder) == "src";
    let (heads, modules): (Vec<_>, Vec<_>) =
        entries(folder).partition(|path| ["lib", "main", "mod"].contains(&stem(path)));
    let head: String = heads.iter().map(|head| code_of(head)).collect();

    // A name that the folder's head imports belongs to the module that is named last before it.
    let mut owners = BTreeMap::from_iter(modules.iter().map(|path| (stem(path), stem(path))));
    for statement in head.split("use ").skip(1) {
        let mut owner = None;
        for word in words(statement.split(';').next().unwrap()) {
            if modules.iter().any(|path| stem(path) == word) {
                owner = Some(word);
            } else if let Some(owner) = owner {
                owners.insert(word, owner);
            }
        }
    }

    let mut graph = Graph::new();
    for path in &modules {
        let names = names_used(path, 1, is_root);
        let used = names.iter().filter_map(|name| owners.get(name.as_str()));
        let others = used.filter(|&&used| used != stem(path)).map(|used| used.to_string());
        graph.insert(stem(path).to_owned(), others.collect());
    }
    graph
}

fn is_in_a_circle(graph: &Graph, module: &str) -> bool {
    let mut reached = BTreeSet::new();
    let mut pending = Vec::from_iter(&graph[module]);
    while let Some(next) = pending.pop() {
        if reached.insert(next.as_str()) {
            pending.extend(&graph[next]);
        }
    }
    reached.contains(module)
}

/// The folders in and under `folder` that use themselves by way of another module.
fn folders_in_circles(folder: &Path) -> Vec<PathBuf> {
    let graph = graph_of(folder);
    let mut found = Vec::new();
    for inner in entries(folder).filter(|path| path.is_dir()) {
        found.extend(folders_in_circles(&inner));
        found.extend(is_in_a_circle(&graph, stem(&inner)).then_some(inner));
    }
    found
}

fn crates() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

#[test]
fn no_folder_of_any_crate_is_in_a_circle() {
    let found = entries(crates()).flat_map(|path| folders_in_circles(&path.join("src")));
    assert_eq!(Vec::from_iter(found), Vec::<PathBuf>::new());
}

#[test]
fn no_top_level_modules_of_the_crates_that_read_cells_are_in_a_circle() {
    for name in ["nebula_voxel", "nebula_mesh", "nebula_io"] {
        let graph = graph_of(&crates().join(name).join("src"));
        assert_eq!(graph.keys().find(|module| is_in_a_circle(&graph, module)), None, "in {name}");
    }
}

#[test]
fn one_use_against_the_grain_is_found() {
    for (folder, low, high) in [
        ("nebula_voxel/src", "octree", "terrain"),
        ("nebula_physics/src/physics", "workarounds", "stepper"),
    ] {
        let mut graph = graph_of(&crates().join(folder));
        graph.get_mut(low).unwrap().insert(high.into());
        assert!(is_in_a_circle(&graph, high), "in {folder}");
    }
}
