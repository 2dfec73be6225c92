//! Which way a thing faces.

use std::f64::consts::{PI, TAU};

use glam::{DMat3, DVec3};

/// The axes of something that faces along a yaw and a pitch: x forward, y left and z up.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    yaw: (f64, f64),
    pitch: (f64, f64),
}

/// Exact at right angles, so that a portal that faces along an axis lies exactly in its wall.
fn sin_cos(angle: f64) -> (f64, f64) {
    const NOISE: f64 = 1e-14;
    if angle == 0.0 {
        return (0.0, 1.0);
    }
    match libm::sincos(angle) {
        (sin, cos) if sin.abs() < NOISE && angle.abs() > 1.0 => (0.0, cos.signum()),
        (sin, cos) if cos.abs() < NOISE => (sin.signum(), 0.0),
        both => both,
    }
}

impl Frame {
    /// The frame that is turned anticlockwise from east by `yaw`, and upwards by `pitch`.
    pub fn new(yaw: f64, pitch: f64) -> Self {
        Self { yaw: sin_cos(yaw), pitch: sin_cos(pitch) }
    }

    /// The yaw and pitch that face along `direction`. Straight up or down, the yaw is `else_yaw`.
    pub fn angles(direction: DVec3, else_yaw: f64) -> (f64, f64) {
        let level = direction.truncate().length();
        let yaw =
            if level > direction.z.abs() * 1e-12 { libm::atan2(direction.y + 0.0, direction.x) } else { else_yaw };
        (yaw, libm::atan2(direction.z, level) + 0.0)
    }

    /// The way that it faces.
    pub fn forward(self) -> DVec3 {
        self.to_room(DVec3::X)
    }

    /// A vector of this frame, in the room's axes.
    pub fn to_room(self, local: DVec3) -> DVec3 {
        let (sin_yaw, cos_yaw) = self.yaw;
        let (sin_pitch, cos_pitch) = self.pitch;
        let (ahead, up) = (local.x * cos_pitch - local.z * sin_pitch, local.x * sin_pitch + local.z * cos_pitch);
        DVec3::new(ahead * cos_yaw - local.y * sin_yaw, ahead * sin_yaw + local.y * cos_yaw, up) + 0.0
    }

    /// The former name of [`to_room`](Self::to_room).
    #[deprecated(note = "use `to_room`")]
    pub fn place(self, local: DVec3) -> DVec3 {
        self.to_room(local)
    }

    pub(crate) fn axes(self) -> DMat3 {
        DMat3::from_cols(self.to_room(DVec3::X), self.to_room(DVec3::Y), self.to_room(DVec3::Z))
    }
}

/// The same direction as `angle`, above -π and up to π.
pub(crate) fn wrap(angle: f64) -> f64 {
    if angle > -PI && angle <= PI { angle } else { PI - (PI - angle).rem_euclid(TAU) }
}

/// A yaw and a pitch.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Heading {
    pub yaw: f64,
    pub pitch: f64,
}

impl Heading {
    pub fn along(direction: DVec3, else_yaw: f64) -> Self {
        let (yaw, pitch) = Frame::angles(direction, else_yaw);
        Self { yaw, pitch }
    }

    pub fn frame(self) -> Frame {
        Frame::new(self.yaw, self.pitch)
    }

    /// As it is after going through portals that turn things by `turn`.
    pub fn turned(self, turn: DMat3) -> Self {
        if turn == DMat3::IDENTITY {
            self
        } else if turn.z_axis == DVec3::Z {
            Self { yaw: wrap(self.yaw + libm::atan2(turn.x_axis.y, turn.x_axis.x)), ..self }
        } else {
            Self::along(turn * self.frame().forward(), self.yaw)
        }
    }

    /// `local`, which is measured in this heading's frame, in the room's.
    pub fn then(self, local: Self) -> Self {
        if self.pitch == 0.0 || local.yaw == 0.0 {
            Self { yaw: self.yaw + local.yaw, pitch: self.pitch + local.pitch }
        } else {
            Self::along(self.frame().to_room(local.frame().forward()), self.yaw)
        }
    }
}
