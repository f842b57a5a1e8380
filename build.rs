//! Lists `games/*.game` for the binary to include, so that adding a file adds a bundled game.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=games");
    let mut names: Vec<String> = Vec::new();
    for entry in fs::read_dir(Path::new("games"))? {
        if let Some(name) = entry?.file_name().to_str().and_then(|file| file.strip_suffix(".game")) {
            names.push(name.to_owned());
        }
    }
    names.sort();
    let mut list = String::from("&[\n");
    for name in names {
        let file = format!("/games/{name}.game");
        writeln!(list, "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), {file:?}))),")?;
    }
    list.push(']');
    Ok(fs::write(PathBuf::from(env::var("OUT_DIR")?).join("games.rs"), list)?)
}
