//! The streams that `math.random` draws from.

use ruleyard_runtime::Random;

use super::Engine;

impl Engine {
    /// Does `work` so that what it draws does not shift the draws of the run.
    pub fn keeping_random<R>(&self, work: impl FnOnce() -> R) -> R {
        let random = self.program().random;
        let result = work();
        self.program_mut().random = random;
        result
    }

    /// In play there is one stream. A declaration has one for each draw of each line.
    #[inline]
    pub fn draw<T>(&self, draw: impl FnOnce(&mut Random) -> T) -> T {
        if !self.is_declaring() {
            return draw(&mut self.program_mut().random);
        }
        let line = self.caller().map_or(0, |line| self.program().sources.line_hash(&line));
        draw(&mut self.declaring.borrow_mut().stream_for(line))
    }

    /// In a prefab's function, it reaches only that run of it.
    pub fn reseed(&self, stream: Random) {
        let mut declaring = self.declaring.borrow_mut();
        declaring.reseed(stream.keyed("declare"));
        if declaring.instance().is_none() {
            self.program_mut().random = stream;
        }
    }
}
