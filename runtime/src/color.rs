//! The colours of tags, sensors and things on the map.

use crate::named::named;

named! {
    /// A colour. Tags and sensors take only the first eight.
    #[derive(Default)]
    pub enum Color {
        Blue = "blue",
        Purple = "purple",
        Pink = "pink",
        Red = "red",
        Orange = "orange",
        Yellow = "yellow",
        #[default]
        Green = "green",
        Cyan = "cyan",
        White = "white",
        Grey = "grey",
        Brown = "brown",
        Black = "black",
    }
}

impl Color {
    /// The colours that a tag or a sensor can have.
    pub(crate) fn of_tags() -> &'static [Self] {
        &Self::ALL[..8]
    }
}
