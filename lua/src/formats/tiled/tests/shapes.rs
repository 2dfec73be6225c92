use super::{Level, Options, load_by, xml};

/// Tile 1 is a ramp, 2 is all solid, and 3 has no shapes. The picture of tile 4 is two cells high.
const TILES: &str = "<tileset firstgid='1' tilewidth='10' tileheight='10'>
    <tile id='0'><objectgroup><object x='0' y='10'><polygon points='0,0 10,0 10,-5'/></object></objectgroup></tile>
    <tile id='1'><objectgroup><object width='10' height='10'/><object x='5'><point/></object></objectgroup></tile>
    <tile id='3'><image width='10' height='20'/>
      <objectgroup><object><polyline points='0,0 5,20'/></object></objectgroup></tile></tileset>";

fn level(layers: &str, shapes: bool) -> Level {
    let options = Options { shapes, ..Options::default() };
    load_by("map", &[("map", &xml(&format!("{TILES}{layers}")))], &options).unwrap().remove(0)
}

fn layer(name: &str, bottom_row: &str) -> String {
    format!("<layer name='{name}'><data encoding='csv'>0,0,0,{bottom_row}</data></layer>")
}

fn only_shape(layers: &str) -> Vec<(f64, f64)> {
    let mut shapes = level(layers, true).shapes;
    assert_eq!(shapes.len(), 1);
    shapes.remove(0).points
}

#[test]
fn shapes_stand_in_for_cells_only_when_asked_for() {
    let cells_and_shapes = |name, shapes| {
        let level = level(&layer(name, "1,2,3"), shapes);
        (level.solid, level.shapes.len())
    };
    assert_eq!(cells_and_shapes("walls", false), (vec![(0, 0), (1, 0), (2, 0)], 0));
    assert_eq!(cells_and_shapes("walls", true), (vec![(1, 0), (2, 0)], 1));
    assert_eq!(cells_and_shapes("ground", false), (vec![], 0));
    assert_eq!(cells_and_shapes("ground", true), (vec![(1, 0)], 1));
}

#[test]
fn shapes_flip_with_their_tile() {
    let flipped = |flips: u32| only_shape(&layer("walls", &format!("0,{},0", flips << 29 | 1)));
    assert_eq!(flipped(0b000), [(1.0, 0.0), (2.0, 0.0), (2.0, 0.5)]);
    assert_eq!(flipped(0b100), [(2.0, 0.0), (1.0, 0.0), (1.0, 0.5)]);
    assert_eq!(flipped(0b010), [(1.0, 1.0), (2.0, 1.0), (2.0, 0.5)]);
    // A quarter turn clockwise, which lays the floor against the west side.
    assert_eq!(flipped(0b101), [(1.0, 1.0), (1.0, 0.0), (1.5, 0.0)]);
}

#[test]
fn a_tall_tile_stands_on_its_cell() {
    assert_eq!(only_shape(&layer("walls", "4,0,0")), [(0.0, 2.0), (0.5, 0.0)]);
}

#[test]
fn a_tile_objects_shapes_are_scaled_and_turned_with_it() {
    let object =
        "<objectgroup name='walls'><object gid='1' x='10' width='20' height='20' rotation='90'/></objectgroup>";
    assert_eq!(only_shape(object), [(1.0, 2.0), (1.0, 0.0), (2.0, 0.0)]);
}
