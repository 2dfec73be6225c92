//! Cuts the page that a pane asked for out of a longer list.

use super::frame::{Page, RowKey, Window};

/// The rows within a pane's height of its cursor: whichever way it has scrolled, those are all that it can show.
pub fn page<T>(total: usize, cursor: usize, height: u16, row: impl FnMut(usize) -> (RowKey, T)) -> Page<T> {
    let cursor = cursor.min(total.saturating_sub(1));
    let height = usize::from(height);
    let first = cursor.saturating_sub(height);
    let (keys, rows) = (first..total.min(cursor + height + 1)).map(row).unzip();
    Page { window: Window { total, first, cursor, keys }, rows }
}

/// Words that must all be in a row, whatever their case. One that starts with `!` must not be.
pub struct Filter(Vec<String>);

impl Filter {
    pub fn new(typed: &str) -> Self {
        Self(typed.split_whitespace().filter(|word| *word != "!").map(str::to_lowercase).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The row's text is built only if there is something to look for.
    pub fn admits(&self, text: impl FnOnce() -> String) -> bool {
        if self.is_empty() {
            return true;
        }
        let text = text().to_lowercase();
        self.0.iter().all(|word| word.strip_prefix('!').map_or(text.contains(word), |word| !text.contains(word)))
    }
}

/// Whether two paths name one thing, or one of them holds the other.
pub fn related(a: &str, b: &str) -> bool {
    let holds = |outer: &str, inner: &str| inner.strip_prefix(outer).is_some_and(|rest| rest.starts_with('/'));
    a == b || holds(a, b) || holds(b, a)
}
