-- The globals of a script. Each load has its own, and its own library tables, so a failed one leaves no trace.

local asserts = require "lib.asserts"
local native = require "lib.native"
local order = require "lib.order"
local tasks = require "lib.tasks"
local text = require "lib.text"

local sandbox = {}

---All that one load's code shares.
---@class ruleyard.Realm
---@field env table Its globals.
---@field modules table<string, any> What `require` has loaded.
---@field strings table The metatable of strings.
---@field prefabs table<string, { data: table?, build: function? }>
---@field born integer The age of the first thing that it made.

---@type ruleyard.Realm
local current

local LOADING = {}

---@param ... table
---@return table
local function joined(...)
  local all = {}
  for _, part in ipairs { ... } do
    for key, value in next, part do all[key] = value end
  end
  return all
end

---@param ok boolean
---@param name string
---@param result any
---@return any
local function note_loaded(ok, name, result)
  if not ok then
    current.modules[name] = nil
    error(result, 0)
  end
  current.modules[name] = result == nil or result
  return current.modules[name]
end

local globals = {
  pairs = native.pairs, next = native.next, tostring = native.tostring, setmetatable = native.setmetatable,
  log = text.log, print = text.log, warn = text.warn,
  pcall = tasks.pcall, xpcall = tasks.xpcall,
  wait = tasks.wait, wait_for = tasks.wait_for, wait_until = tasks.wait_until, step = tasks.step,
  error = error, ipairs = ipairs, select = select, tonumber = tonumber, type = type, getmetatable = getmetatable,
  rawequal = rawequal, rawget = rawget, rawlen = rawlen, rawset = rawset, _VERSION = _VERSION,
}

---@param name string
---@return any
function globals.require(name)
  local known = current.modules[name]
  if known == LOADING then error("the module `" .. name .. "` requires itself; move what is shared to a third", 2) end
  if known ~= nil then return known end
  local chunk, argument = native.module(name, current.env)
  current.modules[name] = LOADING
  local ok, result = xpcall(chunk, native.capture, argument)
  return note_loaded(ok, name, result)
end

---Takes text only, since a binary chunk can corrupt the interpreter.
---@param chunk string|function
---@param name? string
---@param _ any
---@param env? table
---@return function?, string?
function globals.load(chunk, name, _, env)
  local label = name and "=" .. string.gsub(name, "^[=@]", "") .. " (loaded)"
  local loaded, problem = load(chunk, label, "t", env or current.env)
  if not loaded and native.halted(problem) then error(problem, 0) end
  return loaded, problem
end

---Does nothing: what the collector does must not show.
---@return integer
function globals.collectgarbage() return 0 end

local libraries = {
  coroutine = tasks.coroutine,
  math = joined(math, native.math),
  os = { clock = native.time, time = function() return math.floor(native.time()) end },
  string = joined(string, { format = native.format, rep = native.rep }),
  table = joined(table, { sort = order.sort, move = native.move }),
  utf8 = utf8,
  json = native.globals.json,
}
libraries.string.dump = nil

local by_name = { ["~ipairs"] = ipairs {}, ["~codes"] = utf8.codes "", ["~lax codes"] = utf8.codes("", true) }
for prefix, library in next, joined(libraries, { [""] = globals }) do
  for name, value in next, library do
    if type(value) == "function" and native.age(value) == 0 then by_name[prefix .. "." .. name] = value end
  end
end
order.rank_by_name(by_name)

---@param _ any
---@param value any
---@param ... any
---@return any ...
local function plain_assert(_, value, ...)
  if value then return value, ... end
  error(select("#", ...) == 0 and "assertion failed!" or (...), 0)
end

local STRINGS = joined(getmetatable "")

---@param world any The handle of the world.
---@return ruleyard.Realm
function sandbox.open(world)
  local born = native.age {}
  local env = joined(native.globals, globals, { world = world })
  for _, name in ipairs(order.keys(libraries)) do env[name] = joined(libraries[name]) end
  env._G, env.assert = env, setmetatable(joined(asserts), { __call = plain_assert })
  return { env = env, modules = {}, strings = joined(STRINGS, { __index = env.string }), prefabs = {}, born = born }
end

---@param realm ruleyard.Realm
function sandbox.enter(realm)
  current = realm
  debug.setmetatable("", realm.strings)
end

return sandbox
