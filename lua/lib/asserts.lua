-- What `assert` has beside Lua's own. The expected value comes first.

local native = require "lib.native"
local order = require "lib.order"
local tasks = require "lib.tasks"
local text = require "lib.text"

local show = text.show

local asserts = {}

---@param expected string
---@param actual string
---@param message any
local function fail(expected, actual, message)
  error((message and text.line(message) .. ": " or "") .. "expected " .. expected .. ", got " .. actual, 0)
end

---@param expected any
---@param actual any
---@param message? string
function asserts.equal(expected, actual, message)
  if expected == actual then return end
  local wanted, got = show(expected), show(actual)
  if wanted == got and type(expected) == "number" then
    wanted, got = string.format("%.17g", expected), string.format("%.17g", actual)
  elseif wanted == got and type(expected) == "table" then
    got = "another table like it; assert.same compares contents"
  end
  fail(wanted, got, message)
end

---@param value any
---@return any
local function as_vector(value)
  if type(value) ~= "table" then return value end
  local ok, vector = pcall(native.globals.vec, value)
  return ok and vector or value
end

---@param a any
---@param b any
---@param seen table<table, table<table, boolean>>
---@return boolean
local function same(a, b, seen)
  if a == b then return true end
  if native.type(a) == "vec" or native.type(b) == "vec" then return as_vector(a) == as_vector(b) end
  if type(a) ~= "table" or type(b) ~= "table" then return false end
  seen[a] = seen[a] or {}
  if seen[a][b] then return true end
  seen[a][b] = true
  for key, value in order.pairs(a) do
    if not same(value, b[key], seen) then return false end
  end
  for key in order.pairs(b) do
    if a[key] == nil then return false end
  end
  return true
end

---@param expected any
---@param actual any
---@param message? string
function asserts.same(expected, actual, message)
  if not same(expected, actual, {}) then fail(show(expected), show(actual), message) end
end

---@param expected any
---@param actual any
---@param tolerance? number
---@param message? string
function asserts.near(expected, actual, tolerance, message)
  tolerance = tolerance or 1e-9
  if type(tolerance) ~= "number" then error("the tolerance of assert.near must be a number", 0) end
  local a, b, gap = as_vector(expected), as_vector(actual), 0 / 0
  if type(a) == "number" and type(b) == "number" then
    gap = a == b and 0 or math.abs(a - b)
  elseif native.type(a) == "vec" and native.type(b) == "vec" then
    gap = a:distance(b)
  end
  if gap <= tolerance then return end
  fail(show(expected) .. " within " .. tolerance, show(actual), message)
end

---@param value any
---@param message? string
function asserts.is_true(value, message) asserts.equal(true, value, message) end

---@param value any
---@param message? string
function asserts.is_false(value, message) asserts.equal(false, value, message) end

---@param value any
---@param message? string
function asserts.is_nil(value, message) asserts.equal(nil, value, message) end

---@param fn function
---@param part? string
function asserts.has_error(fn, part)
  if type(fn) ~= "function" then error("assert.has_error needs a function; write has_error(function() … end)", 0) end
  local ok, problem = tasks.pcall(fn)
  local wanted = part and "an error with " .. show(part) or "an error"
  if ok then fail(wanted, "none") end
  if part and not text.find(text.line(problem), part, 1, true) then fail(wanted, show(problem)) end
end

return asserts
