mod classes;
mod damaged;
mod objects;
mod shapes;
mod tiles;
mod worlds;

use super::{Level, Options, Result, load};
use crate::formats::data::{Data, from_json};
use crate::formats::files::Files;

/// One small level in both formats. `keep.tmj` holds what Tiled 1.8 exports for `keep.tmx`.
const SAMPLES: [(&str, &str); 6] = [
    ("keep.tmx", include_str!("samples/keep.tmx")),
    ("stone.tsx", include_str!("samples/stone.tsx")),
    ("hoard.tx", include_str!("samples/hoard.tx")),
    ("keep.tmj", include_str!("samples/keep.tmj")),
    ("stone.tsj", include_str!("samples/stone.tsj")),
    ("hoard.tj", include_str!("samples/hoard.tj")),
];

/// Loads `path` from among the samples and `more`. The one prefab is `crate`.
fn load_with(path: &str, more: &[(&str, &str)], walls: Option<&[&str]>) -> Result<Vec<Level>> {
    let walls = walls.map(|names| names.iter().map(ToString::to_string).collect());
    load_by(path, more, &Options { walls, ..Options::default() })
}

fn load_by(path: &str, more: &[(&str, &str)], options: &Options) -> Result<Vec<Level>> {
    let files = SAMPLES.iter().chain(more).map(|&(name, text)| (name.into(), text.into()));
    load(&Files::in_memory("main.lua", files), path, options, &|class| class == "crate")
}

fn load_text(text: &str) -> Result<Level> {
    Ok(load_with("map", &[("map", text)], None)?.remove(0))
}

/// A map of 3×2 tiles of 10 pixels. Its `body` starts on line 2.
fn xml(body: &str) -> String {
    format!("<map width='3' height='2' tilewidth='10' tileheight='10'>\n{body}</map>")
}

/// The same in JSON, with these further fields.
fn json(fields: &str) -> String {
    format!(r#"{{"width": 3, "height": 2, "tilewidth": 10, "tileheight": 10, {fields}}}"#)
}

fn data(json: &str) -> Data {
    from_json(json).unwrap()
}

#[test]
fn every_mix_of_xml_and_json_gives_the_same_level() {
    let expected = load_with("keep.tmx", &[], None).unwrap();
    for mix in 0..8 {
        let spelled = |file: usize| (SAMPLES[file].0, SAMPLES[file + 3 * (mix >> file & 1)].1);
        assert_eq!(load_with("keep.tmx", &[0, 1, 2].map(spelled), None).unwrap(), expected, "mix {mix}");
    }
    let keep = &expected[0];
    assert_eq!((&*keep.name, &*keep.file, keep.size), ("keep", "keep.tmx", Some((4.0, 3.0))));
    assert_eq!(keep.properties, data(r#"{"motto": "keep\nout"}"#));
}

#[test]
fn a_path_is_relative_to_the_file_that_gives_it() {
    let map = xml(r"<objectgroup><object template='..\art\.\far.tx'/></objectgroup>");
    let template = "<template><tileset firstgid='1' source='../stone.tsx'/><object gid='3'/></template>";
    let levels = load_with("maps/a.b.tmx", &[("maps/a.b.tmx", &map), ("art/far.tx", template)], None).unwrap();
    assert_eq!((&*levels[0].name, &*levels[0].objects[0].class), ("a.b", "chest"));
}

#[test]
fn a_doctype_comments_and_blank_lines_change_nothing() {
    let plain = xml("<layer name='walls'><data encoding='csv'>1,0,0,0,0,1</data></layer>");
    let start = "\n <?xml version='1.0'?><!DOCTYPE map SYSTEM 'map.dtd'><!-- <a> [ ' -->";
    let dressed = format!("{start}{}", plain.replace("0,0,0", "0,<!-- gap -->0,\r\n\t0"));
    assert_eq!(load_text(&dressed).unwrap(), load_text(&plain).unwrap());
}
