//! The map, as a raster of square pixels: one to a column, two to a row.

use glam::{DAffine2, DVec2};

#[derive(Clone, Debug, Default)]
pub struct MapFrame {
    /// The room that the others are laid around.
    pub room: String,
    /// The room after it, for stepping through them all.
    pub next_room: Option<String>,
    /// Who the view is seen from, or whom it follows.
    pub viewer: Option<String>,
    pub camera: Camera,
    /// Row by row, from the top left.
    pub pixels: Vec<Pixel>,
    /// What is drawn on the floor of each pixel.
    pub marks: Vec<Mark>,
    pub areas: Vec<AreaStyle>,
    pub patches: Vec<Patch>,
    /// Later ones are drawn over earlier ones.
    pub markers: Vec<Marker>,
    pub labels: Vec<Label>,
    /// The colour of the sensor whose cone is shown.
    pub cone_color: Option<String>,
    /// Whether there are more objects in view than were drawn.
    pub crowded: bool,
}

impl MapFrame {
    /// What lies at a point of the map.
    pub fn pixel_at(&self, point: DVec2) -> Pixel {
        self.camera.index_of(point).and_then(|index| self.pixels.get(index)).copied().unwrap_or_default()
    }

    pub fn mark_at(&self, point: DVec2) -> Mark {
        self.camera.index_of(point).and_then(|index| self.marks.get(index)).copied().unwrap_or_default()
    }
}

#[derive(Clone, Debug, Default)]
pub struct AreaStyle {
    pub color: Option<String>,
    pub active: bool,
}

/// Where two meet in a cell, the later one shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Mark {
    #[default]
    None,
    /// With its index among the frame's areas.
    Area(u16),
    Route,
    EndOfRoute,
}

/// In pixels to a metre. A world of two objects is not enlarged to fill the pane.
pub const MAX_FIT_SCALE: f64 = 6.0;

/// How much ground there is to show.
#[derive(Clone, Copy, Debug)]
pub struct Extent {
    /// In metres.
    pub size: DVec2,
    /// It has cells of a metre, which look even only at a whole number of pixels.
    pub tiled: bool,
}

impl Extent {
    /// In pixels. Cells bring their own walls.
    fn border(self) -> f64 {
        if self.tiled { 0.0 } else { 2.0 }
    }

    /// The scale at which it fits so many pixels.
    pub fn scale_within(self, pixels: DVec2) -> f64 {
        match ((pixels - self.border()) / self.size).min_element().clamp(1e-12, MAX_FIT_SCALE) {
            fit @ 2.0.. if self.tiled => fit.floor(),
            1.0..1.25 if self.tiled => 1.0,
            fit => fit,
        }
    }

    /// Whether its walls would drop out at that scale.
    pub fn is_blurred_at(self, scale: f64) -> bool {
        self.tiled && scale < 0.6
    }

    /// The most rows that it can use in a pane of so many columns.
    pub fn rows_within(self, columns: u16) -> u16 {
        let scale = self.scale_within(DVec2::new(columns.into(), f64::INFINITY));
        let scale = if self.is_blurred_at(scale) { 1.0 } else { scale };
        let pixels = self.size.y * scale + self.border();
        (pixels / 2.0).ceil() as u16
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub centre: DVec2,
    /// Pixels to a metre.
    pub scale: f64,
    pub width: usize,
    pub height: usize,
}

impl Default for Camera {
    fn default() -> Self {
        Self { centre: DVec2::ZERO, scale: 1.0, width: 0, height: 0 }
    }
}

impl Camera {
    /// The top left corner in pixels from the origin. It is whole, so that walls do not flicker as the view moves.
    fn corner(&self) -> DVec2 {
        (self.centre * self.scale + DVec2::new(-(self.width as f64), self.height as f64) / 2.0).round()
    }

    /// A point of the map, in pixels right of and below the top left corner.
    pub fn project(&self, point: DVec2) -> DVec2 {
        (point * self.scale - self.corner()) * DVec2::new(1.0, -1.0)
    }

    pub fn unproject(&self, pixel: DVec2) -> DVec2 {
        (pixel * DVec2::new(1.0, -1.0) + self.corner()) / self.scale
    }

    /// The point in the middle of a pixel.
    pub fn point_of(&self, x: usize, y: usize) -> DVec2 {
        self.unproject(DVec2::new(x as f64 + 0.5, y as f64 + 0.5))
    }

    /// The column and line of the pixel that holds a point, if it is in view.
    pub fn pixel_of(&self, point: DVec2) -> Option<(usize, usize)> {
        let at = self.project(point);
        let inside = (0.0..self.width as f64).contains(&at.x) && (0.0..self.height as f64).contains(&at.y);
        inside.then_some((at.x as usize, at.y as usize))
    }

    pub fn index_of(&self, point: DVec2) -> Option<usize> {
        self.pixel_of(point).map(|(x, y)| y * self.width + x)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pixel {
    pub ground: Ground,
    /// Which of the frame's patches it belongs to, unless it is void.
    pub patch: u16,
    pub in_cone: bool,
}

/// Where two kinds meet in a pixel, the later one shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Ground {
    #[default]
    Void,
    Floor,
    /// Floor that two unfolded rooms both claim.
    Overlap,
    /// The inside of a thick wall.
    WallInterior,
    Wall,
    /// A portal that leads nowhere just now, or a wall that a wire can open.
    Shut,
    Portal,
}

/// A room, as it is laid on the map. Seen through portals, one room can be laid several times.
#[derive(Clone, Debug, Default)]
pub struct Patch {
    pub room: String,
    /// The room's index among all rooms, which picks its colour if it has none.
    pub number: usize,
    pub color: Option<String>,
    pub light: f64,
    pub bounded: bool,
    /// From the room's coordinates to the map's.
    pub placement: DAffine2,
}

#[derive(Clone, Debug, Default)]
pub struct Marker {
    pub path: String,
    pub at: DVec2,
    pub radius: f64,
    pub solid: bool,
    pub glyph: String,
    pub color: Option<String>,
    pub selected: bool,
}

/// A name written on the map: a room's, or where a portal leads.
#[derive(Clone, Debug)]
pub struct Label {
    pub text: String,
    pub at: DVec2,
    /// The side of `at` to write on; zero centres it.
    pub side: DVec2,
}
