//! Rooms, walls and portals.

use std::sync::Arc;

use ruleyard_runtime::{EventKind, Map, Outline, Portal, Room, Wall};

use crate::schema::convert::{Convert, Fix};
use crate::schema::options::{Opt, OptionInfo, opt};
use crate::schema::table::Schema;
use crate::schema::val::Val;

pub(super) fn rooms() -> Schema {
    type K = Room;
    let outlines = Opt {
        info: OptionInfo { name: "walls", hidden: true, ..Default::default() },
        get: |room: &K| Val::Outlines(room.outlines.clone()),
        set: |room, value| {
            room.outlines =
                if let Val::Outlines(outlines) = value { outlines.clone() } else { Arc::<[Outline]>::default() };
            Ok(())
        },
        copy: |room, other| room.outlines.clone_from(&other.outlines),
    };
    Schema::new(vec![opt!(size), opt!(map), outlines, opt!(gravity), opt!(light), opt!(color)]).with_data()
}

pub(super) fn walls() -> Schema {
    type K = Wall;
    // Being given `open` at all is what makes it a door.
    let open = Opt {
        set: |wall: &mut K, value| {
            wall.open = Convert::from_val(value)?;
            wall.door = true;
            Ok(())
        },
        copy: |wall, other| {
            wall.open = other.open;
            wall.door = other.door;
        },
        ..opt!(open)
    };
    Schema::new(vec![opt!(from).required(), opt!(to).required(), open])
        .field("room", |world, id| world.room_of(id).into())
}

pub(super) fn portals() -> Schema {
    type K = Portal;
    let options = vec![
        opt!(pos),
        opt!(vel),
        opt!(yaw),
        opt!(pitch),
        opt!(width),
        opt!(height),
        opt!(room),
        opt!(to),
        opt!(one_way),
        opt!(vanish),
        opt!(open),
        opt!(snap),
    ];
    Schema::new(options).with_data().events(&[EventKind::Cross])
}

impl Convert for Arc<Map> {
    fn from_val(value: &Val) -> Result<Self, Fix> {
        match value {
            Val::Cells(map) => Ok(map.clone()),
            Val::Text(text) => Map::from_text(text).map(Self::new).map_err(|error| error.to_string()),
            _ => Err("use text in [[ ]], with # for a wall".to_owned()),
        }
    }

    fn to_val(&self) -> Val {
        self.text().map_or_else(|| Val::Cells(self.clone()), Into::into)
    }
}
