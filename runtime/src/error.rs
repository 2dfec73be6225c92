//! Why the world refused something.

use glam::DVec3;

/// The result of anything that the world can refuse.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A refusal. The world is as it was before the call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A value, or a mix of values, that the rules do not allow.
    #[error("{problem}; {help}")]
    #[non_exhaustive]
    Invalid {
        /// What is wrong, with the option and its value.
        problem: String,
        /// How to fix it.
        help: String,
    },
    /// The thing has gone.
    #[error("{what} was destroyed at tick {tick}")]
    #[non_exhaustive]
    Gone {
        /// Its kind and path.
        what: String,
        /// When it went.
        tick: u64,
    },
    /// The id is of another kind or another world, or its thing is long forgotten.
    #[error("no such {0}")]
    NoSuch(&'static str),
    /// The world holds as many of these as it may.
    #[error("the limit of {MAX_ITEMS} {0} was passed")]
    Limit(&'static str),
    /// A sensor or a scan would look into more rooms, by way of portals, than one may.
    #[error("{0} passes the limit of {MAX_VIEWS} views through portals in one query")]
    TooManyViews(String),
    /// The sensors that list what they detect would list more than they may.
    #[error("the limit of {MAX_DETECTIONS} detections listed in one tick was passed")]
    TooManyDetections,
    /// The caller had a search stopped.
    #[doc(hidden)]
    #[error("the tick was interrupted")]
    Interrupted,
}

/// The most things alive, the most hits, messages or events pending, and the most collisions in a tick.
pub(crate) const MAX_ITEMS: usize = 4_000_000;
pub(crate) const MAX_DETECTIONS: usize = 16_000_000;
/// The most views through portals in one query.
pub(crate) const MAX_VIEWS: usize = 4096;

/// Coordinates and speeds stay so far inside a float's range that no sum or square of them overflows.
pub(crate) const MAX_MAGNITUDE: f64 = 1e15;

const MIN_PERIOD: f64 = 0.001;

pub(crate) fn invalid<T>(problem: impl Into<String>, help: impl Into<String>) -> Result<T> {
    Err(Error::Invalid { problem: problem.into(), help: help.into() })
}

/// Refuses `value` unless it `holds`.
#[inline]
pub(crate) fn require(holds: bool, option: &str, value: f64, help: &str) -> Result<()> {
    if holds { Ok(()) } else { refuse(option, value, help) }
}

#[cold]
fn refuse(option: &str, value: f64, help: &str) -> Result<()> {
    let shown = if value.abs() >= 1e9 { format!("{value:e}") } else { value.to_string() };
    invalid(format!("`{option}` cannot be {shown}"), help)
}

pub(crate) fn finite(option: &str, value: f64) -> Result<()> {
    require(value.is_finite(), option, value, "use a finite number")
}

/// Allows infinity, which means no end.
pub(crate) fn not_negative(option: &str, value: f64) -> Result<()> {
    require(value >= 0.0, option, value, "use 0 or more")
}

pub(crate) fn magnitude(option: &str, value: f64) -> Result<()> {
    require((0.0..=MAX_MAGNITUDE).contains(&value), option, value, "use a number from 0 to 1e15")
}

pub(crate) fn positive(option: &str, value: f64) -> Result<()> {
    require(value > 0.0 && value.is_finite(), option, value, "use a finite number above 0")
}

pub(crate) fn period(option: &str, value: f64) -> Result<()> {
    require(value >= MIN_PERIOD, option, value, "use a period of at least 0.001 seconds")
}

pub(crate) fn is_in_bounds(value: DVec3) -> bool {
    value.abs().cmple(DVec3::splat(MAX_MAGNITUDE)).all()
}

#[inline]
pub(crate) fn vector(option: &str, value: DVec3) -> Result<()> {
    if is_in_bounds(value) {
        return Ok(());
    }
    invalid(format!("`{option}` cannot be {:?}", value.to_array()), "use numbers from -1e15 to 1e15")
}

pub(crate) fn half_angle(value: f64) -> Result<()> {
    if (0.0..=std::f64::consts::PI + crate::EPSILON).contains(&value) {
        return Ok(());
    }
    let degrees = if (4.0..=180.0).contains(&value) && value.fract() == 0.0 { value } else { 90.0 };
    let help = format!(
        "it is half the angle, in radians from 0 to math.pi, which is all round: for degrees, write math.rad({degrees})"
    );
    require(false, "arc", value, &help)
}
