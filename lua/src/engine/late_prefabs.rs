//! Warning of a prefab that is declared after the map whose objects were meant to be its spawns.

use std::collections::BTreeMap;

use super::Engine;
use super::report::What;
use crate::diagnostic::Diagnostic;

#[derive(Clone, Default)]
pub(super) struct LatePrefabs {
    /// The classes that named no prefab, each with the first map that has it.
    maps: BTreeMap<String, String>,
    warnings: Vec<Diagnostic>,
}

impl Engine {
    /// Whether a class of objects in `map` names a prefab.
    pub fn is_prefab_for_map(&self, class: &str, map: &str) -> bool {
        let mut program = self.program_mut();
        let is_prefab = program.prefabs.contains_key(class);
        if !is_prefab && !program.late_prefabs.maps.contains_key(class) {
            program.late_prefabs.maps.insert(class.to_owned(), map.to_owned());
        }
        is_prefab
    }

    /// Call it as the top level declares a prefab.
    pub fn note_if_late(&self, prefab: &str) {
        let Some(map) = self.program_mut().late_prefabs.maps.remove(prefab) else { return };
        let warning =
            format!("prefab \"{prefab}\" is declared after {map} was loaded, so its objects there are not spawns");
        let warning = self.at_caller(Diagnostic::new(warning).help("move the prefab above `world:tiled`"));
        self.program_mut().late_prefabs.warnings.push(warning);
    }

    pub fn late_prefab_warnings(&self) -> Vec<Diagnostic> {
        self.program().late_prefabs.warnings.clone()
    }

    /// They are left out of the hash, which covers only what a script logs itself.
    pub fn report_late_prefabs(&self) {
        self.late_prefab_warnings().into_iter().for_each(|warning| self.report(None, What::Warn(warning)));
    }
}
