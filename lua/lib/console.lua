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
  heap.walk(roots, {
    table = function() end,
    cell = function(holder, index)
      local name = debug.getupvalue(holder, index)
      found[name] = found[name] == nil and { holder = holder, index = index }
    end,
  })
  return found
end

---@param env table The script's globals.
---@param roots fun(): table[] Called only to write, or for a name that is no global: it is slow to search.
---@return table
function console.scope(env, roots)
  local variables
  local function variable(name)
    variables = variables or variables_under(roots())
    return variables[name]
  end
  return setmetatable({}, {
    __metatable = "console",
    __index = function(_, name)
      local found = rawget(env, name) == nil and variable(name)
      if not found then return env[name] end
      return (select(2, debug.getupvalue(found.holder, found.index)))
    end,
    __newindex = function(_, name, value)
      local found = variable(name)
      if found then debug.setupvalue(found.holder, found.index, value) else env[name] = value end
    end,
  })
end

---A handler that runs `line`, and gives `answer` whether it ran well, and its results as text or its error.
---@param line function
---@param answer fun(ok: boolean, result: any)
---@return function
function console.answering(line, answer)
  local function as_text() return text.line(line()) end
  return function() answer(xpcall(as_text, native.capture)) end
end

return console
