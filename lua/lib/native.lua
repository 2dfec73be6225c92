---@meta lib.native
-- What Rust gives the library. Scripts cannot reach this table.

local native = {}

---The functions and constants that every script finds among its globals.
---@type table<string, any>
native.globals = {}

---The functions of `math` that must not depend on the system.
---@type table<string, function>
native.math = {}

---A number that is greater for a table, closure, coroutine, userdata or upvalue made later; 0 for anything else.
---@param value any
---@return integer
function native.age(value) end

---`"handle"` or `"vec"`, for those.
---@param value any
---@return string?
function native.type(value) end

---Calls `run(thread, ...)` so that the time limit can stop `thread`.
---@param run function
---@param thread thread
---@param ... any
---@return any ...
function native.switching(run, thread, ...) end

---A message handler that turns any error into one with a place and a traceback.
---@param problem any
---@return any
function native.capture(problem) end

---A message handler that turns our own errors into strings, as scripts expect.
---@param problem any
---@return any
function native.as_text(problem) end

---Whether a limit has been passed. `problem` is an error that was just caught.
---@param problem? any
---@return boolean
function native.halted(problem) end

---Asks to be resumed after `seconds`. The caller then yields.
---@param seconds any
function native.sleep(seconds) end

---Asks to be resumed by an event, or after `timeout`. Returns false in a test, which cannot be.
---@param thing any
---@param event any
---@param timeout any
---@return boolean
function native.await(thing, event, timeout) end

---Asks a test's runner for so many ticks.
---@param ticks any
function native.step(ticks) end

---The time at which `timeout` will have passed, having checked that the caller may wait.
---@param timeout any
---@param name string
---@return number
function native.deadline(timeout, name) end

---@param deadline number
---@return boolean
function native.has_passed(deadline) end

---@return number
function native.time() end

---@param text string
---@param warning? boolean
function native.log(text, warning) end

---Compiles a module, and returns it with its argument.
---@param name string
---@param env table
---@return function, any
function native.module(name, env) end

---The name that a function's first line gives it, and a hash of its text.
---@param source string
---@param first integer
---@param last integer
---@return string?, integer
function native.definition(source, first, last) end

---Whether the files as they now are still hold a function with this hash.
---@param source string
---@param hash integer
---@return boolean
function native.still_written(source, hash) end

return native
