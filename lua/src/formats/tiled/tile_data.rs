//! The tiles of a layer, in every encoding and compression.

use std::io::{self, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use flate2::read::{MultiGzDecoder, ZlibDecoder};
use ruzstd::decoding::StreamingDecoder;

use super::Result;
use super::document::{Node, quoted};
use super::reader::Reader;
use crate::formats::data::Data;

const BYTES_PER_TILE: usize = 4;

/// A rectangle of global tile ids, row by row from the top.
pub(super) struct Block {
    pub left: i32,
    pub top: i32,
    pub width: usize,
    pub gids: Vec<u32>,
}

/// The whole of a finite layer, or each chunk of an infinite one. `map_size` is `None` for an infinite map.
pub(super) fn blocks(reader: &mut Reader, layer: Node, map_size: Option<(u32, u32)>) -> Result<Vec<Block>> {
    // XML puts in a `data` element what JSON puts on the layer.
    let holder = layer.elements(&["data"]).next().unwrap_or(layer);
    let mut block = |part: Node, (left, top), (width, height): (u32, u32)| {
        let count = (width as usize).saturating_mul(height as usize);
        reader.count(layer, count)?;
        let gids = decode(layer, holder, part, count)?;
        if gids.len() != count {
            let found = if gids.len() > count { "more".into() } else { format!("only {}", gids.len()) };
            return Err(layer.error(format_args!("needs {count} tiles for {width}×{height}, but its data has {found}")));
        }
        Ok(Block { left, top, width: width as usize, gids })
    };
    let chunks = holder.children(&["chunk"], "chunks")?;
    let is_bare =
        || holder.value("data").is_none() && holder.content().trim().is_empty() && holder.child("tile").is_none();
    if chunks.is_empty() && (map_size.is_some() || !is_bare()) {
        let (width, height) = map_size.unwrap_or_default();
        let size = (layer.integer("width")?.unwrap_or(width), layer.integer("height")?.unwrap_or(height));
        return Ok(vec![block(holder, (0, 0), size)?]);
    }
    let chunk = |chunk: Node| {
        let corner = (chunk.required("x", Node::integer)?, chunk.required("y", Node::integer)?);
        block(chunk, corner, (chunk.required("width", Node::integer)?, chunk.required("height", Node::integer)?))
    };
    chunks.into_iter().map(chunk).collect()
}

/// The ids in `part`, encoded as `holder` says. Compressed data stops expanding once it is longer than `count`.
fn decode(layer: Node, holder: Node, part: Node, count: usize) -> Result<Vec<u32>> {
    let no_id = |text: &str| layer.error(format_args!("has {} where a tile's id is needed", quoted(text)));
    let text = match part.value("data") {
        Some(Data::List(items)) => {
            let gid = |item: &Data| item.number().filter(|&gid| gid == f64::from(gid as u32)).map(|gid| gid as u32);
            return items.iter().map(|item| gid(item).ok_or_else(|| no_id(&item.to_string()))).collect();
        }
        Some(_) => part.required("data", Node::text)?.to_owned(),
        None => part.content(),
    };
    match holder.text("encoding")?.unwrap_or_default() {
        "" => part.elements(&["tile"]).map(|tile| Ok(tile.integer("gid")?.unwrap_or(0))).collect(),
        "csv" => {
            let cells = text.trim().split_terminator(',').map(str::trim);
            cells.map(|cell| cell.parse().map_err(|_| no_id(cell))).collect()
        }
        "base64" => {
            let bare: String = text.split_whitespace().collect();
            let packed = STANDARD_NO_PAD.decode(bare.trim_end_matches('='));
            let packed = packed.map_err(|error| layer.error(format_args!("has broken base64: {error}")))?;
            let compression = holder.text("compression")?.unwrap_or_default();
            let bytes = decompress(compression, &packed, (count + 1) * BYTES_PER_TILE)
                .ok_or_else(|| holder.invalid("compression", "zlib, gzip or zstd"))?
                .map_err(|error| layer.error(format_args!("has broken {compression} data: {error}")))?;
            match bytes.as_chunks::<BYTES_PER_TILE>() {
                (gids, []) => Ok(gids.iter().copied().map(u32::from_le_bytes).collect()),
                _ => Err(layer.error("has data that ends in the middle of a tile")),
            }
        }
        _ => Err(holder.invalid("encoding", "csv or base64")),
    }
}

/// At most `max_bytes` bytes of what `packed` holds; `None` for an unknown compression.
fn decompress(compression: &str, packed: &[u8], max_bytes: usize) -> Option<io::Result<Vec<u8>>> {
    let stream: Box<dyn Read> = match compression {
        "" => Box::new(packed),
        "zlib" => Box::new(ZlibDecoder::new(packed)),
        "gzip" => Box::new(MultiGzDecoder::new(packed)),
        "zstd" => match StreamingDecoder::new(packed) {
            Ok(decoder) => Box::new(decoder),
            Err(error) => return Some(Err(io::Error::other(error))),
        },
        _ => return None,
    };
    let mut bytes = Vec::new();
    Some(stream.take(max_bytes as u64).read_to_end(&mut bytes).map(|_| bytes))
}
