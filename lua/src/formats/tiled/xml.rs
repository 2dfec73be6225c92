//! Parses XML within the limits.

use super::Result;
use crate::diagnostic::Diagnostic;
use crate::formats::data::tree::{MAX_DEPTH, MAX_VALUES};

const MAX_ATTRIBUTES: usize = 128;

/// Parses `text`, which is `whole` less the blanks before it.
pub(super) fn parse<'a>(text: &'a str, whole: &str) -> Result<roxmltree::Document<'a>> {
    let skipped = whole.len() - text.len();
    if let Some((offset, message)) = first_tag_over_limit(text) {
        return Err(Diagnostic::new(message).at_line(line_at(whole, skipped + offset), whole));
    }
    let options = roxmltree::ParsingOptions { allow_dtd: true, nodes_limit: MAX_VALUES as u32, ..Default::default() };
    roxmltree::Document::parse_with_options(text, options).map_err(|error| match error {
        roxmltree::Error::NodesLimitReached => Diagnostic::new("the file passes the limit of 16 million values"),
        roxmltree::Error::UnclosedRootNode | roxmltree::Error::UnexpectedEndOfStream | roxmltree::Error::NoRootNode => {
            Diagnostic::new("the XML is cut short")
                .help("save it again from Tiled")
                .at_line(line_at(whole, whole.trim_end().len()), whole)
        }
        _ => Diagnostic::new(format!("the XML is broken: {error}"))
            .at_line(line_at(whole, skipped) + error.pos().row - 1, whole),
    })
}

pub(super) fn line_at(text: &str, offset: usize) -> u32 {
    text[..offset].matches('\n').count() as u32 + 1
}

/// The first tag that the parser would take too much stack, time or memory for: it recurses for each level, compares
/// each attribute with the others, and expands entities.
fn first_tag_over_limit(text: &str) -> Option<(usize, &'static str)> {
    const OPAQUE: [(&str, &str); 3] = [("<!--", "-->"), ("<![CDATA[", "]]>"), ("<?", "?>")];
    let mut rest = text;
    let mut depth = 0_usize;
    loop {
        let tag = &rest[rest.find('<')?..];
        let offset = text.len() - tag.len();
        if let Some((inside, end)) = OPAQUE.iter().find_map(|(start, end)| Some((tag.strip_prefix(start)?, end))) {
            rest = inside.split_once(end)?.1;
            continue;
        }
        rest = tag;
        for attributes in 0.. {
            let (mark, after) = rest[rest.find(['>', '"', '\'', '['])?..].split_at(1);
            match mark {
                ">" => {
                    rest = after;
                    break;
                }
                "[" => return Some((offset, "the XML has a `[` in a tag, or declares entities; Tiled does neither")),
                _ if attributes == MAX_ATTRIBUTES => {
                    return Some((offset, "a tag passes the limit of 128 attributes"));
                }
                quote => rest = after.split_once(quote)?.1,
            }
        }
        let tag = &tag[..tag.len() - rest.len()];
        if tag.starts_with("</") {
            depth = depth.saturating_sub(1);
        } else if !tag.starts_with("<!") && !tag.ends_with("/>") {
            depth += 1;
        }
        if depth > MAX_DEPTH {
            return Some((offset, "the file passes the limit of 128 levels of nesting"));
        }
    }
}
