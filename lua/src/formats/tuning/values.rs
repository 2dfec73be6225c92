//! The tuning that a load ended up with, and the file that would give it again.

use super::overlay::{find, join};
use super::{Overrides, apply};
use crate::diagnostic::Diagnostic;
use crate::formats::data::Data;
use crate::formats::files::Files;

/// A script's defaults, and its values once all has been laid over them.
#[derive(Clone, Debug)]
pub struct Tuning {
    defaults: Data,
    pub(crate) values: Data,
}

impl Tuning {
    pub(crate) fn new(defaults: Data, files: &Files, overrides: &Overrides) -> Result<Self, Diagnostic> {
        Ok(Self { values: apply(defaults.clone(), files, overrides)?, defaults })
    }

    /// The value of a key such as `gun.range`.
    pub fn get(&self, key: &str) -> Option<Data> {
        find(&mut self.values.clone(), "", key).ok().cloned()
    }

    /// A tuning file that gives these values. It has those that differ from the defaults, and the keys to `keep`.
    pub fn to_yaml(&self, keep: &[&str]) -> Result<String, Diagnostic> {
        let changes = changes(&self.defaults, &self.values, "", keep).unwrap_or(Data::Map(Vec::new()));
        serde_yaml::to_string(&changes).map_err(|error| Diagnostic::new(format!("cannot write the tuning: {error}")))
    }
}

/// A file replaces a list whole, and changes a table key by key.
fn changes(default: &Data, value: &Data, path: &str, keep: &[&str]) -> Option<Data> {
    let within = |key: &dyn std::fmt::Display| join(path, &key.to_string());
    let pairs: Vec<_> = match (default, value) {
        (Data::Map(defaults), Data::Map(values)) if !defaults.is_empty() => {
            let changed = |((key, default), (_, value)): (&(Data, Data), &(Data, Data))| {
                Some((key.clone(), changes(default, value, &within(key), keep)?))
            };
            defaults.iter().zip(values).filter_map(changed).collect()
        }
        (Data::List(defaults), Data::List(values)) if path.is_empty() => {
            let changed = |(number, (default, value))| {
                Some((Data::Int(number), changes(default, value, &within(&number), keep)?))
            };
            (1..).zip(defaults.iter().zip(values)).filter_map(changed).collect()
        }
        _ => {
            let is_kept = keep.iter().any(|key| *key == path || key.starts_with(&join(path, "")));
            return (is_kept || default != value).then(|| value.clone());
        }
    };
    (!pairs.is_empty()).then_some(Data::Map(pairs))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::data::from_json;

    #[test]
    fn the_file_gives_the_same_values_and_leaves_the_defaults_out() {
        let defaults =
            from_json(r#"{"gun": {"range": 5, "name": "a", "hot": false}, "waves": [1, 2], "kept": 3, "rest": 4}"#);
        let load = |yaml: &str, overrides: &Overrides| {
            let files = Files::in_memory("a.lua", [("a.yaml".into(), yaml.into())]);
            Tuning::new(defaults.clone().unwrap(), &files, overrides).unwrap()
        };
        let tuned = load("gun: { range: .inf }", &Overrides::default().set("gun.name", "007: #x").set("waves.2", "9"));
        assert_eq!(tuned.get("waves.2"), Some(Data::Int(9)));
        let yaml = tuned.to_yaml(&["kept"]).unwrap();
        assert_eq!(load(&yaml, &Overrides::default()).values, tuned.values, "{yaml}");
        assert!(yaml.contains("kept: 3") && !yaml.contains("rest") && !yaml.contains("hot"), "{yaml}");
    }
}
