//! The pixels of a map in the making.

use std::ops::Range;

use glam::DVec2;

use super::camera::Bounds;
use crate::dashboard::frame::{Camera, Ground, Mark, Pixel};

pub struct Raster {
    pub camera: Camera,
    pub pixels: Vec<Pixel>,
    pub marks: Vec<Mark>,
}

impl Raster {
    pub fn new(camera: Camera) -> Self {
        let count = camera.width * camera.height;
        Self { camera, pixels: vec![Pixel::default(); count], marks: vec![Mark::None; count] }
    }

    /// The side of a pixel, in metres.
    pub fn pixel_size(&self) -> f64 {
        1.0 / self.camera.scale
    }

    /// The part of the map that is in view.
    pub fn bounds(&self) -> Bounds {
        let far = DVec2::new(self.camera.width as f64, self.camera.height as f64);
        Bounds::around(self.camera.unproject(DVec2::ZERO), 0.0).union(Bounds::around(self.camera.unproject(far), 0.0))
    }

    /// The columns and lines of pixels that a box touches, and one more all round.
    pub fn cover(&self, bounds: Bounds) -> (Range<usize>, Range<usize>) {
        let (a, b) = (self.camera.project(bounds.min), self.camera.project(bounds.max));
        let span = |low: f64, high: f64, end: usize| (low - 1.0) as usize..((high + 2.0) as usize).min(end);
        (span(a.x, b.x, self.camera.width), span(b.y, a.y, self.camera.height))
    }

    pub fn at(&mut self, x: usize, y: usize) -> &mut Pixel {
        &mut self.pixels[y * self.camera.width + x]
    }

    /// Marks a pixel, if it shows that patch.
    pub fn mark(&mut self, index: usize, patch: u16, mark: Mark) {
        let pixel = self.pixels[index];
        if pixel.ground == Ground::Overlap || (pixel.patch == patch && pixel.ground != Ground::Void) {
            self.marks[index] = self.marks[index].max(mark);
        }
    }

    /// Visits the pixels under a line, at a cost bounded by the size of the view.
    pub fn line(&mut self, from: DVec2, to: DVec2, mut visit: impl FnMut(&mut Pixel)) {
        self.along(from, to, |raster, index| visit(&mut raster.pixels[index]));
    }

    /// Like [`line`](Self::line), with the index of each pixel.
    pub fn along(&mut self, from: DVec2, to: DVec2, visit: impl FnMut(&mut Self, usize)) {
        self.walk(from, to, 1.0, visit);
    }

    /// Like [`line`](Self::line), but thick enough that a fan of them leaves no pixel out.
    pub fn ray(&mut self, from: DVec2, to: DVec2, mut visit: impl FnMut(&mut Pixel)) {
        self.walk(from, to, 2.0, |raster, index| visit(&mut raster.pixels[index]));
    }

    fn walk(&mut self, from: DVec2, to: DVec2, steps_to_a_pixel: f64, mut visit: impl FnMut(&mut Self, usize)) {
        let (from, to) = (self.camera.project(from), self.camera.project(to));
        let way = to - from;
        let size = DVec2::new(self.camera.width as f64, self.camera.height as f64);
        let (mut enter, mut leave) = (0.0_f64, 1.0_f64);
        for axis in (0..2).filter(|axis| way[*axis] != 0.0) {
            let (a, b) = (-from[axis] / way[axis], (size[axis] - from[axis]) / way[axis]);
            enter = enter.max(a.min(b));
            leave = leave.min(a.max(b));
        }
        if enter > leave {
            return;
        }
        let pixels = (way.abs().max_element() * (leave - enter)).ceil().min(size.max_element()).max(1.0);
        let steps = (pixels * steps_to_a_pixel) as usize;
        for step in 0..=steps {
            let at = from + way * (enter + (leave - enter) * step as f64 / steps as f64);
            if at.cmpge(DVec2::ZERO).all() && at.cmplt(size).all() {
                visit(self, at.y as usize * self.camera.width + at.x as usize);
            }
        }
    }
}
