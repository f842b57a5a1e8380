//! What the checker accepts, what it makes of it, and what it refuses.

use super::*;

fn checked(text: &str) -> Result<(Program, Vec<Error>), Vec<Error>> {
    let mut sources = Sources::default();
    let file = sources.add("test.game", text.to_owned());
    compile(&sources, file, &Options::default())
}

#[test]
fn every_bundled_game_checks_without_a_warning() {
    for entry in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/games")).unwrap() {
        let path = entry.unwrap().path();
        let findings =
            checked(&std::fs::read_to_string(&path).unwrap()).map_or_else(|errors| errors, |(_, warnings)| warnings);
        assert!(findings.is_empty(), "{}: {findings:?}", path.display());
    }
}
