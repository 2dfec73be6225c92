-- Finding a script's local variables, for the console and for `why`.

local type, next = type, next

local heap = {}

local HOLDS_REFERENCES = { table = true, ["function"] = true, thread = true }

---@param info debuginfo
---@return boolean
local function is_script(info) return info.what ~= "C" and info.source ~= "=ruleyard" end

---Calls `visit` once for each variable that the functions under `roots` use, with one of them and its upvalue's index.
---@param roots table[]
---@param visit fun(holder: function, index: integer)
function heap.each_variable(roots, visit)
  local seen, open = {}, {}
  local function enqueue(value)
    if HOLDS_REFERENCES[type(value)] and not seen[value] then seen[value], open[#open + 1] = true, value end
  end

  local function search_function(fn)
    local info = debug.getinfo(fn, "Su")
    for index = 1, is_script(info) and info.nups or 0 do
      local id, _, value = debug.upvalueid(fn, index), debug.getupvalue(fn, index)
      if not seen[id] then
        seen[id] = true
        enqueue(value)
        visit(fn, index)
      end
    end
  end

  local function search_thread(thread)
    for level = 0, math.maxinteger do
      local info = debug.getinfo(thread, level, "fS")
      if not info then return end
      enqueue(info.func)
      for index = 1, is_script(info) and 255 or 0 do
        local name, value = debug.getlocal(thread, level, index)
        if not name then break end
        enqueue(value)
      end
    end
  end

  for _, root in ipairs(roots) do enqueue(root) end
  while #open > 0 do
    local value = table.remove(open)
    if type(value) == "table" then
      for key, item in next, value do
        enqueue(key)
        enqueue(item)
      end
      enqueue(debug.getmetatable(value))
    elseif type(value) == "function" then
      search_function(value)
    elseif value ~= coroutine.running() then
      search_thread(value)
    end
  end
end

---The functions that a callback is, or that a waiting coroutine is in the middle of.
---@param callback function|thread
---@return function[]
function heap.functions_of(callback)
  if type(callback) == "function" then return { callback } end
  local found = {}
  for level = 0, math.maxinteger do
    local info = debug.getinfo(callback, level, "f")
    if not info then break end
    found[level + 1] = info.func
  end
  return found
end

return heap
