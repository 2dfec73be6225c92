---@meta lib.native
-- What Rust gives the library. Scripts cannot reach this table.

local native = {}

---The functions and constants that every script finds among its globals.
---@type table<string, any>
native.globals = {}

---The functions of `math` that must not depend on the system.
---@type table<string, function>
native.math = {}

-- These take the place of Lua's own functions of the same names.
native.pairs, native.next, native.tostring, native.setmetatable = pairs, next, tostring, setmetatable
native.format, native.rep, native.move = string.format, string.rep, table.move
native.patterns = { find = string.find, match = string.match, gmatch = string.gmatch }

---`os`, on simulated time.
---@type table<string, function>
native.os = {}

---Makes `string.gsub`. `index` reads a table of replacements, which may have a metatable.
---@param index fun(t: table, key: any): any
---@return function
function native.substituter(index) end

---Makes `table.sort`. It hands a list that has metamethods to `through_metamethods`.
---@param less fun(a: any, b: any): boolean
---@param through_metamethods fun(list: table, before?: function)
---@return function
function native.sorter(less, through_metamethods) end

---Sorts the first `count` items of a plain list, by `before` or else by `less`.
---@param list any[]
---@param before? function
---@param less function
---@param count? integer
function native.merge_sort(list, before, less, count) end

---A table's keys, in the order of `pairs`.
---@param t table
---@return any[]
function native.keys(t) end

---What orders a key in place of its age.
---@type table<any, integer>
native.ranks = {}

---What the program that hosts the scenario offers to it, if anything.
---@type table<string, function>?
native.game = nil

---The coroutines on which the host runs handlers.
---@type table<thread, boolean>
native.workers = {}

---The table behind each read-only view.
---@type table<table, table>
native.frozen_contents = {}

---A new table whose keys are weak. Setting `__mode` has no effect on any other.
---@return table
function native.weak_keys() end

---A new table whose values are weak.
---@return table
function native.weak_values() end

---Reads an argument of the standard function `name` as a string, or raises the error that Lua would.
---@param number integer
---@param name string
---@param value any
---@return string
function native.string_argument(number, name, value) end

---A number that is greater for a table, closure, coroutine or userdata made later; 0 for anything else.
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

---Asks a test's runner to feed an inputs file.
---@param path any
function native.play(path) end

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
function native.log(text) end

---@param text string
function native.warn(text) end

---Logs each line as it is ended.
---@param ... string|number
function native.write(...) end

---The first of these files that the scenario has.
---@param files string[]
---@return string?
function native.first_file(files) end

---Compiles a module's file.
---@param name string
---@param file string
---@param env table
---@return function
function native.module(name, file, env) end

---Raises the error for a module that is in none of these files.
---@param name string
---@param files string[]
---@return any ...
function native.no_module(name, files) end

---The loader of `ruleyard.c2a`, and what it is to be given.
---@param env table
---@return function, table
function native.c2a(env) end

return native
