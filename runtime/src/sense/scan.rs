//! Scans: looking for objects, by name, id and type.

use std::f64::consts::PI;
use std::ops::BitOr;
use std::sync::Arc;

use glam::DVec3;

use super::probe::{Cone, Probe};
use super::sensor::check_portals;
use crate::error::{half_angle, not_negative, require};
use crate::space::{Blockers, parse_uuid};
use crate::{EPSILON, Error, Id, Object, Result, Script, World};

/// Which objects a [`Scan`] looks for, and what a [`Found`] one is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask(pub u32);

impl Mask {
    /// Agents.
    pub const AGENT: Self = Self(1);
    /// Busy objects; in a result, physical ones.
    pub const ACTIVE: Self = Self(2);
    /// Objects that are not busy; in a result, those that are not physical.
    pub const PASSIVE: Self = Self(4);
    /// Objects with a script.
    pub const SCRIPTED: Self = Self(8);
    /// Narrows to what can be damaged.
    pub const DAMAGEABLE: Self = Self(32);

    /// Each flag, with its name.
    pub const NAMED: [(&str, Self); 5] = [
        ("AGENT", Self::AGENT),
        ("ACTIVE", Self::ACTIVE),
        ("PASSIVE", Self::PASSIVE),
        ("SCRIPTED", Self::SCRIPTED),
        ("DAMAGEABLE", Self::DAMAGEABLE),
    ];

    /// Whether it has any of the flags of `other`.
    pub fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Mask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl std::fmt::Display for Mask {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let names: Vec<_> = Self::NAMED.iter().filter(|(_, flag)| self.has(*flag)).map(|(name, _)| *name).collect();
        f.write_str(&names.join(" | "))
    }
}

/// What to look for.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Scan {
    /// An exact name.
    pub named: Option<Arc<str>>,
    /// A UUID.
    pub id: Option<Arc<str>>,
    /// The types.
    pub mask: Mask,
    /// How far; the world's `scan_range` caps it.
    pub range: f64,
    /// Half the angle of the cone.
    pub arc: f64,
    /// Whether walls hide objects.
    pub line_of_sight: bool,
    /// How many portals it sees through.
    pub portals: u32,
}

impl Default for Scan {
    fn default() -> Self {
        let mask = Mask::AGENT | Mask::ACTIVE | Mask::PASSIVE;
        Self { named: None, id: None, mask, range: f64::INFINITY, arc: PI, line_of_sight: false, portals: 0 }
    }
}

impl Scan {
    pub(super) fn check(&self) -> Result<()> {
        let flags = f64::from(self.mask.0);
        let kinds = Mask::AGENT | Mask::ACTIVE | Mask::PASSIVE | Mask::SCRIPTED;
        let help = "use AGENT, ACTIVE, PASSIVE, SCRIPTED and DAMAGEABLE, joined with |";
        require(self.mask.0 & !(kinds | Mask::DAMAGEABLE).0 == 0, "type", flags, help)?;
        let help = "that mask can find nothing: add AGENT, ACTIVE, PASSIVE or SCRIPTED, since DAMAGEABLE only narrows";
        require(self.mask.has(kinds), "type", flags, help)?;
        self.id.as_deref().filter(|id| !id.is_empty()).map(parse_uuid).transpose()?;
        not_negative("range", self.range).and(half_angle(self.arc)).and(check_portals(self.portals))
    }

    pub(super) fn blockers(&self) -> Blockers {
        if self.line_of_sight { Blockers::Walls } else { Blockers::Nothing }
    }
}

/// An object, as a scan saw it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Found {
    /// The object.
    pub object: Id,
    /// Where it seems to be, in the scanner's room.
    pub pos: DVec3,
    /// How far it is, along the line of sight.
    pub distance: f64,
    /// What it is.
    pub mask: Mask,
}

/// Where a scan is made from.
pub(super) struct Viewpoint {
    pub room: Id,
    pub probe: Probe,
    /// The root that it does not find.
    pub own: Option<Id>,
}

impl World {
    /// The nearest objects that `object` finds, nearest first.
    pub fn scan(&self, object: Id, scan: &Scan) -> Result<Vec<Found>> {
        self.expect::<Object>(object)?;
        scan.check()?;
        self.search(object, scan).ok_or_else(|| Error::TooManyViews(format!("the scan of {}", self.describe(object))))
    }

    /// `scanner` is an object, or a component of one.
    pub(super) fn viewpoint(&self, scanner: Id, scan: &Scan) -> Viewpoint {
        let object = self.object_of(scanner).unwrap_or(scanner);
        let topmost = self.root(object).unwrap_or(object);
        let is_worn = |id: Id| id != topmost && self.try_node::<Object>(id).is_some_and(|node| node.settings.worn);
        let attachment = self
            .holders(object)
            .filter(|&id| is_worn(id))
            .last()
            .filter(|_| self.node::<Object>(topmost).settings.agent);
        let (row, room) = self.body_of(if attachment.is_some() { topmost } else { object });
        let offset = if attachment.is_some() { DVec3::ZERO } else { self.mount_offset(scanner, DVec3::ZERO) };
        let frame = self.bodies.frame[row as usize];
        let probe = Probe {
            pos: self.bodies.pos[row as usize] + frame.to_room(offset),
            forward: frame.forward(),
            range: scan.range.min(self.config().scan_range),
            min_range: 0.0,
            cone: Cone::new(scan.arc),
        };
        Viewpoint { room, probe, own: attachment.is_none_or(|attachment| attachment == object).then_some(topmost) }
    }

    pub(super) fn fits_name(&self, object: Id, scan: &Scan) -> bool {
        scan.named.as_deref().is_none_or(|name| name.is_empty() || name == self.name(object))
    }

    pub(super) fn fits_id(&self, object: Id, scan: &Scan) -> bool {
        let wanted = scan.id.as_deref().and_then(|id| parse_uuid(id).ok()).filter(|&id| id != 0);
        wanted.is_none() || wanted == self.uuid_bits(object)
    }

    pub(super) fn fits_mask(&self, id: Id, mask: Mask) -> bool {
        let object = &self.node::<Object>(id).settings;
        let script = self.script(id).unwrap_or_default();
        let busy = script == Script::Active
            || (object.is_physical() && self.vel(id).is_some_and(|vel| vel.length() > EPSILON));
        let fits = match (mask.has(Mask::SCRIPTED), mask.has(Mask::PASSIVE)) {
            (false, _) if object.agent => mask.has(Mask::AGENT),
            (false, passive) => {
                if busy {
                    mask.has(Mask::ACTIVE)
                } else {
                    passive
                }
            }
            (true, _) if object.agent => false,
            (true, false) => busy && script != Script::None,
            (true, true) => script != Script::None || !object.is_physical(),
        };
        fits && (!mask.has(Mask::DAMAGEABLE) || self.damageable(id))
    }

    pub(super) fn mask_of(&self, id: Id) -> Mask {
        let object = &self.node::<Object>(id).settings;
        let flag = |flag: Mask, set: bool| if set { flag } else { Mask(0) };
        let kind = match (object.agent, object.is_physical()) {
            (true, _) => Mask::AGENT | Mask::ACTIVE,
            (false, physical) => {
                flag(Mask::ACTIVE, physical)
                    | flag(Mask::PASSIVE, !physical)
                    | flag(Mask::SCRIPTED, self.script(id) == Some(Script::Active))
            }
        };
        kind | flag(Mask::DAMAGEABLE, self.damageable(id))
    }

    /// `None` past the limit of views.
    pub(super) fn search(&self, scanner: Id, scan: &Scan) -> Option<Vec<Found>> {
        /// In a crowd the nearest few are close by, so the search starts small and widens.
        const FIRST_REACH: f64 = 12.0;
        let Viewpoint { room, probe, own } = self.viewpoint(scanner, scan);
        let sight = self.sight(room, probe.pos, probe.range, scan.portals);
        let limit = self.config().scan_results as usize;
        if sight.has_too_many_views() {
            return None;
        }
        let crowded = self.list(crate::Kind::Object).len() > 8 * limit;
        let mut reach = if crowded { FIRST_REACH.min(probe.reach()) } else { probe.reach() };
        loop {
            let mut found = Vec::new();
            for view in &sight.views {
                self.visit_objects(
                    view.room,
                    view.eye.truncate() - reach,
                    view.eye.truncate() + reach,
                    false,
                    |object, pos| {
                        let way = view.way_to(pos);
                        if way.length() <= reach
                            && probe.covers(way)
                            && Some(object) != own
                            && self.node::<Object>(object).settings.parent.is_none()
                            && self.fits_name(object, scan)
                            && self.fits_mask(object, scan.mask)
                            && self.fits_id(object, scan)
                            && self.in_view(&sight, view, pos, scan.blockers())
                        {
                            found.push(Found {
                                object,
                                pos: view.apparent_pos(probe.pos, pos),
                                distance: way.length(),
                                mask: self.mask_of(object),
                            });
                        }
                    },
                );
            }
            found.sort_by(|a, b| self.age(a.object).cmp(&self.age(b.object)).then(a.distance.total_cmp(&b.distance)));
            found.dedup_by_key(|found| found.object);
            if found.len() >= limit || reach >= probe.reach() {
                found.sort_by(|a, b| a.distance.total_cmp(&b.distance));
                found.truncate(limit);
                return Some(found);
            }
            reach = if reach > 1000.0 { probe.reach() } else { (reach * 3.0).min(probe.reach()) };
        }
    }
}
