//! What belongs to one load of a scenario, beside its world and its Lua values.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use ruleyard_runtime::{Id, Random};
use rustc_hash::FxHashMap;

use super::aliases::Aliases;
use super::late_prefabs::LatePrefabs;
use super::sources::{SourceLine, Sources};
use crate::formats::data::Data;
use crate::formats::files::Files;
use crate::formats::tuning::Tuning;
use crate::schema::options::Options;

/// A module that was first required during play.
#[derive(Clone)]
pub(crate) struct PlayedModule {
    pub name: Arc<str>,
    pub file: Arc<str>,
    /// The least age of what it made.
    pub born: i64,
}

#[derive(Clone)]
pub(crate) struct Program {
    pub(super) files: Files,
    pub(super) sources: Sources,
    pub(super) prefabs: BTreeMap<Arc<str>, Rc<Options>>,
    pub(super) aliases: Aliases,
    pub(super) late_prefabs: LatePrefabs,
    /// Where each thing was made, by its index.
    origins: Vec<Option<SourceLine>>,
    /// The same for a few things, where the setup is not reloadable.
    pub(super) sampled_origins: FxHashMap<Id, SourceLine>,
    /// The stream of `math.random` during play.
    pub(super) random: Random,
    pub(super) played_modules: Vec<PlayedModule>,
    pub(super) tuned: bool,
    pub tuning: Option<Arc<Tuning>>,
    asked_seed: Option<u64>,
    results: Option<Vec<(String, Data)>>,
    pub(super) tests: Vec<String>,
}

impl Program {
    pub(super) fn new(files: Files, seed: u64) -> Self {
        Self {
            files,
            sources: Sources::default(),
            prefabs: BTreeMap::new(),
            aliases: Aliases::default(),
            late_prefabs: LatePrefabs::default(),
            origins: Vec::new(),
            sampled_origins: FxHashMap::default(),
            random: Random::new(seed).keyed("play"),
            played_modules: Vec::new(),
            tuned: false,
            tuning: None,
            asked_seed: None,
            results: None,
            tests: Vec::new(),
        }
    }

    pub fn files(&self) -> &Files {
        &self.files
    }

    pub fn sources(&self) -> &Sources {
        &self.sources
    }

    pub fn prefabs(&self) -> &BTreeMap<Arc<str>, Rc<Options>> {
        &self.prefabs
    }

    /// Sets or removes the options of a prefab, and returns those that it had.
    pub fn replace_prefab(&mut self, name: &Arc<str>, options: Option<Rc<Options>>) -> Option<Rc<Options>> {
        match options {
            Some(options) => self.prefabs.insert(name.clone(), options),
            None => self.prefabs.remove(name),
        }
    }

    /// The prefab of an object that has a name of its own.
    pub fn alias(&self, id: Id) -> Option<&Arc<str>> {
        self.aliases.get(id)
    }

    pub fn set_alias(&mut self, id: Id, prefab: Arc<str>) {
        self.aliases.insert(id, prefab);
    }

    pub fn origin(&self, id: Id) -> Option<&SourceLine> {
        self.origins.get(id.index())?.as_ref()
    }

    pub fn set_origin(&mut self, id: Id, origin: Option<SourceLine>) {
        if self.origins.len() <= id.index() {
            self.origins.resize(id.index() + 1, None);
        }
        self.origins[id.index()] = origin;
    }

    /// Gives each origin the number that its line has after a save.
    pub fn move_origins(&mut self, number: impl Fn(&SourceLine) -> u32) {
        self.origins.iter_mut().flatten().for_each(|origin| origin.number = number(origin));
    }

    pub fn played_modules(&self) -> &[PlayedModule] {
        &self.played_modules
    }

    /// Notes that `tuning` has been called, and says whether it had been before.
    pub fn mark_tuned(&mut self) -> bool {
        std::mem::replace(&mut self.tuned, true)
    }

    /// The seed that the script has configured.
    pub fn asked_seed(&self) -> Option<u64> {
        self.asked_seed
    }

    pub fn ask_for_seed(&mut self, seed: u64) {
        self.asked_seed = Some(seed);
    }

    /// What was passed to `world:finish`.
    pub fn results(&self) -> Option<&[(String, Data)]> {
        self.results.as_deref()
    }

    pub fn set_results(&mut self, results: Vec<(String, Data)>) {
        self.results = Some(results);
    }

    pub fn tests(&self) -> &[String] {
        &self.tests
    }
}
