//! A scratch folder, and the binary to run in it.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use tempfile::TempDir;

pub struct Yard(TempDir);

/// A call that has ended.
pub struct Done {
    call: String,
    code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Yard {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let yard = Self(TempDir::new().unwrap());
        for (name, text) in files {
            yard.write(name, text);
        }
        yard
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    /// Writes in one step, so that a call that is watching never finds the file empty.
    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(".draft"), text).unwrap();
        fs::rename(self.path(".draft"), self.path(name)).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// `ruleyard` with the words of `call`.
    pub fn command(&self, call: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ruleyard"));
        command.args(call.split_whitespace()).current_dir(&self.0).stdin(Stdio::null()).env_remove("RUST_LOG");
        command
    }

    pub fn call(&self, call: &str) -> Done {
        Done::of(call, &mut self.command(call))
    }
}

impl Done {
    pub fn of(call: &str, command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        Self { call: call.to_owned(), code: output.status.code(), out, err }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{}", self.story());
        self
    }

    /// Each of `parts` is on standard output.
    #[track_caller]
    pub fn prints(self, parts: &[&str]) -> Self {
        assert_eq!(parts.iter().find(|part| !self.out.contains(*part)), None, "{}", self.story());
        self
    }

    /// Each of `parts` is on standard error.
    #[track_caller]
    pub fn complains(self, parts: &[&str]) -> Self {
        assert_eq!(parts.iter().find(|part| !self.err.contains(*part)), None, "{}", self.story());
        self
    }

    fn story(&self) -> String {
        format!("\n$ ruleyard {}\n{}{}", self.call, self.out, self.err)
    }
}
