-- What a line of the console sees: the script's globals, and behind them its local variables.

local heap = require "lib.heap"
local native = require "lib.native"
local text = require "lib.text"

local console = {}

---The variables that the functions under `roots` use, by name. A name that several have is false.
---@param roots table[]
---@return table<string, { holder: function, index: integer }|false>
local function variables_under(roots)
  local found = {}
  heap.each_variable(roots, function(holder, index)
    local name = debug.getupvalue(holder, index)
    found[name] = found[name] == nil and { holder = holder, index = index }
  end)
  return found
end

---The globals that come before a local of their name, as in the first release. A local comes before any other of ours.
local FIRST_GLOBALS = {}
for name in text.gmatch([[
  _G _VERSION ACTIVE AGENT AND C2A_CHANNEL COMBAT_CHANNEL COMBAT_LOG_ID DAMAGEABLE NOT OR PASSIVE SCRIPTED XOR assert
  click collectgarbage coroutine data error getmetatable ipairs json load log math next os pairs pcall press print
  rawequal rawget rawlen rawset require select setmetatable step string table test tonumber tostring tuning type utf8
  vec wait wait_for wait_until warn world xpcall]], "%S+") do
  FIRST_GLOBALS[name] = true
end

---Whether a local of this name would come before any global of it.
---@param sandbox ruleyard.Sandbox
---@param name string
---@return boolean
local function prefers_local(sandbox, name)
  local global = rawget(sandbox.env, name)
  return global == nil or not FIRST_GLOBALS[name] and rawequal(global, sandbox.builtins[name])
end

---@param sandbox ruleyard.Sandbox
---@param roots fun(): table[] Called only to write, or for a name that is no global: it is slow to search.
---@return table
function console.scope(sandbox, roots)
  local env = sandbox.env
  local variables
  local function variable(name)
    variables = variables or variables_under(roots())
    return variables[name]
  end
  return setmetatable({}, {
    __metatable = "console",
    __index = function(_, name)
      local found = prefers_local(sandbox, name) and variable(name)
      if not found then return env[name] end
      return (select(2, debug.getupvalue(found.holder, found.index)))
    end,
    __newindex = function(_, name, value)
      local found = variable(name)
      if found then debug.setupvalue(found.holder, found.index, value) else env[name] = value end
    end,
  })
end

---What an expression that is run again and again sees. Its locals are looked for once, and it cannot assign.
---@param sandbox ruleyard.Sandbox
---@param roots fun(): table[]
---@param names string[]
---@return { scope: table, unknown: string? }
function console.fixed_scope(sandbox, roots, names)
  local locals, variables, unknown = {}, nil, nil
  for _, name in ipairs(names) do
    if prefers_local(sandbox, name) then
      variables = variables or variables_under(roots())
      locals[name] = variables[name]
      if not locals[name] and rawget(sandbox.env, name) == nil then unknown = unknown or name end
    end
  end
  local scope = setmetatable({}, {
    __metatable = "console",
    __index = function(_, name)
      local found = locals[name]
      if not found then return sandbox.env[name] end
      return (select(2, debug.getupvalue(found.holder, found.index)))
    end,
    __newindex = function(_, name) error("this may only read, and it assigns to `" .. name .. "`", 2) end,
  })
  return { scope = scope, unknown = unknown }
end

---Each name that the console can reach.
---@param sandbox ruleyard.Sandbox
---@param roots fun(): table[]
---@return table<string, any>
function console.reachable(sandbox, roots)
  local names = variables_under(roots())
  for name in next, sandbox.env do names[name] = false end
  return names
end

---A handler that runs `line`, and gives `answer` whether it ran well, and its results as text or its error.
---@param line function
---@param answer fun(ok: boolean, result: any)
---@return function
function console.handler(line, answer)
  local function as_text() return text.line(line()) end
  return function() answer(xpcall(as_text, native.capture)) end
end

return console
