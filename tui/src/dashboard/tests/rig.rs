//! The whole dashboard on one thread, with no terminal and no clock.

use std::fs;
use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::{Position, Rect};
use ruleyard_lua::{Files, Plan, Session, Setup};
use tempfile::TempDir;
use unicode_width::UnicodeWidthStr;

use super::{render, text_of};
use crate::dashboard::frame::Pace;
use crate::dashboard::keys::NAMED;
use crate::dashboard::model::Model;
use crate::dashboard::request::Command;
use crate::dashboard::simulation::Simulation;
use crate::dashboard::theme::Theme;
use crate::dashboard::update::update;

pub struct Rig {
    pub model: Model,
    pub simulation: Simulation,
    pub folder: TempDir,
    pub screen: String,
    /// While set, orders wait, as they do behind a slow tick.
    pub stuck: bool,
}

impl Rig {
    pub fn new(source: &str) -> Self {
        Self::sized(source, 100, 30)
    }

    pub fn sized(source: &str, width: u16, height: u16) -> Self {
        let folder = TempDir::new().unwrap();
        let script = folder.path().join("yard.lua");
        fs::write(&script, source).unwrap();
        Self::of(Files::on_disk(&script, None).unwrap(), folder, Rect::new(0, 0, width, height))
    }

    pub fn of(files: Files, folder: TempDir, area: Rect) -> Self {
        let script = files.script().to_owned();
        let mut setup = Setup::new(files);
        setup.seed = Some(7);
        let mut simulation = Simulation::new(Session::open(Plan::new(setup)).unwrap(), script, Pace::default());
        simulation.folder = folder.path().to_owned();
        simulation.start();
        let mut model = Model::new(Theme { colored: false }, area);
        model.receive(simulation.frame(None));
        let mut rig = Self { model, simulation, folder, screen: String::new(), stuck: false };
        rig.exchange(None);
        rig
    }

    /// Passes orders and frames back and forth until neither side has more to say.
    fn exchange(&mut self, mut command: Option<Command>) {
        for _ in (0..5).filter(|_| !self.stuck) {
            self.model.message(command.take()).into_iter().for_each(|message| self.simulation.handle(message));
            self.model.receive(self.simulation.frame(None));
        }
        assert!(self.stuck || self.model.message(None).is_none(), "the screen keeps asking, so a pause would spin");
        self.screen = text_of(&render(&mut self.model));
    }

    pub fn event(&mut self, event: &Event) -> &mut Self {
        let command = update(&mut self.model, event);
        self.exchange(command);
        self
    }

    /// Presses keys, named as in the table and parted by spaces.
    pub fn press(&mut self, keys: &str) -> &mut Self {
        for key in keys.split(' ') {
            let (modifiers, key) =
                key.strip_prefix("ctrl-").map_or((KeyModifiers::NONE, key), |key| (KeyModifiers::CONTROL, key));
            let code = match key {
                "space" => KeyCode::Char(' '),
                "shift-tab" => KeyCode::BackTab,
                "f1" => KeyCode::F(1),
                _ => NAMED
                    .iter()
                    .find(|named| named.1 == key)
                    .map_or_else(|| KeyCode::Char(key.parse().unwrap()), |named| named.0),
            };
            self.event(&Event::Key(KeyEvent::new(code, modifiers)));
        }
        self
    }

    pub fn write(&mut self, text: &str) -> &mut Self {
        self.event(&Event::Paste(text.to_owned()))
    }

    /// Runs a line in the console, and whatever work it leads to.
    pub fn console(&mut self, line: &str) -> &mut Self {
        self.press(":").write(line).press("enter").run(0)
    }

    pub fn mouse(&mut self, kind: MouseEventKind, at: Position) -> &mut Self {
        self.event(&Event::Mouse(MouseEvent { kind, column: at.x, row: at.y, modifiers: KeyModifiers::NONE }))
    }

    #[track_caller]
    pub fn click(&mut self, text: &str) -> &mut Self {
        let at = self.find(text);
        self.mouse(MouseEventKind::Down(MouseButton::Left), at).mouse(MouseEventKind::Up(MouseButton::Left), at)
    }

    /// Lets as many ticks pass as the clock would allow, up to `ticks`.
    pub fn run(&mut self, ticks: u32) -> &mut Self {
        while self.simulation.is_busy() {
            self.simulation.work(Duration::from_millis(5));
        }
        for _ in 0..ticks {
            if self.simulation.tick_length().is_some() {
                self.simulation.tick();
            }
        }
        self.exchange(None);
        self
    }

    pub fn save(&mut self, source: &str) -> &mut Self {
        fs::write(self.folder.path().join("yard.lua"), source).unwrap();
        self.simulation.reload();
        self.run(0)
    }

    /// Where some text first is on the screen.
    #[track_caller]
    pub fn find(&self, text: &str) -> Position {
        let found = (0..).zip(self.screen.lines()).find_map(|(y, line)| Some((line[..line.find(text)?].width(), y)));
        let Some((x, y)) = found else { panic!("no {text:?} in\n{}", self.screen) };
        Position::new(x as u16, y)
    }

    /// Checks that one line has all these parts, in this order.
    #[track_caller]
    pub fn sees(&mut self, parts: &[&str]) -> &mut Self {
        let has = |line: &str| parts.iter().try_fold(line, |rest, part| Some(rest.split_once(part)?.1)).is_some();
        assert!(self.screen.lines().any(has), "no line has {parts:?} in\n{}", self.screen);
        self
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        assert!(!self.screen.contains(text), "{text:?} is in\n{}", self.screen);
        self
    }
}
