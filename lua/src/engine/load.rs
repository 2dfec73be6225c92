//! Running a script's top level.

use std::sync::Arc;

use ruleyard_runtime::{Id, Kind, Random, World};

use super::{Declaration, Engine, Program, Record, Root};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::formats::files::Files;
use crate::formats::syntax::constants::without_constants;
use crate::formats::tuning;
use crate::vm::{Function, Table, Value};

/// A world and a program that are not the engine's present ones. A reload declares on a second pair.
pub(crate) struct Loaded<'a> {
    world: World,
    program: Program,
    roots: [Value<'a>; Root::OF_PROGRAM.len()],
}

impl<'a> Loaded<'a> {
    pub fn program(&self) -> &Program {
        &self.program
    }

    pub fn sandbox(&self) -> &Value<'a> {
        &self.roots[Root::Sandbox as usize]
    }
}

impl Engine {
    /// Compiles one of the scenario's files, or gives `None` if there is none.
    fn compile(&self, name: &str, globals: &Table) -> Result<Option<Function<'_>>> {
        let Some(text) = self.program().files.read(name)? else { return Ok(None) };
        self.program_mut().sources.add(name, &text);
        let compile = |text: &str| self.lua.compile(&format!("@{name}"), text, globals);
        // The text as written comes first, since it is an error to assign to a constant.
        let chunk = compile(&text).and_then(|chunk| without_constants(&text).map_or(Ok(chunk), |text| compile(&text)));
        chunk.map(Some).map_err(|error| {
            let diagnostic = self.locate(error);
            let help = diagnostic.help.clone().unwrap_or_else(|| syntax_help(&diagnostic).to_owned());
            diagnostic.help(help).into()
        })
    }

    /// Compiles `file` as the module `name`, or gives `None` if there is no such file.
    pub fn compile_module(&self, name: &Arc<str>, file: &str, globals: &Table) -> Result<Option<Function<'_>>> {
        let chunk = self.compile(file, globals)?;
        if chunk.is_some() && !self.is_loading() {
            self.program_mut().played_modules.push((name.clone(), file.to_owned()));
        }
        Ok(chunk)
    }

    /// Puts an empty world and program in place, and returns those that were there.
    pub fn swap_in_empty(&self, files: Files, seed: u64) -> Loaded<'_> {
        let mut world = World::new(seed);
        world.keep_the_gone();
        let searches = self.searches.clone();
        world.set_interrupt(Arc::new(move |search| searches.must_stop(search)));
        let roots = Root::OF_PROGRAM.map(|_| Value::Table(self.lua.table()));
        self.exchange(Loaded { world, program: Program::new(files, seed), roots })
    }

    /// Puts back what [`swap_in_empty`](Self::swap_in_empty) returned, and returns what has been declared since.
    pub fn swap_back(&self, loaded: Loaded) -> Result<Loaded<'_>> {
        let declared = self.exchange(loaded);
        self.enter_sandbox().map(|()| declared)
    }

    fn exchange(&self, Loaded { world, program, roots }: Loaded) -> Loaded<'_> {
        let old_roots = Root::OF_PROGRAM.map(|root| self.root(root));
        Root::OF_PROGRAM.into_iter().zip(roots).for_each(|(root, value)| self.set_root(root, value));
        Loaded { world: self.world.replace(world), program: self.program.replace(program), roots: old_roots }
    }

    /// Makes the present program's globals and string methods the ones in force.
    fn enter_sandbox(&self) -> Result<()> {
        self.call_library("lib.sandbox", "enter", &[&self.root(Root::Sandbox)]).map(drop)
    }

    /// Runs the script, and the test file if there is one, against an empty world.
    pub fn declare(&self) -> Result<Declaration> {
        {
            let mut declaring = self.declaring.borrow_mut();
            declaring.loading = true;
            declaring.open(Random::new(self.world().config().seed).keyed("declare"), None);
            declaring.add(Record::bare(Id::WORLD, Kind::World, "world"));
            declaring.add(Record::bare(Id::MAIN, Kind::Room, "main"));
        }
        let ran = self.run_top_level();
        let ran = self.halted.borrow().clone().map_or(ran, |limit| Err(limit.into()));
        self.end_declaration(ran).map_err(|error| self.locate(error).into())
    }

    fn run_top_level(&self) -> Result<()> {
        self.create_handle(Id::MAIN)?;
        let world = self.create_handle(Id::WORLD)?;
        self.set_root(Root::Sandbox, self.library_table("lib.sandbox", "open", &[&world])?);
        self.enter_sandbox()?;
        let files = self.program().files.clone();
        for name in std::iter::once(files.script()).chain(self.setup.test_file.as_deref()) {
            let missing = || Diagnostic::new(format!("there is no file `{name}`")).in_file(name);
            let chunk = self.compile(name, &self.sandbox_table("env"))?.ok_or_else(missing)?;
            self.lua.call_script(&chunk, &[])?;
        }
        if !self.program().tuned {
            tuning::unused(&files, &self.setup.overrides)?;
        }
        Ok(())
    }

    pub fn add_test(&self, name: String, body: &Function) {
        let mut program = self.program_mut();
        program.tests.push(name);
        self.table(Root::Tests).set_index(program.tests.len() as i64, body);
    }

    /// Takes the files of a new load. A module that only play had required is required afresh if its text has changed.
    pub fn take_files(&self, new: &Program) {
        let mut program = self.program_mut();
        let old = std::mem::replace(&mut program.files, new.files.clone());
        program.sources = new.sources.clone();
        program.late_prefabs = new.late_prefabs.clone();
        for (module, file) in std::mem::take(&mut program.played_modules) {
            match (old.read(&file), new.files.read(&file)) {
                (Ok(before), Ok(Some(text))) if before.as_ref() == Some(&text) => {
                    program.sources.add(&file, &text);
                    program.played_modules.push((module, file));
                }
                _ => self.sandbox_table("modules").set_field(&module, Value::Nil),
            }
        }
    }
}

/// Lua shows a character that it does not know as a byte, and text pasted from a page is full of them.
fn syntax_help(error: &Diagnostic) -> &'static str {
    let source = error.source.as_deref().unwrap_or_default();
    if !error.message.contains("near '<\\") || source.is_ascii() {
        "fix the Lua syntax here, or just before"
    } else if source.contains('\u{a0}') {
        "this line has a no-break space; type a plain one"
    } else if source.contains(['“', '”', '‘', '’']) {
        "this line has curly quotes; type straight ones"
    } else {
        "outside strings and comments Lua takes only ASCII; write such a key as t[\"é\"]"
    }
}
