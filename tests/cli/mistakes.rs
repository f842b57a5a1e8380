//! Every file in `tests/mistakes` gets a message that points at the line named in its first comment.

use std::fmt::Write;
use std::fs;

use crate::run::{repository, zug};

#[test]
fn each_mistake_is_explained_where_it_is() {
    let mut paths: Vec<_> =
        fs::read_dir(repository("tests/mistakes")).unwrap().map(|file| file.unwrap().path()).collect();
    paths.sort();
    let mut messages = String::new();
    for path in paths {
        let (name, rules) = (path.file_name().unwrap().to_str().unwrap(), fs::read_to_string(&path).unwrap());
        let comment = rules.lines().next().unwrap();
        let (line, _) = comment.strip_prefix("# line ").and_then(|rest| rest.split_once(':')).unwrap();
        let status = match name.split('_').next() {
            Some("warns") => 0,
            Some("false") => 1,
            _ => 2,
        };
        let stderr = zug(["test", name]).file(name, &rules).run().status(status).stderr;
        let place = stderr.lines().find_map(|line| line.trim_start().strip_prefix("--> "));
        assert!(place.is_some_and(|place| place.starts_with(&format!("{name}:{line}:"))), "{comment}\n{stderr}");
        writeln!(messages, "{comment}\n{}\n", stderr.trim_end()).unwrap();
    }
    insta::assert_snapshot!("messages", messages);
}
