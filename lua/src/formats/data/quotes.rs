//! What the quote marks in a sheet mean. The reader takes any, and would silently drop marks or swallow rows.

use crate::diagnostic::Diagnostic;

enum Cell<'a> {
    Bare(&'a str),
    /// What is between the marks.
    Quoted(&'a str),
}

/// Whether quotes enclose cells, or are part of their text.
///
/// In CSV they always enclose. Between tabs, Excel and pandas quote the cells that need it and R quotes all text,
/// while Google Sheets and databases quote nothing. So there the file itself must show which it is.
pub(super) fn enclose_cells(text: &str, delimiter: u8) -> Result<bool, Diagnostic> {
    if delimiter != b'\t' {
        return visit_cells(text, delimiter, |_| {}).map(|()| true);
    }
    let mut needs_quotes = false;
    let mut has_quoted_comma = false;
    let mut has_bare_mark = false;
    let mut spans_rows = false;
    let visited = visit_cells(text, delimiter, |cell| match cell {
        Cell::Bare(text) => has_bare_mark |= text.contains([',', '"']),
        Cell::Quoted(text) => {
            needs_quotes |= text.is_empty() || text.contains(['"', '\t', '\n']);
            has_quoted_comma |= text.contains(',');
            spans_rows |= text.contains('\t') && text.contains('\n');
        }
    });
    let mut widths = text.lines().filter(|line| !line.is_empty()).map(|line| line.matches('\t').count());
    let width = widths.next();
    if visited.is_err() || (spans_rows && widths.all(|other| Some(other) == width)) {
        return Ok(false);
    }
    let quotes_header = text.lines().any(is_all_quoted_row) || text.trim_start().starts_with('"');
    Ok(needs_quotes || quotes_header || (has_quoted_comma && !has_bare_mark))
}

fn is_all_quoted_row(line: &str) -> bool {
    line.contains('\t') && line.split('\t').all(|cell| cell.starts_with('"'))
}

/// Fails at the first cell that starts with a quote and does not end with one.
fn visit_cells<'a>(text: &'a str, delimiter: u8, mut visit: impl FnMut(Cell<'a>)) -> Result<(), Diagnostic> {
    let end_of = |rest: &str| memchr::memchr2(delimiter, b'\n', rest.as_bytes()).unwrap_or(rest.len());
    let mut rest = text;
    loop {
        let refusal = |message: &str| {
            let line = text[..text.len() - rest.len()].matches('\n').count() as u32 + 1;
            let help = "put quotes round the whole value, and write each quote inside it as `\"\"`";
            Diagnostic::new(message).help(help).at_line(line, text)
        };
        let after = if let Some(inside) = rest.strip_prefix('"') {
            let end = closing_quote(inside).ok_or_else(|| refusal("this quote is never closed"))?;
            let after = &inside[end + 1..];
            if !after[..end_of(after)].trim().is_empty() {
                return Err(refusal("a value that starts with a quote goes on after its closing quote"));
            }
            visit(Cell::Quoted(&inside[..end]));
            after
        } else {
            visit(Cell::Bare(&rest[..end_of(rest)]));
            rest
        };
        let Some(next) = after.get(end_of(after) + 1..) else { return Ok(()) };
        rest = next;
    }
}

/// The first quote that is not one of a pair.
fn closing_quote(inside: &str) -> Option<usize> {
    let mut start = 0;
    loop {
        let at = start + inside[start..].find('"')?;
        if !inside[at + 1..].starts_with('"') {
            return Some(at);
        }
        start = at + 2;
    }
}
