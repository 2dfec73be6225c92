//! Running a script's top level.

use std::sync::Arc;

use ruleyard_runtime::{Id, Kind, Random, World};

use super::{Declaration, Engine, PlayedModule, Program, Record, Root};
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

    pub fn chunks(&self) -> &Table<'a> {
        self.roots[Root::Chunks as usize].as_table().expect("this root is a table")
    }
}

impl Engine {
    /// Compiles one of the scenario's files, or gives `None` if there is none.
    pub fn compile(&self, name: &str, globals: &Table) -> Result<Option<Function<'_>>> {
        let Some(text) = self.program().files.read(name)? else { return Ok(None) };
        self.program_mut().sources.add(name, &text);
        let compile = |text: &str| self.lua.compile(&format!("@{name}"), text, globals);
        // The text as written comes first, since it is an error to assign to a constant.
        let chunk = compile(&text).and_then(|chunk| without_constants(&text).map_or(Ok(chunk), |text| compile(&text)));
        if let Some(chunk) = chunk.as_ref().ok().filter(|_| self.setup.reloadable) {
            self.table(Root::Chunks).set_field(name, chunk);
            if self.is_loading() {
                self.lua.watch_locals(chunk);
            }
        }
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
            let played = &mut self.program_mut().played_modules;
            played.retain(|module| module.name != *name);
            played.push(PlayedModule { name: name.clone(), file: file.into(), born: self.lua.next_age() });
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

    /// Runs the script, and the test file if there is one, against an empty world. `numbers` are
    /// [planned](Self::plan_numbers).
    pub fn declare(&self, numbers: &[i64]) -> Result<Declaration> {
        self.plan_numbers(numbers);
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

    /// Runs the chunk of a module that play has required, as a declaration of its own.
    pub fn declare_module(&self, module: &PlayedModule, chunk: &Function) -> Result<Declaration> {
        let random = Random::new(self.world().config().seed).keyed(&*module.name);
        self.declaring.borrow_mut().open(random, None);
        let ran = self.lua.call_script(chunk, &[&&*module.name, &&*module.file]).map(|result| {
            if !result.is_nil() {
                self.sandbox_table("modules").set_field(&module.name, result);
            }
        });
        self.end_declaration(ran)
    }

    /// Takes the files of a new load, with the modules that are still play's own.
    pub fn take_files(&self, new: &Loaded, played_modules: Vec<PlayedModule>) {
        let mut program = self.program_mut();
        program.files = new.program.files.clone();
        program.sources = new.program.sources.clone();
        program.late_prefabs = new.program.late_prefabs.clone();
        program.played_modules = played_modules;
        self.set_root(Root::Chunks, new.chunks());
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
