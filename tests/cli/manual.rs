//! Runs the manual: `README.md` and `docs/*.md`. Each page has a fresh folder, and its blocks are taken in order.
//!
//! - A block marked `game` must pass `zug test` without a warning.
//! - A block with a file name after its language, such as `game heap.game` or `awk mine.awk`, is saved under that name.
//! - In a `console` block, each line that starts with `$ ` is run by `sh`, with `zug` on the path. The lines after it
//!   are what it prints, standard output and standard error together. Spaces at the end of a line do not count.
//! - In those lines, `...` alone stands for any number of lines, and within a line for any text.
//! - A command must succeed, unless the next one is `$ echo $?`, which shows its status.
//! - No other block is run, so commands that install or build belong in `sh` blocks.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{env, fs};

use tempfile::TempDir;

use crate::run::{PROGRAM, repository, with_rules};

struct Block<'a> {
    line: usize,
    language: &'a str,
    file: Option<&'a str>,
    lines: Vec<&'a str>,
}

fn blocks(page: &str) -> Vec<Block<'_>> {
    let (mut blocks, mut lines) = (Vec::new(), page.lines().zip(1..));
    while let Some((info, line)) = lines.find_map(|(text, line)| Some((text.strip_prefix("```")?, line))) {
        let mut words = info.split_whitespace();
        let lines = lines.by_ref().map(|(text, _)| text).take_while(|text| *text != "```").collect();
        blocks.push(Block { line, language: words.next().unwrap_or_default(), file: words.next(), lines });
    }
    blocks
}

/// Whether `found` is the pieces in order, with anything between them but nothing around them.
fn fits<T, P>(pieces: &[&[P]], found: &[T], same: &impl Fn(&P, &T) -> bool) -> bool {
    let [first, later @ ..] = pieces else { return found.is_empty() };
    let Some((head, rest)) = found.split_at_checked(first.len()) else { return false };
    let most_skipped = if later.is_empty() { 0 } else { rest.len() };
    first.iter().zip(head).all(|(due, found)| same(due, found))
        && (0..=most_skipped).any(|skipped| fits(later, &rest[skipped..], same))
}

fn matches(expected: &[&str], printed: &str) -> bool {
    let same_line = |due: &&str, found: &&str| {
        let pieces: Vec<&[u8]> = due.trim_end().split("...").map(str::as_bytes).collect();
        fits(&pieces, found.trim_end().as_bytes(), &u8::eq)
    };
    let end = expected.iter().rposition(|line| !line.trim().is_empty()).map_or(0, |last| last + 1);
    let pieces: Vec<&[&str]> = expected[..end].split(|line| line.trim() == "...").collect();
    fits(&pieces, &printed.trim_end().lines().collect::<Vec<_>>(), &same_line)
}

/// Returns what is wrong with the transcript.
fn replay(lines: &[&str], folder: &Path) -> Vec<String> {
    let path = env::var_os("PATH").unwrap_or_default();
    let program_folder = Path::new(PROGRAM).parent().unwrap().to_owned();
    let path = env::join_paths([program_folder].into_iter().chain(env::split_paths(&path))).unwrap();
    let steps: Vec<&[&str]> = lines.chunk_by(|_, next| !next.starts_with("$ ")).collect();
    let (mut faults, mut status) = (Vec::new(), 0);
    for (index, step) in steps.iter().enumerate() {
        let command = step[0].strip_prefix("$ ").expect("a transcript starts with a command");
        let mut shell = Command::new("sh");
        shell.arg("-c").arg(format!("exec 2>&1; (exit {status}); {command}"));
        let output = shell.env("PATH", &path).current_dir(folder).stdin(Stdio::null()).output().unwrap();
        let printed = String::from_utf8(output.stdout).unwrap();
        status = output.status.code().unwrap();
        let status_shown = steps.get(index + 1).is_some_and(|next| next[0] == "$ echo $?");
        if !matches(&step[1..], &printed) || (status != 0 && !status_shown) {
            faults.push(format!("`{command}` ends with status {status} and prints:\n{printed}"));
        }
    }
    faults
}

fn check_page(path: &Path) -> Vec<String> {
    let (page, folder) = (fs::read_to_string(path).unwrap(), TempDir::new().unwrap());
    let mut faults = Vec::new();
    for block in blocks(&page) {
        let text = block.lines.join("\n") + "\n";
        if let Some(file) = block.file {
            fs::write(folder.path().join(file), &text).unwrap();
        }
        let found = match block.language {
            "console" => replay(&block.lines, folder.path()),
            "game" => {
                let tested = with_rules(&text, "test a.game").run();
                Vec::from_iter((tested.code != Some(0) || !tested.stderr.is_empty()).then_some(tested.stderr))
            }
            _ => Vec::new(),
        };
        faults.extend(found.iter().map(|fault| format!("{}:{}: {fault}", path.display(), block.line)));
    }
    faults
}

#[test]
fn every_transcript_and_rule_file_is_true() {
    let listed = |folder: &str| fs::read_dir(repository(folder)).unwrap().map(|entry| entry.unwrap().path());
    let is_page = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "md");
    let pages: Vec<PathBuf> = listed("").chain(listed("docs")).filter(is_page).collect();
    assert!(pages.iter().any(|page| page.ends_with("tutorial.md")));
    let faults: Vec<String> = std::thread::scope(|scope| {
        let checks: Vec<_> = pages.iter().map(|page| scope.spawn(|| check_page(page))).collect();
        checks.into_iter().flat_map(|check| check.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn the_pictures_are_what_their_commands_draw() {
    let page = fs::read_to_string(repository("docs/commands.md")).unwrap();
    for entry in fs::read_dir(repository("docs/pictures")).unwrap() {
        let (path, folder) = (entry.unwrap().path(), TempDir::new().unwrap());
        let name = path.file_name().unwrap().to_str().unwrap();
        let command = page.lines().find(|line| line.starts_with("$ zug") && line.ends_with(name)).unwrap();
        assert_eq!(replay(&[command, "..."], folder.path()), [""; 0]);
        assert!(fs::read(folder.path().join(name)).unwrap() == fs::read(&path).unwrap(), "run again: {command}");
    }
}

#[test]
fn the_library_page_shows_the_example_that_is_compiled() {
    let [page, example] =
        ["docs/library.md", "examples/subtraction.rs"].map(|file| fs::read_to_string(repository(file)).unwrap());
    let shown = blocks(&page).into_iter().find(|block| block.language == "rust").unwrap();
    assert!(example.contains(&shown.lines.join("\n")));
}

#[test]
fn dots_stand_for_lines_or_text_and_for_nothing_else() {
    assert!(matches(&["a", "...", "d ... g"], "a\nb\nc\nd e f g\n"));
    assert!(matches(&["a", "..."], "a") && matches(&[], ""));
    assert!(!matches(&["a", "...", "c"], "a\nc\nd") && !matches(&["a"], "a\nb") && !matches(&["a...c"], "abcd"));
}
