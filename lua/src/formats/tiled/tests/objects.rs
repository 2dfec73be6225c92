use std::f64::consts::{FRAC_PI_2, SQRT_2};

use super::{data, json, load_text, load_with, xml};
use crate::formats::tiled::{Level, MapObject, Shape};

fn on_layer(name: &str, objects: &str) -> Level {
    load_text(&xml(&format!("<objectgroup name='{name}'>{objects}</objectgroup>"))).unwrap()
}

#[test]
fn class_and_properties_fall_back_from_object_to_template_to_tile() {
    let expected = MapObject {
        id: 5,
        name: "hoard".into(),
        class: "chest".into(),
        pos: (2.5, 0.5),
        size: (2.0, 1.0),
        yaw: 0.0,
        properties: data(r#"{"gold": 500, "locked": true, "weight": 2.0}"#),
    };
    assert_eq!(load_with("keep.tmx", &[], None).unwrap()[0].objects[2], expected);
}

#[test]
fn an_object_overrides_any_part_of_its_template() {
    let level = on_layer(
        "things",
        "<object template='hoard.tx' name='trap' class='mimic' width='10' height='16' rotation='90'/>",
    );
    let object = &level.objects[0];
    assert_eq!((&*object.name, &*object.class, object.size), ("trap", "mimic", (1.0, 1.6)));
    assert_eq!((object.pos, object.yaw), ((0.8, 1.5), -FRAC_PI_2));
}

#[test]
fn an_object_is_at_the_centre_of_its_bounding_box() {
    let keep = load_with("keep.tmx", &[], Some(&[])).unwrap().remove(0);
    let positions: Vec<_> = keep.objects.iter().map(|object| object.pos).collect();
    assert_eq!(positions, [(0.5, 2.0), (2.5, 0.5), (3.0, 2.75), (0.5, 2.5), (2.5, 0.5), (-0.5, 2.5)]);

    let turned = on_layer("things", "<object rotation='45'><polygon points='0,0 10,0 0,10'/></object>");
    let (x, y) = turned.objects[0].pos;
    assert!(x.abs() < 1e-9 && (y - (2.0 - SQRT_2 / 4.0)).abs() < 1e-9, "{x}, {y}");
}

#[test]
fn a_tile_object_is_positioned_by_the_anchor_of_its_tileset() {
    let names = ["topleft", "top", "topright", "left", "center", "right", "bottomleft", "bottom", "bottomright"];
    for (index, name) in (0..).zip(names).chain([(6, "unspecified")]) {
        let map = xml(&format!(
            "<tileset firstgid='1' tilewidth='20' tileheight='40' objectalignment='{name}'/>
            <objectgroup><object gid='2147483649' x='0' y='20'/></objectgroup>"
        ));
        let expected = (f64::from(1 - index % 3), f64::from(2 * (index / 3 - 1)));
        assert_eq!(load_text(&map).unwrap().objects[0].pos, expected, "{name}");
    }
}

#[test]
fn a_tile_is_a_metre_each_way_even_if_it_is_not_square() {
    let map = "<map width='4' height='4' tilewidth='20' tileheight='10'>
        <objectgroup><object x='20' y='10' width='40' height='10'/></objectgroup></map>";
    let object = load_text(map).unwrap().objects.remove(0);
    assert_eq!((object.pos, object.size), ((2.0, 2.5), (2.0, 1.0)));
}

#[test]
fn shapes_on_a_wall_layer_are_outlines() {
    let expected = [
        Shape { points: vec![(1.0, 3.0), (1.0, 1.0), (0.0, 1.0), (0.0, 3.0)], closed: true },
        Shape { points: vec![(2.0, 0.0), (2.0, 1.0), (3.0, 1.0)], closed: false },
    ];
    assert_eq!(load_with("keep.tmx", &[], None).unwrap()[0].shapes, expected);
    let flat = on_layer("walls", "<object width='30'/>");
    assert_eq!(flat.shapes, [Shape { points: vec![(0.0, 2.0), (3.0, 2.0)], closed: false }]);
}

#[test]
fn round_shapes_go_once_round_their_curve() {
    let level = on_layer(
        "walls",
        "<object width='40' height='20'><ellipse/></object><object width='40' height='20'><capsule/></object>",
    );
    let off_ellipse = |(x, y): (f64, f64)| ((x - 2.0) / 2.0).hypot(y - 1.0) - 1.0;
    let off_capsule = |(x, y): (f64, f64)| (x - x.clamp(1.0, 3.0)).hypot(y - 1.0) - 1.0;
    for (shape, off) in level.shapes.iter().zip([off_ellipse, off_capsule]) {
        assert!(shape.closed && shape.points.len() >= 24);
        for (&a, &b) in shape.points.iter().zip(shape.points.iter().cycle().skip(1)) {
            let middle = (f64::midpoint(a.0, b.0), f64::midpoint(a.1, b.1));
            assert!(a != b && off(a).abs() < 1e-9 && off(middle).abs() < 0.01, "{a:?} to {b:?}");
        }
    }
    assert_eq!(level.shapes.len(), 2);
}

#[test]
fn prefabs_portals_points_and_text_on_a_wall_layer_stay_objects() {
    let sized = "width='9' height='9'";
    let level = on_layer(
        "Blocks",
        &format!(
            "<object id='1' type='crate' {sized}/><object id='2' class='portal' {sized}/><object id='3'/>
            <object id='4' {sized}><text>hello</text></object><object id='5' type='rock' {sized}/>"
        ),
    );
    assert_eq!(level.objects.iter().map(|object| object.id).collect::<Vec<_>>(), [1, 2, 3, 4]);
    assert_eq!(level.shapes.len(), 1);
}

#[test]
fn each_type_of_property_reads_alike_in_both_formats() {
    let in_xml = xml("<properties><property name='code' value='007'/><property name='door' type='object' value='4'/>
        <property name='gun' type='class'><properties><property name='range' type='float' value='1.5'/></properties>
        </property><property name='loot' type='list'><item type='float' value='1'/>
        <item type='list'><item type='bool' value='false'/></item></property>
        <property name='tint' type='color' value='#ff102030'/></properties>");
    let in_json = json(
        r##""layers": [], "properties": [{"name": "code", "value": "007"}, {"name": "door", "type": "object", "value": 4},
        {"name": "gun", "type": "class", "value": {"range": 1.5}}, {"name": "loot", "type": "list", "value": [
            {"type": "float", "value": 1}, {"type": "list", "value": [{"type": "bool", "value": false}]}]},
        {"name": "tint", "type": "color", "value": "#ff102030"}]"##,
    );
    let expected =
        data(r##"{"code": "007", "door": 4, "gun": {"range": 1.5}, "loot": [1.0, [false]], "tint": "#ff102030"}"##);
    assert_eq!([in_xml, in_json].map(|map| load_text(&map).unwrap().properties), [expected.clone(), expected]);
}

#[test]
fn json_from_tiled_1_0_keeps_its_classes_and_properties() {
    let map = json(
        r#""tilesets": [{"firstgid": 1, "tiles": {"1": {"type": "trap"}},
            "tileproperties": {"0": {"solid": true}, "1": {"bite": 2, "armed": false}}}],
        "layers": [{"type": "tilelayer", "data": [0, 0, 1, 0, 2, 0]},
            {"type": "objectgroup", "objects": [{"gid": 2, "type": "", "properties": {"armed": true}}]}]"#,
    );
    let level = load_text(&map).unwrap();
    assert_eq!((level.solid, &*level.objects[0].class), (vec![(2, 1)], "trap"));
    assert_eq!(level.objects[0].properties, data(r#"{"armed": true, "bite": 2}"#));
}

#[test]
fn an_empty_name_and_a_size_without_area_leave_what_is_inherited() {
    let map = xml("<tileset firstgid='1' tilewidth='20' tileheight='30'/><objectgroup>
        <object template='box.tx' name='' width='90'/><object template='box.tx' name='big' width='90' height='50'/>
        <object gid='1' width='0' height='0'/><object gid='1' width='10' height='0'/></objectgroup>");
    let template = "<template><object name='box' width='10' height='20'/></template>";
    let level = super::load_with("map", &[("map", &map), ("box.tx", template)], None).unwrap().remove(0);
    let found: Vec<_> = level.objects.iter().map(|object| (&*object.name, object.size)).collect();
    assert_eq!(found, [("box", (1.0, 2.0)), ("big", (9.0, 5.0)), ("", (2.0, 3.0)), ("", (1.0, 3.0))]);
}
