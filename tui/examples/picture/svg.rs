//! Screens as one SVG, in which each shape is written once and shown while the screens have it.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use vt100::{Cell, Color, Screen};

const CELL: (f64, f64) = (8.43, 17.0);
const MARGIN: f64 = 12.0;
const CAPTION_HEIGHT: f64 = 34.0;

#[derive(Clone, Copy)]
pub struct Colors {
    paper: &'static str,
    ink: &'static str,
}

pub const DARK: Colors = Colors { paper: "#14161b", ink: "#dde1e6" };
pub const LIGHT: Colors = Colors { paper: "#ffffff", ink: "#24292f" };

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Layer {
    Background,
    Marks,
}

pub struct Film {
    colors: Colors,
    size: (f64, f64),
    /// How many seconds each frame lasts.
    lengths: Vec<f64>,
    /// Each element, with the frames that have it.
    elements: BTreeMap<(Layer, String), BTreeSet<usize>>,
}

impl Film {
    pub fn new(colors: Colors) -> Self {
        Self { colors, size: (0.0, 0.0), lengths: Vec::new(), elements: BTreeMap::new() }
    }

    pub fn add(&mut self, screen: &Screen, caption: &str, seconds: f64) {
        let (rows, columns) = screen.size();
        self.size = (f64::from(columns) * CELL.0, f64::from(rows) * CELL.1);
        let mut elements: Vec<_> = (0..rows).flat_map(|row| row_elements(screen, row, self.colors)).collect();
        if !caption.is_empty() {
            self.size.1 += CAPTION_HEIGHT;
            let place = format!(r#"x="{:.0}" y="{}""#, self.size.0 / 2.0, self.size.1 - 6.0);
            let style = format!(r#"text-anchor="middle" font-size="16" font-weight="bold" fill="{}""#, self.colors.ink);
            elements.push((Layer::Marks, format!("<text {place} {style}>{}</text>", escaped(caption))));
        }
        for element in elements {
            self.elements.entry(element).or_default().insert(self.lengths.len());
        }
        self.lengths.push(seconds);
    }

    /// Opens a group that shows during these frames. Where nothing is animated, the first frame shows.
    fn open_group(&self, f: &mut fmt::Formatter<'_>, frames: &BTreeSet<usize>) -> fmt::Result {
        if frames.len() == self.lengths.len() {
            return write!(f, "<g>");
        }
        let total: f64 = self.lengths.iter().sum();
        let display = |frame: usize| if frames.contains(&frame) { "inline" } else { "none" };
        let changes = (0..self.lengths.len()).filter(|frame| *frame == 0 || display(*frame) != display(frame - 1));
        let start = |frame: usize| self.lengths[..frame].iter().fold(0.0, |sum, length| sum + length) / total;
        let (values, times): (Vec<_>, Vec<_>) =
            changes.map(|frame| (display(frame), format!("{:.3}", start(frame)))).unzip();
        write!(
            f,
            r#"<g display="{}"><animate attributeName="display" values="{}" keyTimes="{}" dur="{total:.1}s" calcMode="discrete" repeatCount="indefinite"/>"#,
            display(0),
            values.join(";"),
            times.join(";"),
        )
    }
}

impl fmt::Display for Film {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self.size.0 + MARGIN * 2.0;
        let height = self.size.1 + MARGIN * 2.0;
        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width:.0} {height}" width="{width:.0}" height="{height}">
<title>The Ruleyard dashboard</title>
<rect width="100%" height="100%" rx="8" fill="{}"/>
<g transform="translate({MARGIN} {MARGIN})" shape-rendering="crispEdges" font-size="14" font-family="'DejaVu Sans Mono', Menlo, Consolas, monospace">"#,
            self.colors.paper
        )?;
        let mut groups: BTreeMap<_, String> = BTreeMap::new();
        for ((layer, element), frames) in &self.elements {
            groups.entry((layer, frames)).or_default().push_str(element);
        }
        for ((_, frames), elements) in groups {
            self.open_group(f, frames)?;
            writeln!(f, "{elements}</g>")?;
        }
        writeln!(f, "</g>\n</svg>")
    }
}

fn row_elements(screen: &Screen, row: u16, Colors { paper, ink }: Colors) -> Vec<(Layer, String)> {
    let cells: Vec<(u16, &Cell)> = (0..screen.size().1).filter_map(|x| Some((x, screen.cell(row, x)?))).collect();
    let look = |cell: &Cell| {
        let fore = hex(cell.fgcolor(), ink);
        let back = hex(cell.bgcolor(), paper);
        let colors = if cell.inverse() { (back, fore) } else { (fore, back) };
        (colors, cell.bold(), cell.dim(), shapes(cell.contents()))
    };
    let y = f64::from(row);
    let mut elements = Vec::new();
    for run in cells.chunk_by(|a, b| look(a.1) == look(b.1)) {
        let ((fore, back), bold, dim, shapes) = look(run[0].1);
        let x = f64::from(run[0].0);
        let length = run.len() as f64;
        if back != paper {
            elements.push((Layer::Background, rectangle(&back, [x, y, length, 1.0])));
        }
        for &[left, top, wide, high] in &shapes {
            let (repeats, wide) = if wide == 1.0 { (1, length) } else { (run.len(), wide) };
            let boxes = (0..repeats).map(|n| rectangle(&fore, [x + n as f64 + left, y + top, wide, high]));
            elements.extend(boxes.map(|element| (Layer::Marks, element)));
        }
        let styles = [(bold, r#" font-weight="bold""#), (dim, r#" opacity=".6""#)];
        let style: String = styles.into_iter().filter_map(|(on, style)| on.then_some(style)).collect();
        let words = run.split(|(_, cell)| cell.contents().trim().is_empty());
        // Each word is placed and stretched by itself, so that no font can drift off the grid.
        for word in words.filter(|word| shapes.is_empty() && !word.is_empty()) {
            let text = escaped(&word.iter().map(|(_, cell)| cell.contents()).collect::<String>());
            let x = f64::from(word[0].0) * CELL.0;
            let y = y * CELL.1 + 13.0;
            let width = word.len() as f64 * CELL.0;
            let element =
                format!(r#"<text x="{x:.1}" y="{y}" textLength="{width:.1}" fill="{fore}"{style}>{text}</text>"#);
            elements.push((Layer::Marks, element));
        }
    }
    elements
}

fn escaped(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;")
}

/// Takes its left, top, width and height in cells.
fn rectangle(color: &str, [x, y, width, height]: [f64; 4]) -> String {
    // A little too wide, so that rounding leaves no seam between neighbours.
    let x = x * CELL.0;
    let y = y * CELL.1;
    let width = width * CELL.0 + 0.2;
    let height = height * CELL.1;
    format!(r#"<path d="M{x:.1} {y:.1}h{width:.1}v{height:.1}h-{width:.1}z" fill="{color}"/>"#)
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
