//! Runs the real dashboard in a pseudo-terminal, and writes its screen as an SVG picture.
//!
//! With no arguments it makes the README's picture:
//!
//! ```text
//! cargo build && cargo run --example picture > docs/dashboard.svg
//! ```

#[path = "../tests/pty/mod.rs"]
mod pty;

use std::fmt::{self, Write};
use std::path::Path;

use clap::Parser;
use pty::Pty;
use vt100::{Cell, Color, Screen};

const CELL: (f64, f64) = (8.43, 17.0);
const MARGIN: f64 = 12.0;

#[derive(Parser)]
struct Args {
    /// A bundled scenario
    #[arg(default_value = "arena")]
    scenario: String,
    #[arg(long, default_value_t = 124)]
    columns: u16,
    #[arg(long, default_value_t = 42)]
    rows: u16,
    /// How far to play, in steps of five seconds
    #[arg(long, default_value_t = 5)]
    skips: u32,
    /// Keys to press then
    #[arg(long, default_value = "")]
    keys: String,
    /// Dark text on white
    #[arg(long)]
    light: bool,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args = Args::parse();
    let examples = std::env::current_exe()?;
    let binary = examples.ancestors().nth(2).ok_or("this is not in Cargo's target folder")?.join("ruleyard");
    let flags = ["demo", &args.scenario, "--seed", "7", "--paused"];
    let mut pty = Pty::spawn(pty::command(binary, Path::new("."), &flags), (args.columns, args.rows));
    pty.see("paused");
    pty.press(&"]".repeat(args.skips as usize));
    let time = format!(" {}:{:02}.0 ", args.skips / 12, args.skips % 12 * 5);
    pty.until(&time, |output| {
        let header = output.parser.screen().rows(0, args.columns).next()?;
        (header.contains(&time) || header.contains("ended")).then_some(())
    });
    pty.press(&args.keys);
    std::thread::sleep(std::time::Duration::from_millis(500));
    let (paper, ink) = if args.light { ("#ffffff", "#24292f") } else { ("#14161b", "#dde1e6") };
    print!("{}", pty.until("the screen", |output| picture(output.parser.screen(), paper, ink).ok()));
    Ok(())
}

fn picture(screen: &Screen, paper: &str, ink: &str) -> Result<String, fmt::Error> {
    let (rows, columns) = screen.size();
    let (width, height) = (f64::from(columns) * CELL.0 + MARGIN * 2.0, f64::from(rows) * CELL.1 + MARGIN * 2.0);
    let mut fills = String::new();
    let mut marks = String::new();
    for row in 0..rows {
        let cells: Vec<(u16, &Cell)> = (0..columns).filter_map(|x| Some((x, screen.cell(row, x)?))).collect();
        let look = |cell: &Cell| {
            let fore = hex(cell.fgcolor(), ink);
            let back = hex(cell.bgcolor(), paper);
            let colors = if cell.inverse() { (back, fore) } else { (fore, back) };
            (colors, cell.bold(), cell.dim(), shapes(cell.contents()))
        };
        for run in cells.chunk_by(|a, b| look(a.1) == look(b.1)) {
            let ((fore, back), bold, dim, shapes) = look(run[0].1);
            let x = f64::from(run[0].0);
            let y = f64::from(row);
            let length = run.len() as f64;
            if back != paper {
                rectangle(&mut fills, &back, [x, y, length, 1.0])?;
            }
            for [left, top, wide, high] in &shapes {
                let repeats = if *wide == 1.0 { 1 } else { run.len() };
                let wide = if *wide == 1.0 { length } else { *wide };
                (0..repeats)
                    .try_for_each(|n| rectangle(&mut marks, &fore, [x + n as f64 + left, y + top, wide, *high]))?;
            }
            let styles = [(bold, r#" font-weight="bold""#), (dim, r#" opacity=".6""#)];
            let style: String = styles.into_iter().filter_map(|(on, style)| on.then_some(style)).collect();
            let words = run.split(|(_, cell)| cell.contents().trim().is_empty());
            // Each word is placed and stretched by itself, so that no font can drift off the grid.
            for word in words.filter(|word| shapes.is_empty() && !word.is_empty()) {
                let text: String = word.iter().map(|(_, cell)| cell.contents()).collect();
                let text = text.replace('&', "&amp;").replace('<', "&lt;");
                let x = f64::from(word[0].0) * CELL.0;
                let y = y * CELL.1 + 13.0;
                let width = word.len() as f64 * CELL.0;
                writeln!(
                    marks,
                    r#"<text x="{x:.1}" y="{y}" textLength="{width:.1}" fill="{fore}"{style}>{text}</text>"#
                )?;
            }
        }
    }
    Ok(format!(
        r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0} {height}" width="{width:.0}" height="{height}">
<title>The Ruleyard dashboard</title>
<rect width="100%" height="100%" rx="8" fill="{paper}"/>
<g transform="translate({MARGIN} {MARGIN})" shape-rendering="crispEdges" font-size="14" font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace">
{fills}{marks}</g>
</svg>
"#
    ))
}

/// Takes its left, top, width and height in cells.
fn rectangle(svg: &mut String, color: &str, [x, y, width, height]: [f64; 4]) -> fmt::Result {
    // A little too wide, so that rounding leaves no seam between neighbours.
    let x = x * CELL.0;
    let y = y * CELL.1;
    let width = width * CELL.0 + 0.2;
    let height = height * CELL.1;
    writeln!(svg, r#"<path d="M{x:.1} {y:.1}h{width:.1}v{height:.1}h-{width:.1}z" fill="{color}"/>"#)
}

/// Lines, blocks and braille as rectangles within a cell, since a font's would leave gaps between cells.
fn shapes(symbol: &str) -> Vec<[f64; 4]> {
    let Some(symbol) = symbol.chars().next() else { return Vec::new() };
    let half = if "━┃┏┓┗┛╸".contains(symbol) { (0.15, 0.075) } else { (0.06, 0.03) };
    let [west, east] = [0.0, 0.5 - half.0].map(|left| [left, 0.5 - half.1, 0.5 + half.0, half.1 * 2.0]);
    let [north, south] = [0.0, 0.5].map(|top| [0.5 - half.0, top, half.0 * 2.0, 0.5]);
    match symbol {
        '─' | '━' => vec![[0.0, west[1], 1.0, west[3]]],
        '│' | '┃' => vec![[north[0], 0.0, north[2], 1.0]],
        '╸' => vec![west],
        '╭' | '┏' => vec![east, south],
        '╮' | '┓' => vec![west, south],
        '╰' | '┗' => vec![east, north],
        '╯' | '┛' => vec![west, north],
        '▐' => vec![[0.5, 0.0, 0.5, 1.0]],
        '▀' => vec![[0.0, 0.0, 1.0, 0.5]],
        '▁'..='█' => {
            let height = f64::from(symbol as u32 - '▀' as u32) / 8.0;
            vec![[0.0, 1.0 - height, 1.0, height]]
        }
        '⠁'..='⣿' => {
            let dots = [(0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3)];
            let raised = dots.into_iter().enumerate().filter(|(bit, _)| symbol as u32 >> bit & 1 == 1);
            raised.map(|(_, (x, y))| [f64::from(x) / 2.0 + 0.1, f64::from(y) / 4.0 + 0.05, 0.3, 0.15]).collect()
        }
        _ => Vec::new(),
    }
}

/// The dashboard uses only the terminal's default colours and xterm's past the first 16.
fn hex(color: Color, default: &str) -> String {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let [red, green, blue] = match color {
        Color::Idx(grey @ 232..) => [8 + 10 * (grey - 232); 3],
        Color::Idx(cube @ 16..) => [(cube - 16) / 36, (cube - 16) / 6 % 6, (cube - 16) % 6].map(level),
        _ => return default.to_owned(),
    };
    format!("#{red:02x}{green:02x}{blue:02x}")
}
