//! Lines up cells in columns, and decides what gives way when they do not fit.

use ratatui::text::{Line, Span};

use super::text;

#[derive(Clone, Copy)]
pub struct Column {
    right: bool,
    /// Keeps a column of changing numbers from shifting the others.
    at_least: usize,
    /// It may be cut, down to this width.
    floor: Option<usize>,
    is_path: bool,
    /// It may be left out; the lowest rank goes first.
    rank: Option<u8>,
}

impl Column {
    pub const LEFT: Self = Self { right: false, at_least: 0, floor: None, is_path: false, rank: None };
    pub const RIGHT: Self = Self { right: true, ..Self::LEFT };
    pub const PATH: Self = Self { floor: Some(14), is_path: true, ..Self::LEFT };
    pub const PROSE: Self = Self { floor: Some(10), ..Self::LEFT };

    pub const fn at_least(self, at_least: usize) -> Self {
        Self { at_least, ..self }
    }

    /// Optional columns go before this one is cut below `floor`.
    pub const fn whole_up_to(self, floor: usize) -> Self {
        Self { floor: Some(floor), ..self }
    }

    pub const fn optional(self, rank: u8) -> Self {
        Self { rank: Some(rank), ..self }
    }
}

pub fn lay<const N: usize>(rows: Vec<[Line<'static>; N]>, columns: [Column; N], width: usize) -> Vec<Line<'static>> {
    let natural: [usize; N] = std::array::from_fn(|at| match rows.iter().map(|row| row[at].width()).max() {
        None | Some(0) => 0,
        Some(widest) => widest.max(columns[at].at_least),
    });
    let gap = if total(&natural, 2) <= width { 2 } else { 1 };
    let widths = fit(natural, &columns, width);
    let lay_row = |row: [Line<'static>; N]| {
        let mut line = Line::default();
        for ((cell, column), width) in row.into_iter().zip(columns).zip(widths).filter(|(_, width)| *width > 0) {
            let cell = if column.is_path { text::cut_middle(cell, width) } else { text::cut(cell, width) };
            let slack = width.saturating_sub(cell.width());
            let (before, after) = if column.right { (slack, 0) } else { (0, slack) };
            let gap = if line.spans.is_empty() { 0 } else { gap };
            line.push_span(Span::raw(" ".repeat(gap + before)));
            line.spans.extend(cell.spans);
            line.push_span(Span::raw(" ".repeat(after)));
        }
        line
    };
    rows.into_iter().map(lay_row).collect()
}

fn total(widths: &[usize], gap: usize) -> usize {
    widths.iter().filter(|width| **width > 0).map(|width| width + gap).sum::<usize>().saturating_sub(gap)
}

/// Leaves out optional columns until the rest could fit, then narrows the widest of those that can be cut.
fn fit<const N: usize>(mut widths: [usize; N], columns: &[Column; N], room: usize) -> [usize; N] {
    let narrowest = |widths: &[usize; N]| -> [usize; N] {
        std::array::from_fn(|at| columns[at].floor.map_or(widths[at], |floor| floor.min(widths[at])))
    };
    while total(&narrowest(&widths), 1) > room {
        let optional = (0..N).filter(|at| widths[*at] > 0 && columns[*at].rank.is_some());
        let Some(least_needed) = optional.min_by_key(|at| columns[*at].rank) else { break };
        widths[least_needed] = 0;
    }
    widths = widths.map(|width| width.min(room));
    for _ in room..total(&widths, 1) {
        let cuttable = (0..N).filter(|at| widths[*at] > 1 && columns[*at].floor.is_some());
        let Some(widest) = cuttable.max_by_key(|at| widths[*at]) else { break };
        widths[widest] -= 1;
    }
    widths
}
