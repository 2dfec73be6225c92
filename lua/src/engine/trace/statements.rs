//! The facts of statements: writes to the fields of things, and calls of their methods.

use std::sync::Arc;

use ruleyard_runtime::cause::{Cause, Causes, Note};
use ruleyard_runtime::{EventKind, Hit, Id};

use crate::engine::{Engine, SourceLine};
use crate::formats::syntax::excerpt::{assignment_on, call_on};

/// What a statement does to a thing.
#[derive(Clone, Copy)]
pub(crate) enum Statement {
    Write(&'static str),
    Call(&'static str),
}

/// Cuts a statement to a length that leaves room for the rest of a link.
pub(super) fn shortened(text: &str) -> Arc<str> {
    const MAX_LETTERS: usize = 120;
    match text.trim().char_indices().nth(MAX_LETTERS) {
        Some((at, _)) => format!("{}…", &text.trim()[..at]).into(),
        None => text.trim().into(),
    }
}

impl Engine {
    /// Does `work` as the effect of the statement that is running.
    #[cold]
    pub fn trace_statement<R>(&self, id: Id, statement: Statement, work: impl FnOnce() -> R) -> R {
        self.probe_script();
        let lines = self.lines(false);
        let fact = lines.first().map(|line| {
            let event = if let Statement::Write(_) = statement { "write" } else { "call" };
            let detail = Some(self.excerpt(line, id, statement));
            self.add_statement(Note { event, subject: Some(id), detail, ..Note::default() }, &lines)
        });
        // A line of the console stands for its own statements.
        let fact = fact.or_else(|| self.world().cause());
        let before = self.world_mut().set_cause(fact.clone());
        let result = work();
        self.world_mut().set_cause(before);
        if let Some(fact) = fact {
            self.probe_statement(&fact);
            if matches!(statement, Statement::Call("finish")) {
                self.note_event(id, EventKind::Finish, &fact);
            }
        }
        match statement {
            Statement::Call("detected" | "found") => self.trace_read(id, "value"),
            Statement::Call(name @ ("has" | "effects")) => self.trace_read(id, name),
            _ => {}
        }
        result
    }

    /// Called as a `damage` handler writes the amount of its hit.
    #[cold]
    pub fn trace_hit_changed(&self, hit: &Hit) {
        self.trace_statement(hit.target, Statement::Write("amount"), || self.world_mut().trace_hit_changed(hit));
    }

    /// Adds the fact of the statement at the end of these calls.
    pub(super) fn add_statement(&self, mut note: Note, lines: &[SourceLine]) -> Cause {
        note.line = lines.first().map(|line| (line.file.clone(), line.number));
        let mut causes: Causes = self.trace().run.iter().flat_map(|run| run.causes_at(lines)).collect();
        let mut world = self.world_mut();
        causes.extend(world.cause());
        world.add_fact(note, causes)
    }

    /// Where the line does not show it, as for code from before a save, it is written out from what it does.
    fn excerpt(&self, line: &SourceLine, id: Id, statement: Statement) -> Arc<str> {
        let (Statement::Write(name) | Statement::Call(name)) = statement;
        let key = (line.clone(), name);
        if let Some(known) = self.trace().excerpts.get(&key) {
            return known.clone();
        }
        let program = self.program();
        let text = program.sources.line(line).unwrap_or_default();
        let (cut, written_out) = match statement {
            Statement::Write(_) => (assignment_on(text, name), format!(".{name} = …")),
            Statement::Call(_) => (call_on(text, name), format!(":{name}(…)")),
        };
        match cut {
            Some(cut) => self.trace_mut().excerpts.entry(key).or_insert(shortened(&cut)).clone(),
            None => (self.world().path(id) + &written_out).into(),
        }
    }
}
