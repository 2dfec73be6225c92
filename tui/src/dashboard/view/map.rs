//! The map. Each cell shows two square pixels, one above the other, with objects and names written over them.

use glam::DVec2;
use ratatui::layout::{Margin, Position, Rect};
use ratatui::style::{Color, Style};
use unicode_width::UnicodeWidthStr;

use super::{Screen, list, text};
use crate::dashboard::frame::{Camera, Ground, Label, MapFrame, Mark, Marker, Pixel};
use crate::dashboard::model::{Model, Target};
use crate::dashboard::pane::Pane;
use crate::dashboard::request::MapView;
use crate::dashboard::theme::{self, Theme};
use crate::dashboard::words::{number, round_up};

/// How much lighter a floor is within a wide cone.
const CONE_LIGHT: f64 = 0.4;

/// What a pixel is painted with. `None` leaves the terminal's own background.
type Paint = Option<Color>;

struct Painter<'a> {
    map: &'a MapFrame,
    camera: Camera,
    area: Rect,
    theme: Theme,
    room_colors: bool,
    /// The cone colours the floor. Otherwise it is dots.
    shades_cone: bool,
    /// The cone covers most of the floor, and so is drawn more faintly.
    is_cone_wide: bool,
}

pub fn draw(screen: &mut Screen, area: Rect) -> String {
    let model = screen.model;
    let Some(map) = &screen.frame.map else {
        list::hint(screen, area, "No rooms or objects. Make one with world:object(\"crate\").");
        return String::new();
    };
    screen.drawn.map = area;
    let floor = || map.pixels.iter().filter(|pixel| pixel.ground == Ground::Floor);
    let is_cone_wide = floor().filter(|pixel| pixel.in_cone).count() * 4 > floor().count() * 3;
    let Model { theme, room_colors, .. } = *model;
    let shades_cone = theme.colored && !room_colors;
    let painter = Painter { map, camera: model.camera(area), area, theme, room_colors, shades_cone, is_cone_wide };
    for cell in area.positions() {
        let (symbol, style) = painter.cell(cell);
        screen.buffer[cell].set_symbol(symbol).set_style(style);
    }
    for marker in &map.markers {
        painter.body(screen, marker);
    }
    let glyphs: Vec<_> = map.markers.iter().filter_map(|marker| painter.glyph(screen, marker)).collect();
    // A name keeps a column away from each glyph, and two from another name.
    let mut taken: Vec<_> = glyphs.into_iter().map(|glyph| painter.widened(glyph, 1)).collect();
    for label in &map.labels {
        let written = painter.label(screen, label, &taken);
        taken.extend(written.map(|name| painter.widened(name, 2)));
    }

    let viewer = map.viewer.as_deref().unwrap_or_default();
    let view = match model.map.view {
        MapView::Unfolded => format!("unfolded from {}", map.room),
        MapView::AsSeen if map.viewer.is_some() => format!("as {viewer} sees"),
        MapView::Room | MapView::AsSeen => map.room.clone(),
    };
    let follows =
        if model.map.follow && map.viewer.is_some() { format!(" · follows {viewer}") } else { String::new() };
    let crowded = if map.crowded { " · not all shown" } else { "" };
    format!("{view}{follows}{crowded} · {} m wide", number((f64::from(area.width) / painter.camera.scale).round()))
}

impl Painter<'_> {
    /// The upper and the lower pixel of a cell. The frame may be from before the camera last moved.
    fn pixels(&self, cell: Position) -> [Pixel; 2] {
        let (x, y) = (usize::from(cell.x - self.area.x), usize::from(cell.y - self.area.y) * 2);
        [y, y + 1].map(|y| self.map.pixel_at(self.camera.point_of(x, y)))
    }

    fn cell_of(&self, point: DVec2) -> Option<Position> {
        let (x, y) = self.camera.pixel_of(point)?;
        Some(Position::new(self.area.x + x as u16, self.area.y + (y / 2) as u16))
    }

    fn floor(&self, pixel: Pixel) -> Paint {
        let patch = self.map.patches.get(usize::from(pixel.patch));
        let patch = patch.filter(|_| self.theme.colored && pixel.ground != Ground::Void)?;
        if self.room_colors {
            return Some(theme::plain_floor(patch.color.as_deref(), patch.number));
        }
        if pixel.in_cone && self.is_cone_wide {
            return Some(theme::lit_floor(patch.light.min(1.0) + CONE_LIGHT));
        }
        if pixel.in_cone {
            return Some(theme::plain_floor(self.map.cone_color.as_deref(), 0));
        }
        (patch.bounded || patch.light != 1.0).then(|| theme::lit_floor(patch.light))
    }

    fn paint(&self, pixel: Pixel) -> Paint {
        match pixel.ground {
            Ground::Wall | Ground::WallInterior => Some(theme::WALL),
            Ground::Portal => Some(theme::PORTAL),
            Ground::Shut => Some(theme::SHUT),
            Ground::Void | Ground::Floor | Ground::Overlap => self.floor(pixel),
        }
    }

    /// The style of writing on a cell's floor: in a script's colour if it named one, or else in `plain`.
    fn ink(&self, cell: Position, color: Option<&str>, plain: Style) -> Style {
        let [upper, lower] = self.pixels(cell);
        match self.floor(upper).or(self.floor(lower)) {
            Some(floor) => Style::reset().bg(floor).fg(theme::on_floor(color).or(plain.fg).unwrap_or(theme::ON_FLOOR)),
            None => Style::reset().patch(self.theme.named(color).unwrap_or(plain)),
        }
    }

    fn cell(&self, cell: Position) -> (&'static str, Style) {
        let [upper, lower] = self.pixels(cell);
        let open = |pixel: Pixel| matches!(pixel.ground, Ground::Floor | Ground::Overlap);
        if let Some(marked) = self.marked(cell).filter(|_| open(upper) && open(lower)) {
            return marked;
        }
        if open(upper) && open(lower) && self.floor(upper) == self.floor(lower) {
            return self.open_floor(cell, upper, lower);
        }
        if !self.theme.colored {
            let solid = [upper, lower].map(|pixel| pixel.ground >= Ground::WallInterior);
            let symbol = match (upper.ground.max(lower.ground), solid) {
                (Ground::Portal, _) => "▒",
                (Ground::Shut, _) => "╳",
                (_, [true, true]) => "█",
                (_, [true, false]) => "▀",
                (_, [false, true]) => "▄",
                (_, [false, false]) => " ",
            };
            return (symbol, Style::new());
        }
        match (self.paint(upper), self.paint(lower)) {
            (None, None) => (" ", Style::new()),
            (Some(upper), Some(lower)) if upper == lower => ("█", Style::new().fg(upper).bg(upper)),
            (Some(upper), lower) => ("▀", Style::new().fg(upper).bg(lower.unwrap_or(Color::Reset))),
            (None, Some(lower)) => ("▄", Style::new().fg(lower)),
        }
    }

    /// What is drawn on a cell's floor, if anything is.
    fn marked(&self, cell: Position) -> Option<(&'static str, Style)> {
        let (x, y) = (usize::from(cell.x - self.area.x), usize::from(cell.y - self.area.y) * 2);
        let [upper, lower] = [y, y + 1].map(|y| self.map.mark_at(self.camera.point_of(x, y)));
        let route = || self.ink(cell, Some("yellow"), self.theme.accent());
        match upper.max(lower) {
            Mark::None => None,
            Mark::Area(index) => self.map.areas.get(usize::from(index)).map(|area| {
                let plain = if area.active { self.theme.accent() } else { self.theme.quiet() };
                (if area.active { "≡" } else { ":" }, self.ink(cell, area.color.as_deref(), plain))
            }),
            Mark::Route => Some(("∘", route())),
            Mark::EndOfRoute => Some(("×", route().bold())),
        }
    }

    fn open_floor(&self, cell: Position, upper: Pixel, lower: Pixel) -> (&'static str, Style) {
        const LETTERS: [&str; 8] = ["a", "b", "c", "d", "e", "f", "g", "h"];
        let quiet = self.ink(cell, None, self.theme.quiet());
        let patch = self.map.patches.get(usize::from(upper.patch));
        let is_dotted = (upper.in_cone || lower.in_cone) && !self.shades_cone;
        match patch {
            _ if is_dotted && !(self.is_cone_wide && (cell.x + cell.y) % 2 == 1) => {
                ("·", self.ink(cell, self.map.cone_color.as_deref(), self.theme.accent()))
            }
            _ if upper.ground.max(lower.ground) == Ground::Overlap => ("╱", self.ink(cell, Some("red"), quiet)),
            Some(patch) if !self.theme.colored && self.room_colors => (LETTERS[patch.number % LETTERS.len()], quiet),
            Some(patch) if !self.theme.colored && patch.light < 0.75 => ("░", quiet),
            Some(patch) if !patch.bounded && self.on_grid(cell) => ("+", quiet.dim()),
            _ => (" ", quiet),
        }
    }

    /// Whether a cell holds a crossing of the grid that gives open ground a scale and shows the view moving.
    fn on_grid(&self, cell: Position) -> bool {
        let step = round_up(12.0 / self.camera.scale);
        let point = self.camera.point_of((cell.x - self.area.x).into(), usize::from(cell.y - self.area.y) * 2);
        self.cell_of((point / step).round() * step) == Some(cell)
    }

    fn widened(&self, rect: Rect, columns: u16) -> Rect {
        rect.outer(Margin::new(columns, 0)).intersection(self.area)
    }

    /// Writes a name on its own side, or else on another, and outside the cone if it can. A name is not worth hiding a
    /// wall, the edge of the cone or what is `taken`.
    fn label(&self, screen: &mut Screen, label: &Label, taken: &[Rect]) -> Option<Rect> {
        let cell = self.glyph_cell(label.at)?;
        let words = text::cut(text::plain(&label.text), 16).to_string();
        let width = words.width() as i32;
        let area_on = |side: DVec2| {
            let (across, down) = match side {
                DVec2::ZERO => (-width / 2, 0),
                _ if side.y.abs() > side.x.abs() => (-width / 2, if side.y > 0.0 { -1 } else { 1 }),
                _ => (if side.x > 0.0 { 2 } else { -width - 1 }, 0),
            };
            let (x, y) = (i32::from(cell.x) + across, i32::from(cell.y) + down);
            Some(Rect::new(x.try_into().ok()?, y.try_into().ok()?, width as u16, 1))
        };
        let is_blank = |cell: Position| self.area.contains(cell) && " ·+╱░".contains(screen.buffer[cell].symbol());
        let covered = |rect: &Rect| rect.positions().flat_map(|cell| self.pixels(cell)).filter(|it| it.in_cone).count();
        let is_free = |rect: &Rect| {
            rect.positions().all(is_blank)
                && !taken.iter().any(|other| other.intersects(*rect))
                && [0, rect.area() as usize * 2].contains(&covered(rect))
        };
        let sides = [label.side, -label.side, DVec2::NEG_Y, DVec2::Y];
        let rect = sides.into_iter().filter_map(area_on).filter(is_free).min_by_key(covered)?;

        for beside in self.widened(rect, 1).positions() {
            if screen.buffer[beside].symbol() == "·" {
                screen.buffer[beside].set_symbol(" ");
            }
        }
        let style = self.ink(rect.as_position(), None, self.theme.quiet());
        let style = if style.bg == Some(Color::Reset) { style } else { style.fg(theme::NAME_ON_FLOOR) };
        screen.write(rect, [text::line(words, style)]);
        Some(rect)
    }

    /// Fills the disc of an object that is much bigger than its glyph, or that is solid and any bigger.
    fn body(&self, screen: &mut Screen, marker: &Marker) {
        let centre = self.camera.project(marker.at);
        let radius = marker.radius * self.camera.scale;
        let is_big = if marker.solid { radius >= 1.0 } else { radius >= 2.5 && marker.radius > 0.5 };
        if !is_big {
            return;
        }
        let span = |middle: f64, end: usize| (middle - radius) as usize..((middle + radius + 1.0) as usize).min(end);
        for y in span(centre.y, self.camera.height).filter(|y| y % 2 == 0) {
            for x in span(centre.x, self.camera.width) {
                if DVec2::new(x as f64 + 0.5, y as f64 + 1.0).distance(centre) <= radius {
                    let cell = Position::new(self.area.x + x as u16, self.area.y + (y / 2) as u16);
                    let style = self.ink(cell, marker.color.as_deref(), self.theme.quiet());
                    // A solid is never in a wall, so a cell that they share is the wall's.
                    if !marker.solid || self.pixels(cell).iter().all(|pixel| pixel.ground < Ground::WallInterior) {
                        screen.buffer[cell].set_symbol("░").set_style(style);
                    }
                }
            }
        }
    }

    /// The cell for a glyph. One with wall in it would make it look stuck, so it takes the open cell on its own side.
    fn glyph_cell(&self, point: DVec2) -> Option<Position> {
        let cell = self.cell_of(point)?;
        let (_, line) = self.camera.pixel_of(point)?;
        let Position { x, y } = cell;
        let [up, down, left, right] = [(x, y.wrapping_sub(1)), (x, y + 1), (x.wrapping_sub(1), y), (x + 1, y)];
        let sides: &[(u16, u16)] = match self.pixels(cell).map(|pixel| pixel.ground >= Ground::WallInterior) {
            [false, false] => &[],
            solid if solid[line % 2] => &[up, down, left, right],
            [false, true] => &[up],
            [true, _] => &[down],
        };
        let open = |cell: &Position| {
            self.area.contains(*cell) && self.pixels(*cell).iter().all(|pixel| pixel.ground == Ground::Floor)
        };
        // With floor on two sides there is no telling which it is on.
        let mut open = sides.iter().copied().map(Position::from).filter(open);
        Some(open.next().filter(|_| open.next().is_none()).unwrap_or(cell))
    }

    fn glyph(&self, screen: &mut Screen, marker: &Marker) -> Option<Rect> {
        let cell = self.glyph_cell(marker.at)?;
        let style = self.ink(cell, marker.color.as_deref(), Style::new()).bold();
        let glyph = text::line(&marker.glyph, if marker.selected { style.reversed() } else { style });
        let rect = Rect::new(cell.x, cell.y, glyph.width() as u16, 1).intersection(self.area);
        screen.write(rect, [glyph]);
        screen.target(self.widened(rect, 1), Target::Thing(Pane::Map, marker.path.clone()));
        Some(rect)
    }
}
