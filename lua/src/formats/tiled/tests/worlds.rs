use super::{Result, load_with, xml};

fn rooms(world: &str, walls: Option<&[&str]>) -> Result<Vec<String>> {
    let empty = xml("");
    let fenced = xml("<objectgroup name='fence'/>");
    let maps = ["w/a2.tmx", "w/a10.tmx", "w/b1.tmx", "w/b1.tmx.bak", "w/notes.tmx"].map(|name| (name, &*empty));
    let levels = load_with("w/w.json", &[&maps[..], &[("w/w.json", world), ("yard.tmx", &fenced)]].concat(), walls)?;
    Ok(levels.into_iter().map(|level| level.name).collect())
}

#[test]
fn a_world_gives_its_listed_maps_then_its_matches_by_name() {
    let world = r#"{"maps": [{"fileName": "../yard.tmx"}, {"fileName": "./a2.tmx"}],
        "patterns": [{"regexp": "b(\\d+)\\.tmx"}, {"regexp": "[ab](\\d+)"}]}"#;
    assert_eq!(rooms(world, None).unwrap(), ["yard", "a2", "a10", "b1"]);
    assert_eq!(rooms(world, Some(&["fence"])).unwrap().len(), 4);
}

#[test]
fn a_broken_world_is_an_error_that_names_the_cause() {
    for (world, cause) in [
        (r#"{"maps": [{"fileName": "gone.tmx"}]}"#, "`w/gone.tmx` does not exist"),
        (r#"{"maps": [{"fileName": "w.json"}]}"#, "not a Tiled map, but a world"),
        (r#"{"maps": [{"x": 0}]}"#, "no `fileName`"),
        (r#"{"patterns": [{"regexp": "("}]}"#, "a regular expression"),
        (r#"{"patterns": [{"regexp": "cellar"}]}"#, "no maps"),
    ] {
        let error = rooms(world, None).unwrap_err();
        assert!(error.message.contains(cause) && error.file.as_deref() == Some("w/w.json"), "{error}");
    }
}
