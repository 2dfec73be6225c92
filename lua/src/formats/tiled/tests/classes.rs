use super::{Level, Options, Result, data, json, load_by, xml};

const PROJECT: &str = r#"{"folders": ["."], "propertyTypes": [
  {"name": "guard", "type": "class", "useAs": ["object", "tile"], "members": [
    {"name": "hp", "type": "int", "value": 40},
    {"name": "mood", "type": "string", "propertyType": "mood", "value": "calm"},
    {"name": "gun", "type": "class", "propertyType": "weapon", "value": {"shot": {"speed": 9}}}]},
  {"name": "mood", "type": "enum", "storageType": "string", "values": ["calm", "cross"]},
  {"name": "weapon", "type": "class", "useAs": ["property"], "members": [
    {"name": "shot", "type": "class", "propertyType": "ammo", "value": {"mass": 2}}]},
  {"name": "ammo", "type": "class", "members": [
    {"name": "mass", "type": "int", "value": 1}, {"name": "speed", "type": "float", "value": 3}]},
  {"name": "rock", "type": "class", "useAs": ["map"], "members": [{"name": "dark", "type": "bool", "value": true}]},
  {"name": "rock", "type": "class", "useAs": ["tile"], "members": [{"name": "solid", "type": "bool", "value": true}]}
]}"#;

fn in_project(project: &str, map: &str) -> Result<Level> {
    let options = Options { project: Some("game".into()), ..Options::default() };
    Ok(load_by("map", &[("map", map), ("game", project)], &options)?.remove(0))
}

#[test]
fn a_class_gives_what_the_object_and_its_tile_leave_out() {
    let map = xml("<tileset firstgid='1'><tile id='0' type='guard'>
        <properties><property name='hp' type='int' value='50'/></properties></tile></tileset>
        <objectgroup><object type='guard'/><object gid='1'/><object gid='1' type='weapon'/></objectgroup>");
    let found: Vec<_> = in_project(PROJECT, &map).unwrap().objects.into_iter().map(|it| it.properties).collect();
    let guard =
        |hp| data(&format!(r#"{{"gun": {{"shot": {{"mass": 2, "speed": 9.0}}}}, "hp": {hp}, "mood": "calm"}}"#));
    assert_eq!(found, [guard(40), guard(50), data(r#"{"hp": 50}"#)]);
}

#[test]
fn a_property_of_a_class_has_all_its_members_in_both_formats() {
    let in_xml = xml("<properties><property name='gun' type='class' propertytype='weapon'><properties>
        <property name='shot' type='class' propertytype='ammo'><properties>
        <property name='speed' type='float' value='5'/></properties></property></properties></property></properties>");
    let in_json = json(
        r#""layers": [],
        "properties": [{"name": "gun", "type": "class", "propertytype": "weapon", "value": {"shot": {"speed": 5}}}]"#,
    );
    for map in [in_xml, in_json] {
        assert_eq!(
            in_project(PROJECT, &map).unwrap().properties,
            data(r#"{"gun": {"shot": {"mass": 2, "speed": 5.0}}}"#)
        );
    }
}

#[test]
fn maps_and_tiles_take_the_class_that_is_for_them() {
    let map = xml("<tileset firstgid='1'><tile id='0' type='rock'/></tileset>
        <layer name='ground'><data encoding='csv'>1,2,0,0,0,0</data></layer>");
    let level = in_project(PROJECT, &map.replacen("<map", "<map class='rock'", 1)).unwrap();
    assert_eq!((level.properties, level.solid), (data(r#"{"dark": true}"#), vec![(0, 1)]));
}

#[test]
fn a_wrong_project_is_refused_by_name() {
    let chain = |number: usize| {
        let member = format!(r#"{{"name": "m", "type": "class", "propertyType": "{:03}", "value": {{}}}}"#, number + 1);
        format!(r#"{{"name": "{number:03}", "type": "class", "members": [{member}]}}"#)
    };
    let deep = format!(r#"{{"propertyTypes": [{}]}}"#, (0..200).map(chain).collect::<Vec<_>>().join(","));
    for (project, cause) in [(xml(""), "not a Tiled project, but a map"), (deep, "128 levels")] {
        let error = in_project(&project, &xml("")).unwrap_err();
        assert!(error.message.contains(cause) && error.file.as_deref() == Some("game"), "{error}");
    }
}
