//! Draws the model. Each pane has a file; `list`, `table` and `text` are what they share.

mod border;
mod chart;
mod combat;
mod console;
mod events;
mod footer;
mod header;
mod help;
mod inspector;
mod list;
mod logic;
mod map;
mod objects;
mod params;
mod problem;
mod profile;
mod recap;
mod save_report;
mod sensors;
mod table;
mod text;
mod timeline;
mod timers;
mod why;

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Style;
use ratatui::text::Line;

pub use header::{next_change, shown_height};
pub use problem::height as problem_height;
pub use text::wrap;

use super::frame::Frame;
use super::layout::{Layout, MIN_SIZE, Slot};
use super::model::{Drawn, Mode, Model, Target};
use super::pane::Pane;
use super::theme::Theme;

/// What every part of the view draws from, and onto.
struct Screen<'a> {
    model: &'a Model,
    frame: &'a Frame,
    theme: Theme,
    buffer: &'a mut Buffer,
    drawn: Drawn,
}

impl Screen<'_> {
    /// Writes lines from the top of an area, cutting off whatever does not fit.
    fn write(&mut self, area: Rect, lines: impl IntoIterator<Item = Line<'static>>) {
        for (row, line) in area.rows().zip(lines) {
            self.buffer.set_line(row.x, row.y, &text::cut(line, row.width.into()), row.width);
        }
    }

    fn target(&mut self, area: Rect, target: Target) {
        self.drawn.targets.push((area, target));
    }
}

pub fn draw(model: &Model, buffer: &mut Buffer) -> Drawn {
    let drawn = Drawn { tops: model.drawn.tops.clone(), ..Drawn::default() };
    let mut screen = Screen { model, frame: &model.frame, theme: model.theme, buffer, drawn };
    let layout = Layout::of(model);
    if layout.slots.is_empty() {
        too_small(&mut screen);
        return screen.drawn;
    }
    header::draw(&mut screen, layout.header);
    header::draw_shown(&mut screen, layout.shown);
    for slot in &layout.slots {
        pane(&mut screen, slot);
    }
    problem::draw(&mut screen, layout.problem);
    console::draw(&mut screen, layout.console);
    timeline::draw(&mut screen, &layout);
    footer::draw(&mut screen, layout.footer);
    match model.mode {
        Mode::Help { scroll } => help::draw(&mut screen, scroll),
        Mode::SaveReport { scroll } => save_report::draw(&mut screen, scroll),
        _ => {}
    }
    screen.drawn
}

fn pane(screen: &mut Screen, slot: &Slot) {
    screen.target(slot.area, Target::Pane(slot.showing));
    let area = slot.inner();
    let caption = match slot.showing {
        Pane::Map => map::draw(screen, area),
        Pane::Sensors => sensors::draw(screen, area),
        Pane::Params => params::draw(screen, area),
        Pane::Combat => combat::draw(screen, area),
        Pane::Events => events::draw(screen, area),
        Pane::Logic => logic::draw(screen, area),
        Pane::Timers => timers::draw(screen, area),
        Pane::Objects => objects::draw(screen, area),
        Pane::Inspector => inspector::draw(screen, area),
        Pane::Profile => profile::draw(screen, area),
        Pane::Why => why::draw(screen, area),
    };
    border::draw(screen, slot, &caption);
}

fn too_small(screen: &mut Screen) {
    let area = screen.model.area;
    let words = format!("Too small: {}×{}. It needs {}×{}.", area.width, area.height, MIN_SIZE.0, MIN_SIZE.1);
    let lines = text::wrap(&words, area.width.into());
    screen.write(area, lines.iter().map(|line| text::line(line, Style::new())));
}
