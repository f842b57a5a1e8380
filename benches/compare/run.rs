//! Runs a program once, and measures it.

use std::fs::File;
use std::io::{self, Seek, Write};
use std::process::{Child, Command};
use std::time::Instant;

use crate::{Result, repository};

pub struct Run {
    pub wall_seconds: f64,
    pub cpu_seconds: f64,
    /// The peak resident size.
    pub mebibytes: f64,
    pub stdout: String,
    pub stderr: String,
}

/// zug on a bundled game, or a file in the repository. It stops by itself if it takes far too long.
pub fn zug(command: &str, game: &str, all_cores: bool) -> Command {
    let mut zug = Command::new(env!("CARGO_BIN_EXE_zug"));
    zug.current_dir(repository(""));
    zug.args([command, game, "--timeout", "120s"]);
    if !all_cores {
        zug.args(["--threads", "1"]);
    }
    zug
}

/// Files stand in for pipes, so that the program never waits for this one.
pub fn run(command: &mut Command, input: &str) -> Result<Run> {
    let (mut stdin, stdout, stderr) = (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
    stdin.write_all(input.as_bytes())?;
    stdin.rewind()?;
    command.stdin(stdin).stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
    let began = Instant::now();
    let (succeeded, cpu_seconds, mebibytes) = wait(command.spawn()?)?;
    let wall_seconds = began.elapsed().as_secs_f64();
    let (stdout, stderr) = (contents(stdout)?, contents(stderr)?);
    if !succeeded {
        let program = command.get_program().display();
        return Err(format!("{program} failed: {}", stderr.lines().next().unwrap_or("it said nothing")).into());
    }
    Ok(Run { wall_seconds, cpu_seconds, mebibytes, stdout, stderr })
}

pub fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<f64> = values.collect();
    values.sort_by(f64::total_cmp);
    (values[(values.len() - 1) / 2] + values[values.len() / 2]) / 2.0
}

fn contents(mut file: File) -> io::Result<String> {
    file.rewind()?;
    io::read_to_string(file)
}

/// Whether the child succeeded, its CPU seconds and its peak mebibytes.
#[cfg(unix)]
fn wait(child: Child) -> io::Result<(bool, f64, f64)> {
    let mut status = 0;
    // SAFETY: `rusage` is a struct of integers, for which zero is a value.
    let mut usage: libc::rusage = unsafe { std::mem::zeroed() };
    // SAFETY: both pointers are to live locals, and nothing else waits for this child.
    if unsafe { libc::wait4(child.id() as libc::pid_t, &mut status, 0, &mut usage) } < 0 {
        return Err(io::Error::last_os_error());
    }
    let seconds = |time: libc::timeval| time.tv_sec as f64 + time.tv_usec as f64 / 1e6;
    let per_mebibyte = if cfg!(target_os = "macos") { 1024.0 * 1024.0 } else { 1024.0 };
    Ok((status == 0, seconds(usage.ru_utime) + seconds(usage.ru_stime), usage.ru_maxrss as f64 / per_mebibyte))
}

#[cfg(not(unix))]
fn wait(mut child: Child) -> io::Result<(bool, f64, f64)> {
    child.kill()?;
    Err(io::Error::other("the benchmark measures time and memory only on Unix"))
}
