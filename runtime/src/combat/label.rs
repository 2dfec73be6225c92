//! The names of hits.

use std::num::NonZeroU32;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use crate::error::invalid;
use crate::world::MAX_NAME_BYTES;
use crate::{Result, World};

/// Each is kept for the whole run, so that a hit can stay plain data.
const MAX_LABELS: usize = 100_000;

/// Stands for the name of a hit, in the world that [made](World::make_label) it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(NonZeroU32);

#[derive(Clone, Debug, Default)]
pub(super) struct Labels {
    texts: Vec<Arc<str>>,
    by_text: FxHashMap<Arc<str>, Label>,
}

pub(crate) fn check_label(text: &str) -> Result<()> {
    if text.len() <= MAX_NAME_BYTES {
        return Ok(());
    }
    invalid(format!("`label` is {} bytes long", text.len()), format!("use at most {MAX_NAME_BYTES}"))
}

impl World {
    /// The label for a text. One text always gives the same label.
    pub fn make_label(&mut self, text: &str) -> Result<Label> {
        if let Some(&label) = self.combat.labels.by_text.get(text) {
            return Ok(label);
        }
        check_label(text)?;
        if self.combat.labels.texts.len() >= MAX_LABELS {
            return invalid(
                format!("`label` cannot be \"{text:.80}\": the limit of {MAX_LABELS} different labels was passed"),
                "name the kind of hit, and put what differs from hit to hit in its `data`",
            );
        }
        let labels = Arc::make_mut(&mut self.combat.labels);
        let label = Label(NonZeroU32::MIN.saturating_add(labels.texts.len() as u32));
        let text = Arc::<str>::from(text);
        labels.texts.push(text.clone());
        labels.by_text.insert(text, label);
        Ok(label)
    }

    /// The text of a label.
    pub fn label_text(&self, label: Label) -> Option<&Arc<str>> {
        self.combat.labels.texts.get(label.0.get() as usize - 1)
    }
}
