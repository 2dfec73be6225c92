-- `require` and `package`. Every file goes through the scenario's own reader, which keeps to its root.

local native = require "lib.native"
local text = require "lib.text"

local modules = {}

local DEFAULT_PATH = "./?.lua;./?/init.lua"

---The sandbox in force, whose `package` and modules these functions use.
---@type ruleyard.Sandbox
local current

---@param sandbox ruleyard.Sandbox
function modules.enter(sandbox) current = sandbox end

---What stands for a module in a path. A name with a slash is a path already, whose dots stay.
---@param name string
---@return string
local function stem_of(name)
  return (text.find(name, "/", 1, true) and text.gsub(name, "%.lua$", "") or text.gsub(name, "%.", "/"))
end

---The files that may hold a module, in order.
---@param stem string
---@param path any
---@return string[]
local function candidates(stem, path)
  if type(path) ~= "string" then error("'package.path' must be a string", 0) end
  local files = {}
  for template in text.gmatch(path, "[^;]+") do
    files[#files + 1] = text.gsub(text.gsub(template, "^%./", ""), "%?", { ["?"] = stem })
  end
  return files
end

---@param files string[]
---@return string
local function none_of(files) return "no file '" .. table.concat(files, "'\n\tno file '") .. "'" end

---@param name string
---@param path string
---@param separator? string
---@param replacement? string
---@return string?, string?
local function search_path(name, path, separator, replacement)
  local stem = native.string_argument(1, "searchpath", name)
  separator = native.string_argument(3, "searchpath", separator or ".")
  replacement = native.string_argument(4, "searchpath", replacement or "/")
  local pattern = text.gsub(separator, "%p", "%%%0")
  if separator ~= "" then stem = text.gsub(stem, pattern, { [separator] = replacement }) end
  local files = candidates(stem, native.string_argument(2, "searchpath", path))
  local found = native.first_file(files)
  if found then return found end
  return nil, none_of(files)
end

---@param name string
---@return function|string, string?
local function search_preload(name)
  local loader = current.preload[name]
  if loader == nil then return "no field package.preload['" .. name .. "']" end
  return loader, ":preload:"
end

---@param name string
---@return function|string, any
local function search_files(name)
  if name == "ruleyard.c2a" then return native.c2a(current.env) end
  local files = candidates(stem_of(name), current.package.path)
  local file = native.first_file(files)
  if not file then return none_of(files) end
  return native.module(name, file, current.env), file
end

---@param name string
---@return function, any
local function find_loader(name)
  local searchers = current.package.searchers
  if type(searchers) ~= "table" then error("'package.searchers' must be a table", 0) end
  for _, searcher in ipairs(searchers) do
    local loader, extra = searcher(name)
    if type(loader) == "function" then return loader, extra end
  end
  return native.no_module(name, candidates(stem_of(name), current.package.path))
end

---Whether a module is one of Lua's own libraries, and the scenario has a file of that name, which then comes first.
---@param name string
---@return boolean
local function is_overridden(name)
  return rawequal(current.modules[name], current.builtins[name])
    and native.first_file(candidates(name, DEFAULT_PATH)) ~= nil
end

---@param name string
---@return any
function modules.require(name)
  name = native.string_argument(1, "require", name)
  local loaded, loading = current.modules, current.loading
  if loaded[name] ~= nil and not is_overridden(name) then return loaded[name] end
  if loading[name] then
    -- A file named for one of Lua's libraries may build on that library.
    if loaded[name] ~= nil then return loaded[name] end
    error("the module `" .. name .. "` requires itself; move what is shared to a third", 2)
  end
  local loader, extra = find_loader(name)
  local before = loaded[name]
  loading[name] = true
  local ok, result = xpcall(loader, native.capture, name, extra)
  loading[name] = nil
  if not ok then
    loaded[name] = before
    error(result, 0)
  end
  if result ~= nil or rawequal(loaded[name], before) then loaded[name] = result == nil or result end
  return loaded[name]
end

---A fresh `package`.
---@return table
function modules.package()
  return {
    config = "/\n;\n?\n!\n-\n", path = DEFAULT_PATH, cpath = "", loaded = {}, preload = {},
    searchers = { search_preload, search_files }, searchpath = search_path,
  }
end

return modules
