//! Areas.

use std::sync::Arc;

use ruleyard_runtime::{Area, Color, DVec2, EventKind};

use crate::schema::convert::{Convert, Fields, Fix};
use crate::schema::options::opt;
use crate::schema::table::Schema;
use crate::schema::val::{Val, record};

pub(super) fn areas() -> Schema {
    type K = Area;
    let options = vec![opt!(rect), opt!(circle), opt!(polygon), opt!(required), opt!(tag), opt!(color)];
    Schema::new(options)
        .with_data()
        .field("count", |world, id| world.count(id).into())
        .field("room", |world, id| world.room_of(id).into())
        .events(&[EventKind::Enter, EventKind::Leave])
}

fn numbers<const N: usize>(value: &Val) -> Option<[f64; N]> {
    Arc::<[f64]>::from_val(value).ok()?[..].try_into().ok()
}

impl Convert for (DVec2, DVec2) {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let [x1, y1, x2, y2] = numbers(value).ok_or("use two opposite corners: { x1, y1, x2, y2 }")?;
        Ok((DVec2::new(x1, y1), DVec2::new(x2, y2)))
    }

    fn to_val(&self) -> Val {
        Val::list([self.0.x, self.0.y, self.1.x, self.1.y])
    }
}

impl Convert for (DVec2, f64) {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let [x, y, radius] = numbers(value).ok_or("use { x, y, radius }")?;
        Ok((DVec2::new(x, y), radius))
    }

    fn to_val(&self) -> Val {
        Val::list([self.0.x, self.0.y, self.1])
    }
}

impl Convert for (Color, Option<Arc<str>>) {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        let fields = Fields::of(value, &["color", "colour", "label"])?;
        Ok((fields.get("color")?.or(fields.get("colour")?).unwrap_or(Color::Green), fields.get("label")?))
    }

    fn to_val(&self) -> Val {
        record! { "color": self.0.name(), "label": self.1.clone() }
    }
}
