//! Imports run one way between the top-level modules of every crate. Cargo sees to that between crates.
//!
//! A module depends on another if it has a path through the crate's root to that module, or to a name that the root
//! takes from it. Test code is exempt.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;

use libtest_mimic::Trial;
use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::support::project_file;

pub fn trials() -> Vec<Trial> {
    crate::trials!(no_crate_has_a_cycle, a_cycle_is_found_however_it_is_spelled)
}

fn no_crate_has_a_cycle() {
    let manifest: toml::Table = fs::read_to_string(project_file("Cargo.toml")).unwrap().parse().unwrap();
    let mut cycles = Vec::new();
    for member in manifest["workspace"]["members"].as_array().unwrap() {
        let member = member.as_str().unwrap();
        let graph = graph_of(Path::new(&project_file(member)).join("src").as_path());
        // A few of the engine's crates have so few modules that none imports another.
        let has_imports = graph.values().any(|uses| !uses.is_empty());
        assert!(has_imports || graph.len() <= 4, "no imports were found in {member}");
        cycles.extend(find_cycle(&graph).map(|cycle| format!("{member}: {cycle}")));
    }
    assert!(cycles.is_empty(), "these modules import each other:\n{}", cycles.join("\n"));
}

fn a_cycle_is_found_however_it_is_spelled() {
    let cycle_with = |b: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::create_dir(folder.path().join("b")).unwrap();
        let root = "mod a; pub(crate) mod b; pub use a::{inner::A as Renamed, Other};";
        let files = [
            ("lib.rs", root),
            ("a.rs", "use crate::b::B;"),
            ("b/mod.rs", b),
            ("b/deep.rs", "use super::super::a;"),
        ];
        files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
        find_cycle(&graph_of(folder.path()))
    };
    for b in [
        "use crate::a::A;",
        "use crate::{b::B, a};",
        "use super::Renamed;",
        "use crate::*;",
        "fn f() { println!(\"{}\", crate::Other::new()) }",
        "mod deep;",
        "mod inline { use super::super::a; }",
        "#[cfg(test)] mod tests; use crate::a;",
    ] {
        assert_eq!(cycle_with(b).as_deref(), Some("a -> b -> a"), "{b}");
    }
    for b in [
        "#[cfg(test)] mod deep;",
        "#[cfg(test)] mod tests { use crate::a; }",
        "mod inline { use super::a; }",
        "// crate::a",
    ] {
        assert_eq!(cycle_with(b), None, "{b}");
    }
}

/// Each top-level module, with those that it uses.
type Graph = BTreeMap<String, BTreeSet<String>>;

fn graph_of(src: &Path) -> Graph {
    let root = tokens_in(&src.join("lib.rs"));
    let words: Vec<String> = root.iter().map(ToString::to_string).collect();
    let modules: Vec<&String> =
        words.windows(2).filter(|pair| pair[0] == "mod").map(|pair| &pair[1]).collect();
    let mut owners: BTreeMap<String, &String> =
        modules.iter().map(|module| (module.to_string(), *module)).collect();
    for statement in words.split(|word| word == ";") {
        let Some(start) = statement.iter().position(|word| word == "use") else { continue };
        let path = statement[start + 1..].join(" ");
        let mut names = path
            .split(|it: char| !it.is_alphanumeric() && it != '_')
            .filter(|name| !["", "crate", "self"].contains(name));
        if let Some(owner) = names.next().and_then(|first| modules.iter().find(|module| **module == first)) {
            for name in names {
                owners.entry(name.to_owned()).or_insert(owner);
            }
        }
    }
    let uses = |module: &String| {
        let mut names = BTreeSet::new();
        scan(&module_tokens(src, module), &src.join(module), 1, &mut names);
        let used = owners.iter().filter(|(name, _)| names.contains(*name) || names.contains("*"));
        used.map(|(_, owner)| owner.to_string()).filter(|owner| owner != module).collect()
    };
    modules.iter().map(|module| (module.to_string(), uses(module))).collect()
}

fn module_tokens(folder: &Path, name: &str) -> Vec<TokenTree> {
    let flat = folder.join(name).with_extension("rs");
    tokens_in(&if flat.exists() { flat } else { folder.join(name).join("mod.rs") })
}

fn tokens_in(file: &Path) -> Vec<TokenTree> {
    without_tests(
        fs::read_to_string(file).unwrap_or_else(|error| panic!("{file:?}: {error}")).parse().unwrap(),
    )
}

fn without_tests(stream: TokenStream) -> Vec<TokenTree> {
    let (mut kept, mut tokens) = (Vec::new(), stream.into_iter());
    while let Some(token) = tokens.next() {
        if token.to_string().replace(' ', "") == "[cfg(test)]" {
            let is_body = |it: &TokenTree| matches!(it, TokenTree::Group(group) if group.delimiter() == Delimiter::Brace);
            tokens.find(|it| is_body(it) || it.to_string() == ";");
        } else {
            kept.push(token);
        }
    }
    kept
}

/// Adds the names that `tokens` take from the crate's root. They lie `depth` modules below it, and their own modules'
/// files are in `folder`.
fn scan(tokens: &[TokenTree], folder: &Path, depth: usize, names: &mut BTreeSet<String>) {
    let word = |index: usize| match tokens.get(index) {
        Some(TokenTree::Group(_)) | None => String::new(),
        Some(token) => token.to_string(),
    };
    let mut index = 0;
    while index < tokens.len() {
        let supers =
            (index..).step_by(3).take_while(|at| word(*at) == "super" && word(at + 1) == ":").count();
        let is_crate = word(index) == "crate" && word(index + 1) == ":";
        if is_crate || supers > 0 {
            index += 3 * supers.max(1);
            match &tokens[index] {
                _ if !is_crate && supers < depth => {}
                TokenTree::Group(list) => {
                    let items: Vec<String> = list.stream().into_iter().map(|it| it.to_string()).collect();
                    names.extend(items.split(|it| it == ",").filter_map(|path| path.first().cloned()));
                }
                name => drop(names.insert(name.to_string())),
            }
        } else if word(index) == "mod" {
            let name = word(index + 1);
            index += 2;
            let body = match &tokens[index] {
                TokenTree::Group(body) => without_tests(body.stream()),
                _ => module_tokens(folder, &name),
            };
            scan(&body, &folder.join(name), depth + 1, names);
        } else if let TokenTree::Group(group) = &tokens[index] {
            scan(&without_tests(group.stream()), folder, depth, names);
        }
        index += 1;
    }
}

/// A shortest cycle, as `a -> b -> a`.
fn find_cycle(graph: &Graph) -> Option<String> {
    let mut paths: Vec<Vec<&str>> = graph.keys().map(|module| vec![module.as_str()]).collect();
    let mut reached = BTreeSet::new();
    while !paths.is_empty() {
        for path in std::mem::take(&mut paths) {
            for next in graph[path[path.len() - 1]].iter().filter(|next| reached.insert((path[0], *next))) {
                let longer = [&path[..], &[next.as_str()]].concat();
                if next == path[0] {
                    return Some(longer.join(" -> "));
                }
                paths.push(longer);
            }
        }
    }
    None
}
