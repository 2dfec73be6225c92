---@meta _
-- As much of Lua's `package`, `os`, `io` and `debug` as a scenario has.

---Runs a module once, and gives what it returned. Saving its file reloads the scenario.
---@param name string
---@return any
function require(name) end

---Where `require` looks.
---@class ruleyard.package
package = {}

---Files to try, parted by `;`, with `?` for the module's name. They are read from the script's folder.
package.path = "./?.lua;./?/init.lua"

---Unused: a scenario cannot load C code.
package.cpath = ""

---The marks that `package.path` is written with, one to a line. They are the same on every system.
package.config = "/\n;\n?\n!\n-\n"

---What each module gave.
---@type table<string, any>
package.loaded = {}

---Loaders that come before any file.
---@type table<string, function>
package.preload = {}

---What `require` asks for a loader, in order.
---@type function[]
package.searchers = {}

---The first file in `path` that holds the module, or nil and those that were tried.
---@param name string
---@param path string
---@param separator? string in the name, `"."` unless given
---@param replacement? string for it, `"/"` unless given
---@return string?
---@return string?
function package.searchpath(name, path, separator, replacement) end

---Dates, on simulated time. A run starts at midnight on 1 January 1970, UTC.
---@class ruleyard.os
os = {}

---Simulated seconds so far.
---@return number
function os.clock() end

---Whole simulated seconds so far, or those of a date.
---@param date? { year: integer, month: integer, day: integer, hour?: integer, min?: integer, sec?: integer }
---@return integer
function os.time(date) end

---Now, or `time`, as text in the format of C's `strftime`. `"*t"` gives a table.
---@param format? string
---@param time? integer
---@return any
function os.date(format, time) end

---The seconds from one time to a later one.
---@param later integer
---@param earlier integer
---@return number
function os.difftime(later, earlier) end

---Finds nothing: a run does not depend on the environment.
---@param name string
---@return string?
function os.getenv(name) end

---The log, as a file.
---@class ruleyard.Stream
---@field write fun(self: ruleyard.Stream, ...: string|number): ruleyard.Stream Logs each line as it is ended.
---@field flush fun(self: ruleyard.Stream): ruleyard.Stream Does nothing.
---@field setvbuf fun(self: ruleyard.Stream, ...: any): ruleyard.Stream Does nothing.

---Writing to the log. A scenario has no files but those of `data` and `require`.
---@class ruleyard.io
io = {}

---The log.
---@type ruleyard.Stream
io.stdout = nil

---The log too.
---@type ruleyard.Stream
io.stderr = nil

---Logs each line as it is ended.
---@param ... string|number
---@return ruleyard.Stream
function io.write(...) end

---Does nothing.
---@return ruleyard.Stream
function io.flush() end

---Always gives nil and the reason.
---@param name string
---@param mode? string
---@return nil
---@return string
---@return integer
function io.open(name, mode) end

---`"file"` for `io.stdout` and `io.stderr`.
---@param value any
---@return string?
function io.type(value) end

---As much of `debug` as reaches no variable.
---@class ruleyard.debug
debug = {}

---Where a function, or the call at a level, is written. It has no `func`.
---@param subject function|integer
---@param what? string Ignored.
---@return table # Nil for a level past the outermost call.
---@overload fun(thread: thread, subject: function|integer, what?: string): table
function debug.getinfo(subject, what) end

---Like `getmetatable`, but nil where that gives no table.
---@param value any
---@return table?
function debug.getmetatable(value) end

---Like `setmetatable`.
---@param t table
---@param metatable? table
---@return table
function debug.setmetatable(t, metatable) end

---A message, followed by the calls in scripts that have led here.
---@param message? any
---@param level? integer
---@return string
---@overload fun(thread: thread, message?: any, level?: integer): string
function debug.traceback(message, level) end
