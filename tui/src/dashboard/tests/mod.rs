mod bundled;
mod debugging;
mod drawing;
mod effects;
mod map;
mod panes;
#[cfg(unix)]
mod panic;
mod rig;
mod sample;
mod save_report;
mod time;
mod timeline;
mod why;

use ratatui::buffer::Buffer;
use unicode_width::UnicodeWidthStr;

use super::model::Model;
use super::view;

fn render(model: &mut Model) -> Buffer {
    let mut buffer = Buffer::empty(model.area);
    model.drawn = view::draw(model, &mut buffer);
    buffer
}

/// What a terminal would show, without its colours.
fn text_of(buffer: &Buffer) -> String {
    let mut text = String::new();
    for row in buffer.area.rows() {
        let mut line = String::new();
        let mut x = row.x;
        while x < row.right() {
            let symbol = buffer[(x, row.y)].symbol();
            line.push_str(symbol);
            x += symbol.width().max(1) as u16;
        }
        text += line.trim_end();
        text.push('\n');
    }
    text
}
