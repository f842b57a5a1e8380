//! Runs the `zug` program in a fresh folder: `zug(["solve", "a.game"]).file("a.game", rules).run().status(0)`.

use std::ffi::OsStr;
use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_zug");

/// A path in the repository, such as `games` or `tests/cases`.
pub fn repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn zug(arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Run {
    let folder = TempDir::new().unwrap();
    let mut command = Command::new(PROGRAM);
    command.args(arguments).current_dir(folder.path());
    Run { command, folder, stdin: Vec::new() }
}

pub struct Run {
    command: Command,
    folder: TempDir,
    stdin: Vec<u8>,
}

impl Run {
    /// Saves a file in the folder where the program will run.
    pub fn file(self, name: &str, contents: impl AsRef<[u8]>) -> Run {
        let path = self.folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
        self
    }

    pub fn stdin(self, input: impl AsRef<[u8]>) -> Run {
        Run { stdin: input.as_ref().to_vec(), ..self }
    }

    pub fn run(mut self) -> Finished {
        let piped = self.command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut child = piped.spawn().unwrap();
        let mut stdin = child.stdin.take().unwrap();
        // The program may stop without reading all of its input.
        std::thread::spawn(move || stdin.write_all(&self.stdin).ok());
        let output = child.wait_with_output().unwrap();
        Finished {
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
            folder: self.folder,
        }
    }
}

#[derive(Debug)]
pub struct Finished {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
    pub folder: TempDir,
}

impl Finished {
    #[track_caller]
    pub fn status(self, code: i32) -> Finished {
        assert_eq!(self.code, Some(code), "\nstdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard output contains `text`.
    #[track_caller]
    pub fn says(self, text: &str) -> Finished {
        assert!(self.stdout.contains(text), "no {text:?} in stdout:\n{}\nstderr:\n{}", self.stdout, self.stderr);
        self
    }

    /// Asserts that standard error contains `text`.
    #[track_caller]
    pub fn complains(self, text: &str) -> Finished {
        assert!(self.stderr.contains(text), "no {text:?} in stderr:\n{}", self.stderr);
        self
    }

    /// Standard output, which must be one JSON value.
    #[track_caller]
    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.stdout).unwrap()
    }

    /// A file in the folder where the program ran.
    pub fn file(&self, name: &str) -> String {
        fs::read_to_string(self.folder.path().join(name)).unwrap()
    }
}

/// `zug` with a command line that is split at spaces, except inside single quotes.
pub fn command(line: &str) -> Run {
    zug(words(line))
}

/// The same, with the rules saved as `a.game`.
pub fn with_rules(rules: &str, line: &str) -> Run {
    command(line).file("a.game", rules)
}

pub fn words(line: &str) -> Vec<String> {
    let mut quoted = false;
    let words = line.split(|c: char| {
        quoted ^= c == '\'';
        c == ' ' && !quoted
    });
    words.filter(|word| !word.is_empty()).map(|word| word.replace('\'', "")).collect()
}
