-- Reload, step one: a copy of the tables, functions and variables that a declaration made.

local native = require "lib.native"
local order = require "lib.order"

local age, type, next = native.age, type, next
local get_metatable, get_upvalue, upvalue_id = debug.getmetatable, debug.getupvalue, debug.upvalueid

local survey = {}

local PLAIN = { string = true, number = true, boolean = true }

---A local variable, reached as an upvalue.
---@class ruleyard.Cell
---@field id any
---@field name string
---@field file string
---@field holder function A function that has it.
---@field index integer Its place in that function.
---@field value any What was declared.

---@class ruleyard.Definition
---@field name string? What its first line calls it.
---@field file string
---@field hash integer Of its text.

---What a declaration left, as it left it.
---@class ruleyard.Survey
---@field tables table<table, table> A shallow copy of each table.
---@field flat table<table, boolean> The tables with only strings, numbers and booleans in them, as most have.
---@field metas table<table, table>
---@field uses table<table, integer> How many places hold each table.
---@field functions table<function, ruleyard.Definition>
---@field function_list function[]
---@field cells table<any, ruleyard.Cell>
---@field cell_list ruleyard.Cell[]
---@field code table<any, function> By handle.
---@field data table<any, table> By handle.
---@field realm ruleyard.Realm?

---@return ruleyard.Survey
function survey.empty()
  return {
    tables = {}, flat = {}, metas = {}, uses = {}, functions = {}, function_list = {},
    cells = {}, cell_list = {}, code = {}, data = {},
  }
end

---Where and how a function is written. A function of our own library, or of C, has no definition.
---@param fn function
---@return ruleyard.Definition?
function survey.definition(fn)
  local info = debug.getinfo(fn, "S")
  if info.what == "C" or info.source == "=ruleyard" then return nil end
  local name, hash = native.definition(fn)
  return { name = name, file = info.source, hash = hash }
end

---@param found ruleyard.Survey
---@param fn function
---@param born integer
---@param meet fun(value: any)
local function survey_function(found, fn, born, meet)
  local file = found.functions[fn].file
  for index = 1, 255 do
    local name, value = get_upvalue(fn, index)
    if not name then return end
    local id = upvalue_id(fn, index)
    if not found.cells[id] and native.upvalue_age(fn, index) >= born then
      found.cells[id] = { id = id, name = name, file = file, holder = fn, index = index, value = value }
      found.cell_list[#found.cell_list + 1] = found.cells[id]
      meet(value)
    end
  end
end

---Copies all that was made since `born`, and can be reached from the things of a declaration or from its realm.
---@param born integer
---@param handles any[]
---@param code table<any, function> By handle.
---@param data table<any, table> By handle.
---@param realm? ruleyard.Realm
---@return ruleyard.Survey
function survey.take(born, handles, code, data, realm)
  local found, open = survey.empty(), {}
  found.code, found.data, found.realm = code, data, realm
  local uses, functions = found.uses, found.functions

  local function meet(value)
    local kind = type(value)
    if kind == "table" and age(value) >= born and getmetatable(value) ~= "frozen" then
      uses[value] = (uses[value] or 0) + 1
      if uses[value] == 1 then open[#open + 1] = value end
    elseif kind == "function" and not functions[value] and age(value) >= born then
      functions[value] = survey.definition(value)
      if functions[value] then open[#open + 1], found.function_list[#found.function_list + 1] = value, value end
    end
  end

  if realm then
    for _, root in ipairs { realm.env, realm.modules, realm.strings, realm.prefabs } do meet(root) end
  end
  for _, handle in ipairs(handles) do
    if code[handle] then meet(code[handle]) end
    if data[handle] then meet(data[handle]) end
  end
  for _, value in ipairs(open) do
    if type(value) == "function" then
      survey_function(found, value, born, meet)
    else
      local copy, flat = {}, true
      for key, item in next, value do copy[key], flat = item, flat and PLAIN[type(key)] and PLAIN[type(item)] end
      if flat then
        found.flat[value] = true
      else
        for _, key in ipairs(order.branches(copy)) do
          meet(key)
          meet(copy[key])
        end
      end
      found.tables[value] = copy
      local meta = get_metatable(value)
      if meta then
        found.metas[value] = meta
        meet(meta)
      end
    end
  end
  return found
end

---@param read fun(key: any): any
---@return table
local function lazily(read) return setmetatable({}, { __index = function(_, key) return read(key) end }) end

---The live heap in the shape of a survey, read only as far as it is asked about.
---@param code table<any, function>
---@param data table<any, table>
---@return ruleyard.Survey
function survey.live(code, data)
  local view = survey.empty()
  view.code, view.data, view.metas = code, data, lazily(get_metatable)
  view.tables = lazily(function(value) return type(value) == "table" and value or nil end)
  view.functions = lazily(function(fn)
    local definition = type(fn) == "function" and survey.definition(fn)
    for index = 1, definition and 255 or 0 do
      local name, value = get_upvalue(fn, index)
      if not name then break end
      local id = upvalue_id(fn, index)
      view.cells[id] = view.cells[id] or { id = id, name = name, file = "", holder = fn, index = index, value = value }
    end
    if definition then view.functions[fn], view.function_list[#view.function_list + 1] = definition, fn end
    return definition or nil
  end)
  return view
end

return survey
