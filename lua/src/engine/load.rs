//! Running a script's top level.

use mlua::{ChunkMode, Function, Lua, Table};
use ruleyard_runtime::{Id, Kind, Random, World};

use super::{Declaration, Engine, Record, Result, Stage};
use crate::diagnostic::Diagnostic;
use crate::formats::files::Files;
use crate::formats::syntax::constants::without_constants;
use crate::formats::tuning;

impl Engine {
    /// Compiles one of the scenario's files, or gives `None` if there is none.
    pub fn compile(&self, lua: &Lua, name: &str, env: &Table) -> Result<Option<Function>> {
        let Some(text) = self.stage.borrow().files.read(name)? else { return Ok(None) };
        self.stage.borrow_mut().sources.add(name, &text);
        let compile = |text: &str| {
            let chunk = lua.load(text).set_name(format!("@{name}")).set_mode(ChunkMode::Text);
            chunk.set_environment(env.clone()).into_function()
        };
        // The text as written comes first, since it is an error to assign to a constant.
        let chunk = compile(&text).and_then(|chunk| without_constants(&text).map_or(Ok(chunk), |text| compile(&text)));
        chunk.map(Some).map_err(|error| {
            let diagnostic = self.locate(lua, error.into());
            let help = diagnostic.help.clone().unwrap_or_else(|| syntax_help(&diagnostic).to_owned());
            diagnostic.help(help).into()
        })
    }

    /// Puts an empty world and stage in place, and returns those that were there.
    pub fn swap_in_scratch(&self, lua: &Lua, files: Files, seed: u64) -> Result<(World, Stage)> {
        let mut world = World::new(seed);
        world.keep_the_gone();
        let stage = Stage::new(lua, files, seed)?;
        Ok((self.world.replace(world), self.stage.replace(stage)))
    }

    /// Makes the current stage's globals and string methods the ones in force.
    pub fn enter_realm(&self, lua: &Lua) -> Result<()> {
        let realm = self.stage.borrow().realm.clone();
        Ok(self.library.call(lua, "lib.sandbox", "enter", realm)?)
    }

    /// Runs the script, and the test file if there is one, against an empty world.
    pub fn declare(&self, lua: &Lua) -> Result<Declaration> {
        {
            let mut declaring = self.declaring.borrow_mut();
            declaring.loading = true;
            declaring.open(Random::new(self.world.borrow().config().seed).keyed("declare"), None);
            declaring.add(Record::bare(Id::WORLD, Kind::World, "world"));
            declaring.add(Record::bare(Id::MAIN, Kind::Room, "main"));
        }
        let ran = self.run_top_level(lua);
        let ran = self.halted.borrow().clone().map_or(ran, |limit| Err(limit.into()));
        self.conclude(lua, ran).map_err(|trouble| self.locate(lua, trouble).into())
    }

    fn run_top_level(&self, lua: &Lua) -> Result<()> {
        self.enrol(lua, Id::MAIN)?;
        let realm: Table = self.library.call(lua, "lib.sandbox", "open", self.enrol(lua, Id::WORLD)?)?;
        self.stage.borrow_mut().realm = realm.clone();
        self.enter_realm(lua)?;
        let files = self.stage.borrow().files.clone();
        for name in std::iter::once(files.script()).chain(self.setup.test_file.as_deref()) {
            let missing = || Diagnostic::new(format!("there is no file `{name}`")).in_file(name);
            let chunk = self.compile(lua, name, &realm.raw_get("env")?)?.ok_or_else(missing)?;
            self.library.guarded.call::<()>(chunk)?;
        }
        if !self.stage.borrow().tuned {
            tuning::unused(&files, &self.setup.overrides)?;
        }
        Ok(())
    }
}

impl Stage {
    /// Takes the files of a new load. A module that only play had required is required afresh if its text has changed.
    pub fn take_files(&mut self, scratch: &Self) -> Result<()> {
        let old = std::mem::replace(&mut self.files, scratch.files.clone());
        self.sources = scratch.sources.clone();
        for (module, file) in std::mem::take(&mut self.played_modules) {
            match (old.read(&file), self.files.read(&file)) {
                (Ok(before), Ok(Some(text))) if before.as_ref() == Some(&text) => {
                    self.sources.add(&file, &text);
                    self.played_modules.push((module, file));
                }
                _ => self.realm.raw_get::<Table>("modules")?.raw_set(&*module, mlua::Nil)?,
            }
        }
        Ok(())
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
