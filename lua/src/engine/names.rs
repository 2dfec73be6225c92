//! Options that name a room, a portal or a prefab, which may be declared further down.

use std::sync::Arc;

use ruleyard_runtime::{Id, Kind};

use super::{Engine, SourceLine};
use crate::diagnostic::Diagnostic;
use crate::error::Result;
use crate::schema::options::Options;
use crate::schema::val::Val;

/// A name that can be checked only once all is declared.
pub(super) struct ForwardReference {
    id: Id,
    name: Arc<str>,
    origin: Option<SourceLine>,
    /// The map that gave the name, if no script did.
    map: Option<String>,
}

impl Engine {
    /// Turns the names that options may hold into things. Returns one that has to wait until all is declared.
    pub(super) fn resolve_names(&self, kind: Kind, holder: Id, options: &mut Options) -> Result<Option<Arc<str>>> {
        if matches!(kind, Kind::Object | Kind::Portal)
            && let Some(Val::Text(name)) = options.get(kind, "room")
        {
            options.set(kind, "room", self.find_or_suggest(Id::WORLD, &name.clone(), Kind::Room)?.into());
        }
        let option = match kind {
            Kind::Portal => "to",
            Kind::Emitter => "prefab",
            _ => return Ok(None),
        };
        let Some(Val::Text(name)) = options.get(kind, option).cloned() else { return Ok(None) };
        let found = if kind == Kind::Portal {
            self.find_or_suggest(holder, &name, kind).map(Val::from)
        } else {
            self.prefab(&name).map(|_| name.clone().into())
        };
        match found {
            Ok(value) => options.set(kind, option, value),
            Err(error) if !self.is_declaring() => return Err(error),
            Err(_) => {
                if kind == Kind::Portal {
                    options.remove(kind, option);
                }
                return Ok(Some(name));
            }
        }
        Ok(None)
    }

    /// The thing of a kind at `path`, from the world or else from `near`.
    pub fn find_or_suggest(&self, near: Id, path: &str, kind: Kind) -> Result<Id> {
        let world = self.world();
        let main = (kind == Kind::Room && path == "main").then_some(Id::MAIN);
        let found = [Id::WORLD, near]
            .into_iter()
            .filter_map(|holder| world.find(holder, path))
            .chain(main)
            .find(|&id| world.kind(id) == Some(kind));
        found.ok_or_else(|| {
            let paths: Vec<String> = world.list(kind).iter().map(|&id| world.path(id)).collect();
            let problem = Diagnostic::new(format!("there is no {} `{path}`", kind.name()));
            problem.help(format!("make the {} too", kind.name())).suggest(path, paths.iter().map(String::as_str)).into()
        })
    }

    pub(super) fn resolve_later(&self, id: Id, name: Option<Arc<str>>) {
        if let Some(name) = name {
            self.declaring.borrow_mut().forward_references.push(ForwardReference {
                id,
                name,
                origin: self.caller(),
                map: None,
            });
        }
    }

    /// Says that the name which `id` has just left for later, if it has, came from a map.
    pub fn attribute_reference_to_map(&self, id: Id, map: &str) {
        if let Some(reference) =
            self.declaring.borrow_mut().forward_references.last_mut().filter(|reference| reference.id == id)
        {
            reference.map = Some(map.to_owned());
        }
    }

    pub(super) fn resolve_forward_references(&self) -> Result<()> {
        let references = std::mem::take(&mut self.declaring.borrow_mut().forward_references);
        for ForwardReference { id, name, origin, map } in references {
            let kind = self.world().kind(id);
            let holder = self.world().holder(id).unwrap_or(Id::WORLD);
            let resolved = match kind {
                Some(Kind::Portal) => self
                    .find_or_suggest(holder, &name, Kind::Portal)
                    .and_then(|to| self.write_one(id, Kind::Portal, "to", to)),
                _ => self.prefab(&name).map(drop),
            };
            if let Err(error) = resolved {
                let diagnostic = error.about(|| self.describe(id)).into_diagnostic();
                return Err(match (map, origin) {
                    (Some(map), _) => diagnostic.in_file(map),
                    (None, Some(line)) => self.at_line(diagnostic, &line),
                    (None, None) => diagnostic,
                }
                .into());
            }
        }
        Ok(())
    }
}
