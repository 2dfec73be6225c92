//! Which lines run or not according to what is tested on another.

use rustc_hash::FxHashMap;

use super::lexer::tokens;

/// What decides: the head of an `if`, an `elseif` or a loop, or the arguments of `wait_until`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Condition {
    pub first_line: u32,
    pub last_line: u32,
    /// The last line that depends on it: the end of its block, or of what that block can leave early.
    pub reach: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Shape {
    #[default]
    Function,
    Loop,
    Plain,
}

#[derive(Default)]
struct Block {
    shape: Shape,
    /// The line on which its head starts, until that has ended.
    head: Option<u32>,
    /// The first and last lines of the conditions that reach at least to its end.
    conditions: Vec<(u32, u32)>,
    returns: bool,
    breaks: bool,
    /// The line of a `wait_until` in it, and how many brackets of that call are open.
    waiting: Option<(u32, u32)>,
}

/// The condition that each line is a part of. Of several on one line, it is the one that reaches furthest.
pub(crate) fn conditions(source: &str) -> FxHashMap<u32, Condition> {
    /// So that the cost stays linear when conditions hold functions that hold conditions.
    const MAX_HEAD_LINES: u32 = 32;
    let mut found = FxHashMap::default();
    let mut close = |block: Block, reach: u32| {
        for (first_line, last_line) in block.conditions {
            let condition = Condition { first_line, last_line, reach };
            found.extend((first_line..=last_line.min(first_line + MAX_HEAD_LINES)).map(|line| (line, condition)));
        }
    };
    let mut outer: Vec<Block> = Vec::new();
    let mut block = Block::default();
    for token in tokens(source) {
        let line = token.line;
        let mut open = |block: &mut Block, shape, head| {
            outer.push(std::mem::replace(block, Block { shape, head, ..Block::default() }));
        };
        match token.text {
            "function" => open(&mut block, Shape::Function, None),
            "if" => open(&mut block, Shape::Plain, Some(line)),
            "while" | "for" => open(&mut block, Shape::Loop, Some(line)),
            "repeat" => open(&mut block, Shape::Loop, None),
            "elseif" => block.head = Some(line),
            "then" | "do" => match block.head.take() {
                Some(first) => block.conditions.push((first, line)),
                None => open(&mut block, Shape::Plain, None),
            },
            "return" => block.returns = true,
            "break" | "goto" => block.breaks = true,
            "wait_until" => block.waiting = Some((line, 0)),
            "(" | ")" => {
                let Some((first, depth)) = block.waiting else { continue };
                let depth = if token.text == "(" { depth + 1 } else { depth.saturating_sub(1) };
                block.waiting = (depth > 0).then_some((first, depth));
                block.conditions.extend((depth == 0).then_some((first, line)));
            }
            "end" | "until" => {
                let Some(parent) = outer.pop() else { continue };
                let mut ended = std::mem::replace(&mut block, parent);
                let returns = ended.returns && ended.shape != Shape::Function;
                let breaks = ended.breaks && ended.shape == Shape::Plain;
                block.returns |= returns;
                block.breaks |= breaks;
                // What follows a loop that is left by a test runs because of that test.
                if returns || breaks || (ended.shape == Shape::Loop && ended.breaks) {
                    block.conditions.append(&mut ended.conditions);
                }
                block.conditions.extend((token.text == "until").then_some((line, line)));
                close(ended, line);
            }
            _ => {}
        }
    }
    close(block, u32::MAX);
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_reaches_to_the_end_of_its_block_or_of_what_it_can_leave() {
        let source = "function f()
          if a then
            x()
          elseif b and
            c then
          end
          if d then return end
          for _, v in ipairs(list) do
            if e then break end
          end
          wait_until(function()
            return g()
          end)
          y('if')
        end
        z()";
        let found = conditions(source);
        let mut reaches: Vec<_> = found.iter().map(|(&line, condition)| (line, condition.reach)).collect();
        reaches.sort_unstable();
        assert_eq!(reaches, [(2, 6), (4, 6), (5, 6), (7, 15), (8, 15), (9, 15), (11, 15), (12, 15), (13, 15)]);
    }
}
