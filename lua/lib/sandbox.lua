-- The globals of a script. Each load has its own, and its own library tables, so a failed one leaves no trace.

local asserts = require "lib.asserts"
local modules = require "lib.modules"
local native = require "lib.native"
local order = require "lib.order"
local system = require "lib.system"
local tasks = require "lib.tasks"
local text = require "lib.text"

local sandbox = {}

---All that one load's code shares.
---@class ruleyard.Sandbox
---@field env table Its globals.
---@field builtins table<string, any> What those were before it ran.
---@field package table
---@field modules table<string, any> What `package.loaded` was at first, which is what `require` uses.
---@field preload table<string, function> Likewise `package.preload`.
---@field loading table<string, boolean> The modules that are being required.
---@field strings table The metatable of strings.
---@field prefabs table<string, { data: table?, build: function? }>
---@field born integer The age of the first thing that it made.

---@type ruleyard.Sandbox
local current

---@param ... table
---@return table
local function merged(...)
  local all = {}
  for _, part in ipairs { ... } do
    for key, value in next, part do all[key] = value end
  end
  return all
end

local globals = {
  pairs = native.pairs, next = native.next, tostring = native.tostring, setmetatable = native.setmetatable,
  log = text.log, print = text.log, warn = text.warn, require = modules.require,
  pcall = tasks.pcall, xpcall = tasks.xpcall,
  wait = tasks.wait, wait_for = tasks.wait_for, wait_until = tasks.wait_until, step = tasks.step, play = tasks.play,
  error = error, ipairs = ipairs, select = select, tonumber = tonumber, type = type, getmetatable = getmetatable,
  rawequal = rawequal, rawget = rawget, rawlen = rawlen, rawset = rawset, _VERSION = _VERSION,
}

local IS_TEXT = { string = true, number = true }

---Lua's compiler heeds the time limit only while it asks for more text.
---@param whole string
---@return fun(): string
local function in_pieces(whole)
  local PIECE, stop = 1 << 14, 0
  return function()
    stop = stop + PIECE
    return string.sub(whole, stop - PIECE + 1, stop)
  end
end

---Takes text only, since a binary chunk can corrupt the interpreter.
---@param ... any The chunk, its name, a mode that is ignored, and its `_ENV`, which may be nil.
---@return function?, string?
function globals.load(...)
  local chunk, name, _, env = ...
  if not (IS_TEXT[type(chunk)] or type(chunk) == "function") or not (name == nil or IS_TEXT[type(name)]) then
    ---@diagnostic disable-next-line: discard-returns
    load(...) -- Raises Lua's own error.
  end
  local label = name and "=" .. text.gsub(name, "^[=@]", "") .. " (loaded)"
  if select("#", ...) < 4 then env = current.env end
  if type(chunk) == "string" then chunk, label = in_pieces(chunk), label or chunk end
  local loaded, problem = load(chunk, label, "t", env)
  if loaded then return loaded end
  if native.halted(problem) then error(problem, 0) end
  return nil, native.as_text(problem)
end

---Does nothing: what the collector does must not show.
---@return integer
function globals.collectgarbage() return 0 end

local libraries = {
  coroutine = tasks.coroutine,
  debug = {
    traceback = system.traceback, getinfo = system.getinfo,
    getmetatable = system.getmetatable, setmetatable = system.setmetatable,
  },
  math = merged(math, native.math),
  os = native.os,
  string = merged(string, native.patterns, { gsub = text.gsub, format = native.format, rep = native.rep }),
  table = merged(table, { sort = order.sort, move = native.move }),
  utf8 = utf8,
  json = native.globals.json,
  game = native.game,
}
libraries.string.dump = nil

---What `package.loaded` starts with.
local STANDARD = { "_G", "coroutine", "debug", "io", "math", "os", "package", "string", "table", "utf8" }

---These rank as keys by their names, as do Lua's own functions, though they are written here.
local RANKED_BY_NAME = {
  find = true, gmatch = true, gsub = true, match = true,
  cosh = true, log10 = true, pow = true, sinh = true, tanh = true,
}

local by_name = { ["~ipairs"] = ipairs {}, ["~codes"] = utf8.codes "", ["~lax codes"] = utf8.codes("", true) }
for prefix, library in next, merged(libraries, { [""] = globals }) do
  for name, value in next, library do
    if type(value) == "function" and (native.age(value) == 0 or RANKED_BY_NAME[name]) then
      by_name[prefix .. "." .. name] = value
    end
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

local STRINGS = merged(getmetatable "")

---@param world any The handle of the world.
---@return ruleyard.Sandbox
function sandbox.open(world)
  local born = native.age {}
  local env = merged(native.globals, globals, { world = world })
  for _, name in ipairs(order.keys(libraries)) do env[name] = merged(libraries[name]) end
  env._G = env
  env.assert = setmetatable(merged(asserts), { __call = plain_assert })
  env.io = system.io()
  env.package = modules.package()
  local loaded = env.package.loaded
  for _, name in ipairs(STANDARD) do loaded[name] = env[name] end
  return {
    env = env, builtins = merged(env), package = env.package, modules = loaded, preload = env.package.preload,
    loading = {}, strings = merged(STRINGS, { __index = env.string }), prefabs = {}, born = born,
  }
end

---@param entered ruleyard.Sandbox
function sandbox.enter(entered)
  current = entered
  modules.enter(entered)
  system.stdout = entered.builtins.io.stdout
  debug.setmetatable("", entered.strings)
end

return sandbox
