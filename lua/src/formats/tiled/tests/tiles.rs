use super::{json, load_text, load_with, xml};

/// The tiles 1, 0, 2 (flipped) over 0, 7, 0, packed by Python's library and the `zstd` command.
const PACKED: [(&str, &str); 4] = [
    ("", "AQAAAAAAAAACAACAAAAAAAcAAAAAAAAA"),
    ("zlib", "eJxjZIAAJgaGBhDNDuUDAAcIAIs="),
    ("gzip", "H4sIAAAAAAACA2NkgAAmBoYGEM0O5QMAaqbrDxgAAAA="),
    ("zstd", "KLUv/QRYwQAAAQAAAAAAAAACAACAAAAAAAcAAAAAAAAAHsv1yg=="),
];

pub(super) fn every_encoding() -> Vec<String> {
    let in_xml = |data: &str| xml(&format!("<layer name='walls'>{data}</layer>"));
    let in_json = |data: &str| json(&format!(r#""layers": [{{"type": "tilelayer", "name": "walls", {data}}}]"#));
    let mut maps = vec![
        in_xml("<data encoding='csv'>\n1,0,2147483650,\n0,7,0\n</data>"),
        in_xml("<data><tile gid='1'/><tile/><tile gid='2147483650'/><tile gid='0'/><tile gid='7'/><tile/></data>"),
        in_json(r#""data": [1, 0, 2147483650, 0, 7.0, 0]"#),
    ];
    for (compression, text) in PACKED {
        maps.push(in_xml(&format!("<data encoding='base64' compression='{compression}'>\n  {text}\n</data>")));
        maps.push(in_json(&format!(r#""encoding": "base64", "compression": "{compression}", "data": "{text}""#)));
    }
    maps
}

#[test]
fn every_encoding_gives_the_same_cells_with_north_at_the_top() {
    for map in every_encoding() {
        assert_eq!(load_text(&map).unwrap().solid, [(0, 1), (1, 0), (2, 1)], "{map}");
    }
}

#[test]
fn walls_are_the_listed_layers_or_else_go_by_name_and_property() {
    let solid = |walls: Option<&[&str]>| {
        let keep = load_with("keep.tmx", &[], walls).unwrap().remove(0);
        (keep.solid, keep.shapes.len(), keep.objects.len())
    };
    assert_eq!(solid(None), (vec![(0, 2), (1, 2), (2, 1), (3, 0)], 2, 4));
    assert_eq!(solid(Some(&["Outer Walls"])), (vec![(0, 2), (1, 2), (3, 0)], 0, 6));
    assert_eq!(solid(Some(&["outer"])), (vec![], 2, 4));
    assert_eq!(solid(Some(&[])), (vec![], 0, 6));
    assert_eq!(solid(Some(&["Floor", "Outer Walls"])).0.len(), 12);
}

#[test]
fn a_listed_layer_that_no_map_has_is_an_error() {
    let error = load_with("keep.tmx", &[], Some(&["outer walls"])).unwrap_err();
    assert!(error.message.contains("\"outer walls\"") && error.help.unwrap().contains("`Outer Walls`"));
}

#[test]
fn flag_bits_alone_are_no_tile() {
    let map = xml("<layer name='blocks'><data encoding='csv'>4026531840,0,0,0,0,0</data></layer>");
    assert_eq!(load_text(&map).unwrap().solid, []);
}

#[test]
fn a_tile_belongs_to_the_last_tileset_that_starts_at_or_before_it() {
    let map = xml("<tileset firstgid='4'><tile id='0'><properties><property name='collides' value='true'/>
        </properties></tile></tileset> <tileset firstgid='1' source='stone.tsx'/>
        <tileset firstgid='9' source=':/automap-tiles.tsx'/>
        <layer><data encoding='csv'>1,2,3,4,5,9</data></layer>");
    assert_eq!(load_text(&map).unwrap().solid, [(0, 0), (1, 1)]);
}

#[test]
fn offsets_add_up_and_move_cells_by_whole_tiles() {
    let map = xml("<group name='walls' offsetx='14' offsety='-10'>
        <layer offsetx='4' offsety='3'><data encoding='csv'>0,0,0,1,0,0</data></layer></group>");
    assert_eq!(load_text(&map).unwrap().solid, [(2, 1)]);
}

#[test]
fn an_infinite_map_is_measured_from_its_origin_and_has_no_size() {
    let in_xml = "<map infinite='1' tilewidth='8' tileheight='8'><layer name='wall'><data encoding='csv'>
        <chunk x='-2' y='-2' width='2' height='2'>1,0,0,0</chunk><chunk x='0' y='0' width='2' height='1'>0,1</chunk>
        </data></layer><layer name='no chunks' width='9' height='9'><data encoding='csv'/></layer>
        <objectgroup><object x='-4' y='16'/></objectgroup></map>";
    let in_json = json(
        r#""infinite": true, "layers": [{"type": "tilelayer", "name": "wall", "chunks": [
            {"x": -2, "y": -2, "width": 2, "height": 2, "data": [1, 0, 0, 0]},
            {"x": 0, "y": 0, "width": 2, "height": 1, "data": [0, 1]}]},
        {"type": "tilelayer", "width": 9, "height": 9, "chunks": []},
        {"type": "objectgroup", "objects": [{"x": -5, "y": 20}]}]"#,
    );
    for map in [in_xml, &in_json] {
        let level = load_text(map).unwrap();
        assert_eq!((level.size, level.solid, level.objects[0].pos), (None, vec![(-2, 1), (1, -1)], (-0.5, -2.0)));
    }
}
