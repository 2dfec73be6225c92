//! Reads what Lua 5.4's compiler made of a script. It has resolved every name, which saves parsing Lua here.

const HEADER_BYTES: usize = 32;
/// In place of a change of line, this says to take the next whole line number.
const WHOLE_LINE: i8 = -128;

/// A function, less those inside it.
pub(super) struct Compiled {
    /// Whether it is the top level of its file.
    pub is_top: bool,
    pub code: Vec<Instruction>,
    /// `None` for a constant that is no string.
    constants: Vec<Option<String>>,
    upvalues: Vec<String>,
}

#[derive(Clone, Copy)]
pub(super) struct Instruction {
    bits: u32,
    pub line: u32,
}

/// The operations that matter here, by their names in `lopcodes.h`.
pub(super) mod op {
    pub const LOADK: u32 = 3;
    pub const GETUPVAL: u32 = 9;
    pub const GETTABUP: u32 = 11;
    pub const GETTABLE: u32 = 12;
    pub const SETTABUP: u32 = 15;
    pub const SETTABLE: u32 = 16;
    pub const SETFIELD: u32 = 18;
    pub const NEWTABLE: u32 = 19;
    pub const SELF: u32 = 20;
    pub const CALL: u32 = 68;
    pub const TAILCALL: u32 = 69;
}

impl Instruction {
    /// The operation, and its arguments A, B and C.
    pub fn parts(self) -> (u32, u32, u32, u32) {
        (self.bits & 0x7f, self.bits >> 7 & 0xff, self.bits >> 16 & 0xff, self.bits >> 24)
    }

    /// C, if it names a constant and not a register.
    pub fn constant_c(self) -> Option<u32> {
        (self.bits >> 15 & 1 == 1).then_some(self.bits >> 24)
    }

    /// The register and the constant of a `LOADK`.
    pub fn loads(self) -> Option<(u32, u32)> {
        (self.parts().0 == op::LOADK).then_some((self.parts().1, self.bits >> 15))
    }
}

impl Compiled {
    pub fn text(&self, constant: u32) -> Option<&str> {
        self.constants.get(constant as usize)?.as_deref()
    }

    pub fn is_globals(&self, upvalue: u32) -> bool {
        self.upvalues.get(upvalue as usize).is_some_and(|name| name == "_ENV")
    }
}

/// Every function of a chunk that was dumped with its debug information.
pub(super) fn functions(dump: &[u8]) -> Option<Vec<Compiled>> {
    let mut all = Vec::new();
    Reader(dump.get(HEADER_BYTES..).filter(|_| dump.starts_with(b"\x1bLuaT"))?).function(true, &mut all)?;
    Some(all)
}

struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn bytes(&mut self, count: usize) -> Option<&'a [u8]> {
        self.0.split_off(..count)
    }

    /// Seven bits a byte, with the top bit set on the last.
    fn number(&mut self) -> Option<usize> {
        let length = self.0.iter().position(|byte| byte & 0x80 != 0)? + 1;
        Some(self.bytes(length)?.iter().fold(0, |number, byte| number << 7 | usize::from(byte & 0x7f)))
    }

    fn text(&mut self) -> Option<String> {
        let length = self.number()?.saturating_sub(1);
        Some(String::from_utf8_lossy(self.bytes(length)?).into_owned())
    }

    fn list<T>(&mut self, mut item: impl FnMut(&mut Self) -> Option<T>) -> Option<Vec<T>> {
        (0..self.number()?).map(|_| item(self)).collect()
    }

    fn function(&mut self, is_top: bool, all: &mut Vec<Compiled>) -> Option<()> {
        let (_source, mut line, _last_line, _frame) = (self.text()?, self.number()?, self.number()?, self.bytes(3)?);
        let words = self.list(|reader| Some(u32::from_ne_bytes(reader.bytes(4)?.try_into().ok()?)))?;
        let constants = self.list(|reader| match reader.bytes(1)?[0] & 0xf {
            3 => reader.bytes(8).map(|_number| None),
            4 => reader.text().map(Some),
            _ => Some(None),
        })?;
        let _captures = self.list(|reader| reader.bytes(3))?;
        self.list(|reader| reader.function(false, all))?;
        let steps = self.list(|reader| Some(reader.bytes(1)?[0] as i8))?;
        let mut whole_lines = self.list(|reader| reader.number().and(reader.number()))?.into_iter();
        let _locals = self.list(|reader| reader.text().and(reader.number()).and(reader.number()))?;
        let upvalues = self.list(Self::text)?;

        let mut code = Vec::with_capacity(words.len());
        for (bits, step) in words.into_iter().zip(steps) {
            line = if step == WHOLE_LINE { whole_lines.next()? } else { line.checked_add_signed(step.into())? };
            code.push(Instruction { bits, line: line as u32 });
        }
        all.push(Compiled { is_top, code, constants, upvalues });
        Some(())
    }
}
