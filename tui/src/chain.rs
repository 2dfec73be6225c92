//! How the links of a chain of causes line up.

use ruleyard_lua::{Link, printable};
use unicode_width::UnicodeWidthStr;

use crate::events::clock;

/// A longer title pushes its own detail along, and not all the others.
const MAX_TITLE_WIDTH: usize = 32;
const GAP: &str = "  ";

pub(crate) struct Columns {
    time: usize,
    title: usize,
}

impl Columns {
    /// No title that is wider than `room` widens its column.
    pub(crate) fn of(links: &[Link], room: usize) -> Self {
        let widths = links.iter().filter(|link| !link.detail.is_empty()).map(|link| printable(&link.title).width());
        Self {
            time: links.first().map_or(0, |link| clock(link.time).len()),
            title: widths.filter(|&width| width <= MAX_TITLE_WIDTH.min(room)).max().unwrap_or(0),
        }
    }

    /// Where titles start.
    pub(crate) fn indent(&self) -> usize {
        self.time + GAP.len()
    }

    /// Where details start, but for those after a long title.
    pub(crate) fn detail_indent(&self) -> usize {
        self.indent() + self.title + GAP.len()
    }

    /// A link's time, up to where its title starts.
    pub(crate) fn time(&self, link: &Link) -> String {
        format!("{:>width$}{GAP}", clock(link.time), width = self.time)
    }

    /// A link's title, up to where its detail starts.
    pub(crate) fn title(&self, link: &Link) -> String {
        let title = printable(&link.title);
        format!("{title}{}{GAP}", " ".repeat(self.title.saturating_sub(title.width())))
    }
}

/// What to say of a chain from a past that came out otherwise.
pub(crate) fn doubt(tick: u64) -> String {
    format!("played again, tick {tick} differs, so this may be untrue")
}
