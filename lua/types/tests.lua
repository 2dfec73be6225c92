---@meta _
-- Tests.

---Declares a test. `ruleyard test` runs it in a fresh world, and `ruleyard run` ignores it.
---@param name string
---@param fn fun()
function test(name, fn) end

---Lets one tick pass, or this many.
---@param ticks? integer
function step(ticks) end

---Presses a key in the next tick, and perhaps holds it for `seconds`.
---@param key ruleyard.KeyName
---@param seconds? number
function press(key, seconds) end

---Clicks the map in the next tick, by default in the room `main`.
---@param point ruleyard.Vector
---@param room? ruleyard.Room
function click(point, room) end

---Feeds an inputs file, with its times counted from now, and waits for its last input.
---@param path string
function play(path) end

---Lua's `assert`, with checks for tests. The expected value comes first.
---@class ruleyard.Assert
---@overload fun(value: any, message?: any, ...: any): any, ...
assert = {}

---Fails unless the two are `==`.
---@param expected any
---@param actual any
---@param message? string
function assert.equal(expected, actual, message) end

---Fails unless the two have the same contents, at every depth.
---@param expected any
---@param actual any
---@param message? string
function assert.same(expected, actual, message) end

---Fails unless the two are within `tolerance`, by default 1e-9.
---@param expected number|ruleyard.Vector
---@param actual number|ruleyard.Vector
---@param tolerance? number
---@param message? string
function assert.near(expected, actual, tolerance, message) end

---Fails unless it is `true`.
---@param value any
---@param message? string
function assert.is_true(value, message) end

---Fails unless it is `false`.
---@param value any
---@param message? string
function assert.is_false(value, message) end

---Fails unless it is nil.
---@param value any
---@param message? string
function assert.is_nil(value, message) end

---Fails unless `fn` raises an error, with `text` in its message.
---@param fn fun()
---@param text? string
function assert.has_error(fn, text) end
