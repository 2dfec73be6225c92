//! The rows of the Why pane. Lines are wrapped and never cut, since the end of one may be the answer.

use ruleyard_lua::{Diagnostic, Link, printable};
use unicode_width::UnicodeWidthStr;

use crate::chain::Columns;
use crate::dashboard::frame::{Anchor, Frame, LinkRow, RowKey, Tone};
use crate::dashboard::paging::{self, Filter};
use crate::dashboard::pane::Pane;
use crate::dashboard::request::Request;
use crate::dashboard::view::wrap;

/// A detail with less room than this beside its title goes under it.
const MIN_DETAIL_WIDTH: usize = 16;

/// What is known of the last question.
pub struct Explanation {
    /// The question, in words.
    pub asked: String,
    /// Newest first, or why there is none.
    pub chain: Result<Vec<Link>, Diagnostic>,
    /// What the reader must know beside it, as that it is not yet whole.
    pub notes: Vec<(Tone, String)>,
}

pub fn add_explanation(frame: &mut Frame, explanation: &Explanation, tick: u64, request: &Request) {
    let width = request.sizes[Pane::Why].map_or(u16::MAX, |(width, _)| width);
    // Less the cursor's mark, and a column before the border.
    let width = usize::from(width).saturating_sub(2);
    let query = &request.panes[Pane::Why];
    let blank = RowKey::new(Anchor::Entry(0));
    let mut rows = Vec::new();
    let say = |rows: &mut Vec<_>, key: &RowKey, tone, text: &str| {
        let row = |detail| (key.clone(), LinkRow { detail, tone, ..LinkRow::default() });
        rows.extend(wrap(text, width).into_iter().map(row));
    };
    match &explanation.chain {
        Ok(links) => {
            let columns = Columns::of(links, width / 4);
            let filter = Filter::new(&query.filter);
            for link in links.iter().filter(|link| filter.admits(|| link.text())) {
                let line = link.line.as_ref().map(|(file, number)| (file.as_str().into(), *number));
                let subject = link.path.clone();
                let key = RowKey { subject, related: link.tick == tick, tick: Some(link.tick), line, ..blank.clone() };
                let tone = if link.tick > tick { Tone::Quiet } else { Tone::Plain };
                rows.extend(
                    lines_of(link, &columns, width).into_iter().map(|row| (key.clone(), LinkRow { tone, ..row })),
                );
            }
        }
        Err(problem) => {
            let key = RowKey { line: problem.file.as_deref().map(Into::into).zip(problem.line), ..blank.clone() };
            say(&mut rows, &key, Tone::Warning, &problem.summary());
            if let Some((place, source)) = problem.place().zip(problem.source.as_ref()) {
                say(&mut rows, &key, Tone::Plain, &format!("{place}  {}", source.trim()));
            }
        }
    }
    for (tone, note) in &explanation.notes {
        say(&mut rows, &blank, *tone, note);
    }
    frame.asked.clone_from(&explanation.asked);
    frame.row_counts[Pane::Why] = rows.len().max(1);
    // A chain is bounded, so all of it goes, and a key that follows a jump of the cursor finds its row.
    frame.why = paging::page(rows.len(), query.position.unwrap_or(0), u16::MAX, |position| {
        let (key, row) = rows[position].clone();
        (RowKey { anchor: Anchor::Entry(position as u64), ..key }, row)
    });
}

fn lines_of(link: &Link, columns: &Columns, width: usize) -> Vec<LinkRow> {
    let is_statement = link.line.as_ref().is_some_and(|(file, number)| link.title == format!("{file}:{number}"));
    let room = width.saturating_sub(columns.indent()).max(1);
    let under = |indent: usize, detail| LinkRow { time: " ".repeat(indent), detail, ..LinkRow::default() };
    let title = columns.title(link);
    let beside = room.saturating_sub(title.width());
    let mut rows = Vec::new();
    let mut further = link.remarks.iter().collect::<Vec<_>>();
    let detail = printable(&link.detail);
    let first_word = detail.split(' ').next().unwrap_or_default().width();
    if beside >= MIN_DETAIL_WIDTH.max(first_word).min(detail.width()) && title.trim_end().width() <= room {
        let first = wrap(&detail, beside).into_iter().next().unwrap_or_default();
        let rest = wrap(detail[first.len()..].trim_start(), width.saturating_sub(columns.detail_indent()));
        rows.push(LinkRow { title, detail: first, is_statement, ..LinkRow::default() });
        rows.extend(rest.into_iter().map(|line| under(columns.detail_indent(), line)));
    } else {
        let row = |title| LinkRow { title, is_statement, ..under(columns.indent(), String::new()) };
        rows.extend(wrap(&link.title, room).into_iter().map(row));
        further.insert(0, &link.detail);
    }
    if let Some(first) = rows.first_mut() {
        first.time = columns.time(link);
    }
    let further = further.into_iter().flat_map(|text| wrap(text, room.saturating_sub(2)));
    rows.extend(further.map(|line| under(columns.indent() + 2, line)));
    rows
}
