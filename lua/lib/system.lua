-- As much of `io` and `debug` as libraries look for, with nothing in it that reaches outside the run.

local native = require "lib.native"

local system = {}

---@param file table
---@return table
local function unchanged(file) return file end

---@param file table
---@param ... string|number
---@return table
local function write(file, ...)
  native.write(...)
  return file
end

---@param name string
---@return nil, string, integer
local function open(name)
  local PERMISSION_DENIED = 13
  local why = ": a scenario cannot open files; read one with `data`, and write with `log`"
  return nil, native.string_argument(1, "open", name) .. why, PERMISSION_DENIED
end

---Both streams are the log.
---@return table
local function stream() return { write = write, flush = unchanged, setvbuf = unchanged } end

---@param ... string|number
---@return table
local function write_out(...) return write(system.stdout, ...) end

---@return table
local function flush() return system.stdout end

---@param value any
---@return string?
local function file_type(value) return type(value) == "table" and rawget(value, "write") == write and "file" or nil end

---A fresh `io`.
---@return table
function system.io()
  return { write = write_out, flush = flush, open = open, type = file_type, stdout = stream(), stderr = stream() }
end

local MAX_CALLS, MAX_LEVELS = 22, 200

---@param info debuginfo
---@return string
local function describe(info)
  if info.what == "main" then return "main chunk" end
  if info.name then return (info.namewhat == "global" and "function" or info.namewhat) .. " '" .. info.name .. "'" end
  return "function <" .. info.short_src .. ":" .. info.linedefined .. ">"
end

---Lists only the calls in scripts, so that its text stays the same from one release to the next.
---@param ... any An optional coroutine, a message and a level.
---@return any
function system.traceback(...)
  local thread, message, level = ...
  if type(thread) ~= "thread" then thread, message, level = coroutine.running(), ... end
  if message ~= nil and type(message) ~= "string" and type(message) ~= "number" then return message end
  local lines = { (message and message .. "\n" or "") .. "stack traceback:" }
  local first = math.tointeger(level) or 0
  for at = first, first + MAX_LEVELS do
    local info = debug.getinfo(thread, at, "Sln")
    if not info then break end
    if info.what ~= "C" and info.source ~= "=ruleyard" then
      local call = info.short_src .. ":" .. info.currentline .. ": in " .. describe(info)
      lines[#lines + 1] = #lines > MAX_CALLS and "..." or call
      if #lines > MAX_CALLS + 1 then break end
    end
  end
  return table.concat(lines, "\n\t")
end

---Says where a function or a call is, and gives no value of it. Our own functions are described as C's.
---@param ... any An optional coroutine, and a function or a level.
---@return table?
function system.getinfo(...)
  local thread, subject = ...
  if type(thread) ~= "thread" then thread, subject = coroutine.running(), ... end
  local level = math.tointeger(subject)
  if type(subject) ~= "function" and not (level and level >= 0) then
    error("bad argument to 'getinfo' (function or level expected)", 2)
  end
  if level and level > MAX_LEVELS then return nil end
  if level then subject = thread == coroutine.running() and level + 1 or level end
  local info = debug.getinfo(thread, subject, "Sln")
  if info and info.source == "=ruleyard" then return debug.getinfo(type, "Sln") end
  return info
end

---Heeds `__metatable`, which is what guards our own metatables.
---@param ... any The value, which must be given.
---@return table?
function system.getmetatable(...)
  local metatable = getmetatable(...)
  return type(metatable) == "table" and metatable or nil
end

system.setmetatable = native.setmetatable

return system
