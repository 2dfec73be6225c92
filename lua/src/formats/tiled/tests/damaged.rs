use std::io::Write;

use base64::Engine;
use flate2::Compression;
use flate2::write::ZlibEncoder;
use proptest::prelude::*;
use proptest::sample::{Index, select};

use super::tiles::every_encoding;
use super::{SAMPLES, json, load_text, load_with, xml};
use crate::fuzzing::seeded;

#[track_caller]
fn refused(map: &str, cause: &str) -> Option<u32> {
    let error = load_text(map).unwrap_err();
    assert!(error.message.contains(cause) && error.file.as_deref() == Some("map"), "wanted {cause}, got {error}");
    error.line
}

#[test]
fn a_mistake_in_xml_names_its_line_and_cause() {
    let layer = |data: &str| format!("<layer name='a'>{data}</layer>");
    let object = |rest: &str| format!("<objectgroup><object id='7' {rest}</objectgroup>");
    for (body, cause) in [
        ("<tileset firstgid='1' source='gone.tsx'/>".into(), "tileset `gone.tsx` does not exist"),
        ("<tileset source='stone.tsx'/>".into(), "no `firstgid`"),
        ("<tileset objectalignment='up'/>".into(), "`objectalignment` = \"up\""),
        (layer("<data encoding='csv'>1,2,3,4,5</data>"), "\"a\" needs 6 tiles for 3×2, but its data has only 5"),
        (layer("<data encoding='csv'>1,2,3,4,5,6,7</data>"), "has more"),
        (layer(""), "has only 0"),
        (layer("<data encoding='csv'>1,2,-3,4,5,6</data>"), "\"-3\" where a tile's id"),
        (layer("<data encoding='hex'/>"), "csv or base64"),
        (layer("<data encoding='base64'>AAA</data>"), "middle of a tile"),
        (layer("<data encoding='base64'>A!</data>"), "broken base64"),
        (layer("<data encoding='base64' compression='zlib'>AAAA</data>"), "broken zlib"),
        (layer("<data encoding='base64' compression='zstd'>AAAA</data>"), "broken zstd"),
        (layer("<data encoding='base64' compression='lzma'/>"), "zlib, gzip or zstd"),
        (
            "<layer name='wall' offsetx='1e11' width='1' height='1'><data encoding='csv'>1</data></layer>".into(),
            "billion",
        ),
        (object("template='gone.tx'/>"), "template `gone.tx` does not exist"),
        (object("x='1,5'/>"), "object 7 has `x` = \"1,5\""),
        (object("x='NaN'/>"), "a number"),
        (object("gid='1.5'/>"), "a whole number"),
        (object("><polygon points='0,0 1'/></object>"), "\"1\" where a point"),
        (object("><polygon points=''/></object>"), "without points"),
        ("<properties><property name='n' type='int' value='x'/></properties>".into(), "\"n\" is of type int"),
        ("<layer></group>".into(), "XML is broken"),
    ] {
        assert_eq!(refused(&format!("\n{}", xml(&body)), cause), Some(3), "{body}");
    }
}

#[test]
fn a_file_that_is_no_orthogonal_map_says_what_it_is() {
    refused(&json(r#""layers": [], "orientation": "isometric""#), "\"isometric\", and only orthogonal");
    refused(&json(r#""layers": [{"type": "tilelayer", "data": [1]}]"#), "only 1");
    refused(&json(r#""layers": 3"#), "not a list");
    refused(&xml("").replace("'10'", "'0'"), "`tilewidth` = \"0\"");
    refused(SAMPLES[1].1, "not a Tiled map, but a tileset");
    refused(SAMPLES[5].1, "not a Tiled map, but a template");
    refused(&SAMPLES[0].1[..500], "cut short");
    refused("<html/>", "not a Tiled map");
    refused("return {}", "not a Tiled file");
    refused(" \n", "empty");
    assert_eq!(refused("{\n\"layers\": [,", "JSON"), Some(2));
}

#[test]
fn a_mistake_in_a_tileset_is_placed_in_the_tileset() {
    let error = load_with("keep.tmx", &[("stone.tsx", "<tileset>\n<tile/></tileset>")], None).unwrap_err();
    assert_eq!(error.place().as_deref(), Some("stone.tsx:2"));
}

#[test]
fn nesting_stops_at_the_limit() {
    let nested = |depth: usize| xml(&("<group name='/>'>".repeat(depth) + &"</group>".repeat(depth)));
    assert_eq!(load_text(&nested(127)).unwrap().solid, []);
    refused(&nested(128), "128 levels");
    refused(&format!("<!DOCTYPE map SYSTEM '<!--'>{}<!-- -->", nested(100_000)), "128 levels");
}

#[test]
fn a_small_file_cannot_expand_without_end() {
    refused(&format!("<!DOCTYPE map [<!ENTITY a 'b'>]>{}", xml("")), "entities");
    refused(&xml(&format!("<layer {}/>", "a='' ".repeat(200))), "128 attributes");
    refused(&xml("<layer width='4000000000' height='4000000000'/>"), "16 million");

    let mut zeros = ZlibEncoder::new(Vec::new(), Compression::fast());
    zeros.write_all(&vec![0; 1 << 16]).unwrap();
    let packed = base64::engine::general_purpose::STANDARD.encode(zeros.finish().unwrap());
    refused(&xml(&format!("<layer><data encoding='base64' compression='zlib'>{packed}</data></layer>")), "has more");

    let template = format!("<template><object name='{}'/></template>", "x".repeat(1 << 20));
    let nearly_full = format!("<objectgroup>{}</objectgroup>", "<object template='big.tx'/>".repeat(2));
    let map = xml(&(nearly_full + "<layer width='15990' height='1000'/>"));
    let error = load_with("map", &[("map", &map), ("big.tx", &template)], None).unwrap_err();
    assert!(error.message.contains("16 million"), "{error}");
}

const REPLACEMENTS: [&str; 20] = [
    "",
    "0",
    "-1",
    "4294967295",
    "1e308",
    "1e-320",
    "nan",
    "null",
    "true",
    "[]",
    "{}",
    "[{}]",
    "\"",
    "<",
    ">",
    "é",
    "../",
    "keep.tmx",
    "hoard.tj",
    "<!--",
];

/// `text` with each chosen word, number or mark replaced.
fn corrupt(text: &str, edits: &[(Index, &str)]) -> String {
    let in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'.';
    let mut words: Vec<&[u8]> = text.as_bytes().chunk_by(|a, b| in_word(a) && in_word(b)).collect();
    for (index, replacement) in edits {
        *index.get_mut(&mut words) = replacement.as_bytes();
    }
    String::from_utf8_lossy(&words.concat()).into_owned()
}

proptest! {
    #![proptest_config(seeded(1000))]

    #[test]
    fn a_corrupt_file_gives_a_sound_level_or_an_error_with_a_place(
        (name, text) in prop_oneof![
            select(&SAMPLES).prop_map(|(name, text)| (name, text.to_owned())),
            select(every_encoding()).prop_map(|text| ("keep.tmx", text)),
        ],
        edits in prop::collection::vec((any::<Index>(), select(&REPLACEMENTS)), 1..3),
    ) {
        let map = if name.ends_with('j') { "keep.tmj" } else { "keep.tmx" };
        match load_with(map, &[(name, &corrupt(&text, &edits))], None) {
            Ok(levels) => {
                let corners = levels[0].shapes.iter().flat_map(|shape| shape.points.clone());
                let mut pairs = levels[0].objects.iter().flat_map(|object| [object.pos, object.size]).chain(corners);
                prop_assert!(pairs.all(|(x, y)| x.is_finite() && y.is_finite()));
            }
            Err(error) => prop_assert!(error.file.is_some(), "{error}"),
        }
    }

    #[test]
    fn any_bytes_as_compressed_data_are_tiles_or_an_error(
        map in select(every_encoding().split_off(3)),
        edits in prop::collection::vec((0_usize..56, "[A-Za-z0-9+/]"), 1..4),
    ) {
        let mut map = map;
        let end = map.rfind(['=', 'A']).unwrap();
        for (back, letter) in edits {
            map.replace_range(end - back..=end - back, &letter);
        }
        prop_assert!(load_text(&map).map_or_else(|error| error.file.is_some(), |level| level.solid.len() <= 6));
    }
}
