//! The modules import in one direction only: down the table in `docs/architecture.md`.

use std::fs;
use std::path::Path;

use crate::run::repository;

/// The text of every file of a module, apart from its tests.
fn sources(path: &Path) -> Vec<String> {
    match fs::read_dir(path) {
        _ if path.file_stem().is_some_and(|name| name == "tests" || name == "differential") => Vec::new(),
        Ok(entries) => entries.flat_map(|entry| sources(&entry.unwrap().path())).collect(),
        Err(_) => vec![fs::read_to_string(path).unwrap()],
    }
}

#[test]
fn each_module_imports_only_from_those_above_it() {
    let page = fs::read_to_string(repository("docs/architecture.md")).unwrap();
    let rows = page.lines().skip_while(|line| !line.starts_with("| `")).take_while(|line| line.starts_with('|'));
    let order: Vec<&str> = rows.flat_map(|row| row.split('|').nth(1).unwrap().split('`').skip(1).step_by(2)).collect();
    for entry in fs::read_dir(repository("src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if matches!(module, "lib" | "main") {
            continue;
        }
        let place = order.iter().position(|name| *name == module).unwrap_or_else(|| panic!("{module} has no row"));
        for import in sources(&path).iter().flat_map(|text| text.split("crate::").skip(1)) {
            let names =
                if import.starts_with('{') { import.split(';').next() } else { import.split([':', ';']).next() };
            for name in names.unwrap().split(|c: char| !c.is_alphanumeric()) {
                assert!(!order[place + 1..].contains(&name), "{module} imports {name}");
            }
        }
    }
}
