//! Between Rust's values and [`Data`].

use ruleyard_runtime::DVec3;

use super::Data;
use crate::diagnostic::Diagnostic;

/// For what a game hands over. It is well within what a line of a recording can nest.
const MAX_GAME_DEPTH: usize = 32;

impl Data {
    /// The value as text, if it is a string. A thing reaches Rust as its path.
    pub fn text(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    /// The value as a vector, if it is a list of two or three numbers.
    pub fn vector(&self) -> Option<DVec3> {
        let Self::List(items) = self else { return None };
        match &items[..] {
            [x, y] => Some(DVec3::new(x.number()?, y.number()?, 0.0)),
            [x, y, z] => Some(DVec3::new(x.number()?, y.number()?, z.number()?)),
            _ => None,
        }
    }

    pub(crate) fn check_depth(&self) -> Result<(), Diagnostic> {
        if self.nests_within(MAX_GAME_DEPTH) {
            return Ok(());
        }
        Err(Diagnostic::usage(format!("a value from the game nests more than {MAX_GAME_DEPTH} levels deep"))
            .help("flatten it"))
    }

    fn nests_within(&self, levels: usize) -> bool {
        let fits = |item: &Self| levels > 0 && item.nests_within(levels - 1);
        match self {
            Self::List(items) => items.iter().all(fits),
            Self::Map(pairs) => pairs.iter().all(|(key, value)| fits(key) && fits(value)),
            _ => true,
        }
    }
}

macro_rules! from {
    ($($source:ty => $variant:ident),*) => {
        $(impl From<$source> for Data {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        })*
    };
}

from!(bool => Bool, i32 => Int, u32 => Int, i64 => Int, f32 => Float, f64 => Float, &str => Text, String => Text);

/// A list of three numbers, which scripts can use wherever a vector is taken.
impl From<DVec3> for Data {
    fn from(vector: DVec3) -> Self {
        vector.to_array().into_iter().collect()
    }
}

impl<T: Into<Self>> From<Option<T>> for Data {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Nil, Into::into)
    }
}

/// A list.
impl<T: Into<Self>> FromIterator<T> for Data {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::List(items.into_iter().map(Into::into).collect())
    }
}
