//! The user's editor, opened on a line.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;

/// The command that `$EDITOR` gives, or else `$VISUAL`.
pub fn command(file: &Path, line: u32) -> Result<Command, String> {
    let setting = ["EDITOR", "VISUAL"].into_iter().flat_map(std::env::var).find(|setting| !setting.trim().is_empty());
    let words = words(&setting.unwrap_or_default(), file, line)?;
    let mut command = Command::new(&words[0]);
    command.args(&words[1..]);
    Ok(command)
}

fn words(setting: &str, file: &Path, line: u32) -> Result<Vec<OsString>, String> {
    // A program's own path may hold spaces and backslashes.
    let given = if Path::new(setting).is_file() { Ok(vec![setting.to_owned()]) } else { shell_words::split(setting) };
    let given = given.map_err(|error| format!("EDITOR cannot be read: {error}"))?;
    let program = given.first().ok_or("set EDITOR to your editor's command")?;
    let name = Path::new(program).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut with_line = file.as_os_str().to_owned();
    with_line.push(format!(":{line}"));
    let place = match name.as_str() {
        "code" | "code-insiders" | "codium" | "cursor" => vec!["--goto".into(), with_line],
        "hx" | "helix" | "subl" | "zed" => vec![with_line],
        "idea" | "kate" | "mate" => vec!["--line".into(), line.to_string().into(), file.into()],
        "notepad" => vec![file.into()],
        _ => vec![format!("+{line}").into(), file.into()],
    };
    Ok(given.into_iter().map(OsString::from).chain(place).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_editor_is_told_the_line_in_its_own_way() {
        let words = |setting| words(setting, Path::new("/a b.lua"), 7).map(|words| words.join("|".as_ref()));
        assert_eq!(words("vim"), Ok("vim|+7|/a b.lua".into()));
        assert_eq!(words("'/my apps/code' --wait"), Ok("/my apps/code|--wait|--goto|/a b.lua:7".into()));
        assert_eq!(words("hx"), Ok("hx|/a b.lua:7".into()));
        assert!(words("").is_err() && words("vim 'open").is_err());
    }
}
