//! The one table of keys. Dispatch, the footer and the help all read it.

use crossterm::event::{KeyCode, KeyEvent, KeyEventState, KeyModifiers};

use super::pane::Pane;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Pause,
    Step,
    StepBack,
    Rewind,
    Skip,
    PreviousMark,
    NextMark,
    Start,
    Present,
    GoToRow,
    Why,
    Edit,
    Profile,
    Slower,
    Faster,
    Replay,
    Restart,
    SaveRecording,
    SaveReport,
    NextPane,
    PreviousPane,
    Focus(Pane),
    Zoom,
    Up,
    Down,
    Left,
    Right,
    PageUp,
    PageDown,
    First,
    Last,
    Inspect,
    Filter,
    Sort,
    OnlySelected,
    ZoomIn,
    ZoomOut,
    Fit,
    Follow,
    View,
    NextRoom,
    RoomColors,
    Console,
    Escape,
    Dismiss,
    Mouse,
    Redraw,
    Suspend,
    Help,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Time,
    Panes,
    Map,
    General,
}

impl Group {
    pub const ALL: [(Self, &'static str); 4] =
        [(Self::Time, "Time"), (Self::General, "General"), (Self::Panes, "Panes"), (Self::Map, "Map")];
}

pub struct Binding {
    pub group: Group,
    /// Named as scripts name keys. The footer shows the first that the scenario has not taken.
    pub keys: &'static [&'static str],
    pub action: Action,
    /// For the footer.
    pub word: &'static str,
    /// For the help.
    pub about: &'static str,
}

const fn bind(
    group: Group,
    keys: &'static [&'static str],
    action: Action,
    word: &'static str,
    about: &'static str,
) -> Binding {
    Binding { group, keys, action, word, about }
}

const PANE_KEYS: &[&str] = &["1", "2", "3", "4", "5", "6", "7", "8", "9"];

pub const TABLE: &[Binding] = &[
    bind(Group::Time, &["space", "p"], Action::Pause, "pause", "pause or resume"),
    bind(Group::Time, &["."], Action::Step, "step", "step one tick"),
    bind(Group::Time, &[","], Action::StepBack, "back", "step one tick back"),
    bind(Group::Time, &["["], Action::Rewind, "rewind", "rewind 5 seconds"),
    bind(Group::Time, &["]"], Action::Skip, "skip", "skip 5 seconds"),
    bind(Group::Time, &["{"], Action::PreviousMark, "mark", "to the mark before"),
    bind(Group::Time, &["}"], Action::NextMark, "mark", "to the next mark"),
    bind(Group::Time, &["("], Action::Start, "start", "to the start"),
    bind(Group::Time, &[")"], Action::Present, "present", "to the present"),
    bind(Group::Time, &["t"], Action::GoToRow, "go to", "to the tick of a log's row"),
    bind(Group::Time, &["<"], Action::Slower, "slower", "slower, down to 1/8"),
    bind(Group::Time, &[">"], Action::Faster, "faster", "faster, up to flat out"),
    bind(Group::Time, &["r"], Action::Replay, "replay", "replay under this script"),
    bind(Group::Time, &["R"], Action::Restart, "restart", "restart"),
    bind(Group::Time, &["w"], Action::SaveRecording, "save", "save a recording"),
    bind(Group::Panes, &["tab"], Action::NextPane, "pane", "next pane"),
    bind(Group::Panes, &["shift-tab"], Action::PreviousPane, "pane", "previous pane"),
    bind(Group::Panes, PANE_KEYS, Action::Focus(Pane::Map), "pane", "pane by its number"),
    bind(Group::Panes, &["P"], Action::Profile, "profile", "open or close the profile"),
    bind(Group::Panes, &["y"], Action::Why, "why", "ask why of the row; close"),
    bind(Group::Panes, &["e", "ctrl-e"], Action::Edit, "edit", "open its line in $EDITOR"),
    bind(Group::Panes, &["z"], Action::Zoom, "zoom", "zoom the pane"),
    bind(Group::Panes, &["up", "k"], Action::Up, "up", "row above; pan north"),
    bind(Group::Panes, &["down", "j"], Action::Down, "down", "row below; pan south"),
    bind(Group::Panes, &["pageup", "ctrl-u"], Action::PageUp, "page", "a page up"),
    bind(Group::Panes, &["pagedown", "ctrl-d"], Action::PageDown, "page", "a page down"),
    bind(Group::Panes, &["home", "g"], Action::First, "top", "first row"),
    bind(Group::Panes, &["end", "G"], Action::Last, "end", "last row; follow a log"),
    bind(Group::Panes, &["enter"], Action::Inspect, "inspect", "inspect; open a table"),
    bind(Group::Panes, &["/"], Action::Filter, "filter", "filter the pane"),
    bind(Group::Panes, &["s"], Action::Sort, "sort", "sort by age, name, value"),
    bind(Group::Panes, &["o"], Action::OnlySelected, "only", "log only the selection"),
    bind(Group::Map, &["left", "h"], Action::Left, "left", "pan west"),
    bind(Group::Map, &["right", "l"], Action::Right, "right", "pan east"),
    bind(Group::Map, &["+", "="], Action::ZoomIn, "in", "zoom in; also a chart"),
    bind(Group::Map, &["-"], Action::ZoomOut, "out", "zoom out; also a chart"),
    bind(Group::Map, &["0"], Action::Fit, "fit", "fit; chart the whole run"),
    bind(Group::Map, &["f"], Action::Follow, "follow", "follow the selection"),
    bind(Group::Map, &["v"], Action::View, "view", "room, unfolded, as seen"),
    bind(Group::Map, &["n"], Action::NextRoom, "room", "next room"),
    bind(Group::Map, &["c"], Action::RoomColors, "colours", "plain room colours"),
    bind(Group::General, &[":"], Action::Console, "Lua", "Lua; /why, /goto, /break"),
    bind(Group::General, &["esc"], Action::Escape, "keys", "take or give back keys"),
    bind(Group::General, &["S"], Action::SaveReport, "report", "report of the last save"),
    bind(Group::General, &["x"], Action::Dismiss, "dismiss", "hide an error; cancel work"),
    bind(Group::General, &["m"], Action::Mouse, "mouse", "free the mouse, to copy"),
    bind(Group::General, &["ctrl-l"], Action::Redraw, "redraw", "redraw"),
    bind(Group::General, &["ctrl-z"], Action::Suspend, "suspend", "suspend to the shell"),
    bind(Group::General, &["?", "f1"], Action::Help, "help", "this help"),
    bind(Group::General, &["q", "ctrl-c"], Action::Quit, "quit", "quit"),
];

pub fn action_of(key: &str) -> Option<Action> {
    if let Some(number) = PANE_KEYS.iter().position(|digit| *digit == key) {
        return Some(Action::Focus(Pane::ALL[number]));
    }
    TABLE.iter().find(|binding| binding.keys.contains(&key)).map(|binding| binding.action)
}

pub fn binding_of(action: Action) -> Option<&'static Binding> {
    TABLE.iter().find(|binding| binding.action == action)
}

/// A pressed key, by the name that a script or the table would give it.
pub fn name_of(event: KeyEvent) -> Option<String> {
    let held = |modifiers| event.modifiers.intersects(modifiers);
    let prefix = match (held(KeyModifiers::CONTROL), held(KeyModifiers::ALT | KeyModifiers::META)) {
        _ if held(KeyModifiers::SUPER | KeyModifiers::HYPER) => return None,
        // Windows reports AltGr, with which many keyboards type brackets, as both modifiers.
        (true, true) if cfg!(windows) => "",
        (true, true) => "ctrl-alt-",
        (true, false) => "ctrl-",
        (false, true) => "alt-",
        (false, false) => "",
    };
    let name = match event.code {
        KeyCode::Char(' ') => "space".to_owned(),
        // The kitty protocol gives the key, and not the letter that it types.
        KeyCode::Char(letter) if prefix.is_empty() && event.state.contains(KeyEventState::CAPS_LOCK) => {
            letter.to_uppercase().to_string()
        }
        KeyCode::Char(letter) => letter.to_string(),
        KeyCode::F(number) => format!("f{number}"),
        KeyCode::BackTab => "shift-tab".to_owned(),
        code => NAMED.iter().find(|(named, _)| *named == code)?.1.to_owned(),
    };
    Some(format!("{prefix}{name}"))
}

/// `None` for a key that is no letter.
pub fn in_other_case(key: &str) -> Option<String> {
    let letter: char = key.parse().ok()?;
    [letter.to_lowercase().to_string(), letter.to_uppercase().to_string()].into_iter().find(|other| other != key)
}

pub const NAMED: [(KeyCode, &str); 14] = [
    (KeyCode::Left, "left"),
    (KeyCode::Right, "right"),
    (KeyCode::Up, "up"),
    (KeyCode::Down, "down"),
    (KeyCode::Enter, "enter"),
    (KeyCode::Tab, "tab"),
    (KeyCode::Esc, "esc"),
    (KeyCode::Backspace, "backspace"),
    (KeyCode::Delete, "delete"),
    (KeyCode::Insert, "insert"),
    (KeyCode::Home, "home"),
    (KeyCode::End, "end"),
    (KeyCode::PageUp, "pageup"),
    (KeyCode::PageDown, "pagedown"),
];

/// A key as the screen writes it.
pub fn symbol(key: &str) -> &str {
    match key {
        "left" => "←",
        "up" => "↑",
        "right" => "→",
        "down" => "↓",
        "pageup" => "pgup",
        "pagedown" => "pgdn",
        "ctrl-c" => "^C",
        "ctrl-d" => "^D",
        "ctrl-e" => "^E",
        "ctrl-l" => "^L",
        "ctrl-u" => "^U",
        "ctrl-z" => "^Z",
        other => other,
    }
}

impl Binding {
    /// All its keys, as the help writes them.
    pub fn label(&self) -> String {
        match self.action {
            Action::Focus(_) => "1…9".to_owned(),
            _ => self.keys.iter().map(|key| symbol(key)).collect::<Vec<_>>().join(" "),
        }
    }
}
