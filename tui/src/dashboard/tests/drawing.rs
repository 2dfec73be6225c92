//! The view alone, drawn from a hand-made frame.

use std::sync::Arc;
use std::time::Duration;

use insta::assert_snapshot;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::style::Color;
use ruleyard_lua::{Changes, Diagnostic};

use super::{render, sample, text_of};
use crate::dashboard::frame::{Frame, Problem, Save};
use crate::dashboard::layout::Layout;
use crate::dashboard::model::{Mode, Model};
use crate::dashboard::pane::Pane;
use crate::dashboard::prompt::Prompt;
use crate::dashboard::theme::Theme;

fn showing(frame: Frame, width: u16, height: u16) -> Model {
    let mut model = Model::new(Theme { colored: true }, Rect::new(0, 0, width, height));
    model.receive(frame);
    if let Some(notice) = &model.frame.status.notice {
        model.now = notice.made + Duration::from_secs(3);
    }
    model
}

fn broken(name: &str) -> Frame {
    let source = format!("\tdoor:sensor(\"{name}\", {{ rnage = 3 }})");
    let mut diagnostic = Diagnostic::new(format!("sensor \"{name}\" has no option `rnage`"))
        .help("did you mean `range`?")
        .in_file("door.lua")
        .at_line(1, &source);
    diagnostic.traceback.push(format!("{name}.lua:3"));
    Frame { problem: Some(Problem { headline: "Reload failed", diagnostic }), ..sample::frame(name) }
}

/// Every pane zoomed, and everything that opens over or beside the panes.
fn every_screen(name: &str, theme: Theme, width: u16, height: u16) -> Vec<Buffer> {
    let mut model = showing(broken(name), width, height);
    model.theme = theme;
    model.console.prompt.insert(name);
    let mut screens = Vec::new();
    let mut changes = Changes::default();
    changes.changed.push(format!("{name} range 8 → 12"));
    model.frame.last_save = Some(Arc::new(Save { time: 1.0, changes }));
    let overlays = [Mode::Help { scroll: 0 }, Mode::SaveReport { scroll: 0 }];
    for mode in [Mode::Console, Mode::Filter(Prompt::holding(name))].into_iter().chain(overlays).chain([Mode::Watching])
    {
        model.mode = mode;
        screens.push(render(&mut model));
    }
    model.zoomed = true;
    model.frame.problem = None;
    for pane in Pane::ALL {
        model.set_focus(pane);
        screens.push(render(&mut model));
    }
    screens
}

#[test]
fn the_first_screen() {
    for (width, height) in [(80, 24), (120, 36), (180, 48)] {
        let screen = text_of(&render(&mut showing(sample::frame("turret"), width, height)));
        assert_snapshot!(format!("{width}x{height}"), screen);
    }
}

#[test]
fn each_pane() {
    for pane in Pane::ALL {
        let mut model = showing(sample::frame("turret"), 80, 15);
        model.zoomed = true;
        model.set_focus(pane);
        assert_snapshot!(pane.title().to_lowercase(), text_of(&render(&mut model)));
    }
}

#[test]
fn an_error_the_console_and_the_help() {
    let mut model = showing(broken("lock"), 80, 24);
    assert_snapshot!("error", text_of(&render(&mut model)));
    model.frame.problem = None;
    model.mode = Mode::Console;
    assert_snapshot!("console", text_of(&render(&mut model)));
    model.mode = Mode::Help { scroll: 0 };
    assert_snapshot!("help", text_of(&render(&mut model)));
}

#[test]
fn wide_characters_keep_the_columns_straight() {
    assert_snapshot!("wide", text_of(&render(&mut showing(sample::frame("砲塔🔥"), 80, 24))));
}

#[test]
fn every_size_can_be_drawn() {
    let name = "砲e\u{301}🔥".repeat(20);
    for width in [0, 1, 2, 39, 40, 41, 63, 64, 79, 150] {
        for height in [0, 1, 9, 10, 11, 14, 15, 16, 19, 23] {
            for screen in every_screen(&name, Theme { colored: true }, width, height) {
                assert_eq!(screen.area, Rect::new(0, 0, width, height));
            }
        }
    }
}

#[test]
fn a_window_that_is_too_small_says_so() {
    let screen = text_of(&render(&mut showing(sample::frame("turret"), 39, 8)));
    assert_eq!(screen.trim_end(), "Too small: 39×8. It needs 40×10.");
}

#[test]
fn the_panes_cover_the_body_exactly_whatever_the_scenario_has() {
    for present in 0..1_u32 << Pane::ALL.len() {
        let mut frame = Frame::default();
        frame.status.loads = 1;
        for pane in Pane::ALL {
            frame.row_counts[pane] = if present >> pane as u32 & 1 == 1 { 7 } else { 0 };
        }
        for (width, height) in [(64, 14), (80, 24), (110, 60), (200, 20), (240, 70)] {
            let model = showing(frame.clone(), width, height);
            let slots = Layout::of(&model).slots;
            let covered: u32 = slots.iter().map(|slot| slot.area.area()).sum();
            assert_eq!(covered, u32::from(width * (height - 2 - u16::from(height >= 15))), "{slots:?}");
            for pane in Pane::ALL {
                let showing = slots.iter().filter(|slot| slot.tabs.contains(&pane) && slot.area.height >= 3).count();
                assert_eq!(showing, usize::from(model.offers(pane)), "{pane:?} in {slots:?}");
            }
        }
    }
}

#[test]
fn control_codes_from_a_script_are_written_out() {
    let screens = every_screen("\u{1b}[2J\u{9b}\r\u{7}\u{202e}", Theme { colored: true }, 160, 40);
    for screen in screens.iter().map(text_of) {
        assert!(!screen.contains(|c: char| c == '\u{202e}' || (c.is_control() && c != '\n')), "{screen}");
        assert!(screen.contains("\\u{1b}[2J"), "{screen}");
    }
}

#[test]
fn without_colour_no_cell_has_one() {
    let screens = every_screen("red", Theme { colored: false }, 160, 40);
    for cell in screens.iter().flat_map(Buffer::content) {
        assert_eq!((cell.fg, cell.bg), (Color::Reset, Color::Reset), "{cell:?}");
    }
    let mut model = showing(sample::frame("turret"), 80, 24);
    model.theme.colored = false;
    assert_snapshot!("no_color", text_of(&render(&mut model)));
}
