//! Standard input, buffered standard output, and the errors and progress line on standard error.
//!
//! The watcher thread draws the progress line and may have to end the process, so all of it sits behind one lock.

use std::fmt::Display;
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use anstream::{AutoStream, ColorChoice};
use rustyline::DefaultEditor;
use rustyline::error::ReadlineError;
use serde_json::{Map, Value as Json, json};

use super::Status;
use super::progress::ProgressLine;
use crate::support::budget::{Observer, Progress};
use crate::support::diagnostic::{Error, Kind, Result, Sources, Span};
use crate::support::text;
use crate::tools::verify::kill_children;

const BUFFER: usize = 1 << 16;

pub const OBSERVER: Observer = Observer { progress: show_progress, overrun: end_overrun, grace: Duration::ZERO };

/// The command line has `--json`, so an error is also written as JSON.
static JSON: AtomicBool = AtomicBool::new(false);
static SCREEN: Mutex<Screen> = Mutex::new(Screen {
    pending: Vec::new(),
    closed: false,
    stop_when_closed: false,
    activity: Activity::Working,
    progress: None,
    warnings: 0,
    diagnostics: Vec::new(),
});

struct Screen {
    /// Standard output that is not yet written.
    pending: Vec<u8>,
    /// The reader has closed standard output.
    closed: bool,
    stop_when_closed: bool,
    activity: Activity,
    progress: Option<ProgressLine>,
    warnings: u64,
    /// Under `--json`, what has been reported and not yet taken.
    diagnostics: Vec<Json>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Activity {
    Working,
    Reading,
    /// The line editor has the terminal in raw mode, which an exit would leave behind.
    Editing,
}

/// What a command prints through. As a `Write` it is standard output, and never fails.
#[derive(Default)]
pub struct Console {
    /// The texts of the game that was loaded last, which errors point into.
    pub sources: Sources,
    /// Its rule file, among those texts.
    pub file: Span,
    /// Further keys for the JSON object that reports the error which stops the command.
    pub beside_error: Map<String, Json>,
    editor: Option<DefaultEditor>,
}

impl Console {
    pub fn new(json: bool) -> Console {
        JSON.store(json, Ordering::Relaxed);
        // Its first use allocates, which `exit_out_of_memory` cannot.
        let _ = io::stdout();
        Console::default()
    }

    /// For a command whose only product is its output: it ends with status 0 once the reader has closed the pipe.
    /// Any other runs on, since its status is its verdict.
    pub fn stop_when_unread(&self) {
        screen().stop_when_closed = true;
    }

    /// Writes a line to standard output.
    pub fn say(&mut self, line: impl Display) {
        screen().write(format!("{line}\n").as_bytes());
    }

    /// Writes a line to standard error.
    pub fn remark(&self, line: impl Display) {
        screen().remark(&line.to_string());
    }

    /// Writes an error or a warning to standard error, with its place in the rule file.
    pub fn report(&self, error: &Error) {
        self.remark(self.render(error));
        screen().warnings += u64::from(error.kind() == Kind::Warning);
        if JSON.load(Ordering::Relaxed) {
            let place = error.0.span.and_then(|span| self.sources.place(span));
            screen().diagnostics.push(json!({
                "severity": if error.kind() == Kind::Warning { "warning" } else { "error" },
                "message": error.0.message,
                "file": place.map(|place| place.0),
                "line": place.map(|place| place.1),
                "column": place.map(|place| place.2),
                "notes": error.0.notes,
                "help": error.0.help,
            }));
        }
    }

    /// How many have been reported.
    pub fn warnings(&self) -> u64 {
        screen().warnings
    }

    /// Under `--json`, all that has been reported since the last call.
    pub fn take_diagnostics(&self) -> Vec<Json> {
        std::mem::take(&mut screen().diagnostics)
    }

    pub fn render(&self, error: &Error) -> String {
        self.sources.render(error, AutoStream::choice(&io::stderr()) != ColorChoice::Never)
    }

    /// Reports the error that stops the command, and ends the process.
    pub fn fail(&mut self, error: &Error) -> ! {
        // The watcher thread may fail at the same moment, and only one may print.
        static FIRST: Mutex<()> = Mutex::new(());
        let _first = FIRST.lock();
        self.report(error);
        let diagnostics = self.take_diagnostics();
        if let Some(first) = first_error(&diagnostics) {
            let mut object = std::mem::take(&mut self.beside_error);
            object.extend([("error".into(), first.clone()), ("diagnostics".into(), json!(diagnostics))]);
            screen().pending.extend(format!("{}\n", Json::Object(object)).bytes());
        }
        exit(Status::of(error))
    }

    /// The same for a mistake in the command line. A request for help also ends here.
    pub fn fail_usage(&mut self, error: &clap::Error) -> ! {
        if error.use_stderr() && JSON.load(Ordering::Relaxed) {
            let text = error.to_string();
            let first = text.split("\n\n").next().unwrap_or_default().trim_start_matches("error: ");
            self.fail(&Error::mistake(first).help("`--help` lists the options"));
        }
        error.exit()
    }

    /// Shows a prompt and reads a line; `None` at the end of the input or on Ctrl-C. A line from a pipe is echoed.
    pub fn prompt(&mut self, prompt: &str) -> Result<Option<String>> {
        if io::stdin().is_terminal() && io::stdout().is_terminal() {
            return wait_for(Activity::Editing, || match self.edit_line(prompt) {
                Ok(line) => Ok(Some(line.trim().to_owned())),
                Err(ReadlineError::Eof | ReadlineError::Interrupted) => Ok(None),
                Err(error) => Err(io::Error::other(error)),
            });
        }
        screen().write(prompt.as_bytes());
        let mut line = Vec::new();
        wait_for(Activity::Reading, || io::stdin().lock().read_until(b'\n', &mut line))?;
        let text = text::decode_lossy(&line).trim().to_owned();
        if line.is_empty() || !io::stdin().is_terminal() {
            self.say(&text);
        }
        Ok((!line.is_empty()).then_some(text))
    }

    fn edit_line(&mut self, prompt: &str) -> rustyline::Result<String> {
        let editor = match &mut self.editor {
            Some(editor) => editor,
            empty => {
                empty.insert(DefaultEditor::with_config(rustyline::Config::builder().auto_add_history(true).build())?)
            }
        };
        editor.readline(prompt)
    }
}

impl Write for Console {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        screen().write(text);
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        screen().flush();
        Ok(())
    }
}

pub fn first_error(diagnostics: &[Json]) -> Option<&Json> {
    diagnostics.iter().find(|diagnostic| diagnostic["severity"] == "error")
}

/// All of standard input. It can be read once.
pub fn read_stdin() -> Result<Vec<u8>> {
    static USED: AtomicBool = AtomicBool::new(false);
    if USED.swap(true, Ordering::Relaxed) {
        return Err(Error::mistake("standard input can hold only one of the command's files")
            .help("name a file for the other; `judge` takes `--input FILE`"));
    }
    let mut input = Vec::new();
    wait_for(Activity::Reading, || io::stdin().read_to_end(&mut input))?;
    Ok(input)
}

/// Writes what is pending, and ends the process without dropping anything.
pub fn exit(status: Status) -> ! {
    let mut screen = screen();
    screen.flush();
    end(status)
}

/// The same after a failed allocation, so it must not allocate, or wait for ever for a lock that this thread may hold.
#[cold]
pub fn exit_out_of_memory() -> ! {
    const MESSAGE: &str = "the system refused to give more memory, so there is no answer";
    static ENDING: AtomicBool = AtomicBool::new(false);
    while ENDING.swap(true, Ordering::Relaxed) {
        std::thread::sleep(Duration::from_secs(1));
    }
    // The watcher thread holds the lock for a moment now and then.
    let screen =
        (0..200).find_map(|_| SCREEN.try_lock().inspect_err(|_| std::thread::sleep(Duration::from_millis(1))).ok());
    let mut stdout = io::stdout().lock();
    let _ = stdout.write_all(screen.as_ref().map_or(&[], |screen| &screen.pending));
    if JSON.load(Ordering::Relaxed) {
        let _ =
            writeln!(stdout, r#"{{"error":{{"severity":"error","message":"{MESSAGE}","line":null,"column":null}}}}"#);
    }
    let _ = stdout.flush();
    let _ =
        writeln!(io::stderr(), "error: {MESSAGE}\n  = help: raise `ulimit -v` or `ulimit -d`, or try a smaller start");
    end(Status::Limit)
}

fn end(status: Status) -> ! {
    kill_children();
    std::process::exit(status as i32)
}

impl Screen {
    fn write(&mut self, text: &[u8]) {
        if self.closed && self.stop_when_closed {
            end(Status::Done);
        }
        self.pending.extend_from_slice(text);
        if self.pending.len() >= BUFFER {
            self.flush();
        }
    }

    fn flush(&mut self) {
        self.progress = None;
        let mut stdout = io::stdout().lock();
        let written = stdout.write_all(&self.pending).and_then(|()| stdout.flush());
        self.pending.clear();
        match written {
            Ok(()) => {}
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => self.closed = true,
            Err(error) => {
                to_stderr(&format!("error: cannot write to standard output: {error}"));
                end(Status::Mistake)
            }
        }
    }

    fn remark(&mut self, text: &str) {
        self.flush();
        if !text.is_empty() {
            to_stderr(text);
        }
    }
}

fn screen() -> MutexGuard<'static, Screen> {
    SCREEN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn to_stderr(line: &str) {
    // There is nowhere left to report that standard error is closed.
    let _ = anstream::stderr().write_all(format!("{}\n", line.trim_end()).as_bytes());
}

fn wait_for<T>(activity: Activity, read: impl FnOnce() -> io::Result<T>) -> Result<T> {
    screen().flush();
    screen().activity = activity;
    let result = read();
    screen().activity = Activity::Working;
    result.map_err(|error| Error::mistake(format!("cannot read standard input: {error}")))
}

fn end_overrun(error: &Error) {
    if screen().activity != Activity::Editing {
        Console::default().fail(error)
    }
}

fn show_progress(now: Progress) {
    // The lock is held for long only while a pipe is full, and the watcher must not wait for that.
    let Ok(mut screen) = SCREEN.try_lock() else { return };
    if !screen.pending.is_empty() && io::stdout().is_terminal() {
        screen.flush();
    }
    if screen.activity == Activity::Working && io::stderr().is_terminal() {
        screen.progress.get_or_insert_with(|| ProgressLine::new(now)).update(now);
    }
}
