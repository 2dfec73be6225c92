//! Text read as the type of the default that it overrides.

use crate::diagnostic::Diagnostic;
use crate::formats::data::Data;

pub(super) fn parse_like(default: &Data, key: &str, text: &str) -> Result<Data, Diagnostic> {
    let wrong = |kind: &str| match text.trim() {
        "" => Diagnostic::new(format!("`{key}` must be {kind}, but has no value")),
        text => Diagnostic::new(format!("`{key}` must be {kind}, not `{text}`")),
    };
    match default {
        Data::Bool(_) => match text.trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "y" | "1" => Ok(Data::Bool(true)),
            "false" | "no" | "off" | "n" | "0" => Ok(Data::Bool(false)),
            _ => Err(wrong("a boolean").help("write true or false")),
        },
        Data::Int(_) | Data::Float(_) => number(text.trim()).ok_or_else(|| {
            let comma = "write a decimal point, and no separator for thousands";
            wrong("a number").help(if text.contains(',') { comma.into() } else { format!("its default is {default}") })
        }),
        _ => Ok(Data::Text(text.to_owned())),
    }
}

fn number(text: &str) -> Option<Data> {
    let text = text.replace('\u{2212}', "-").replace('_', "").to_lowercase();
    if let Some(hex) = text.strip_prefix("0x") {
        return u32::from_str_radix(hex, 16).ok().map(|whole| Data::Int(whole.into()));
    }
    let fraction =
        || text.replace(".inf", "inf").replace("math.huge", "inf").parse().ok().filter(|n: &f64| !n.is_nan());
    text.parse().ok().map(Data::Int).or_else(|| fraction().map(Data::Float))
}
