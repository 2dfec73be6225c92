-- What our library and the sandbox need beside the native `pairs`, `next` and `table.sort`.

local native = require "lib.native"

local ranks = native.ranks

local order = { keys = native.keys, pairs = native.pairs }

---Ranks functions that have no age by their names, before all that has one.
---@param by_name table<string, function>
function order.rank_by_name(by_name)
  local names = native.keys(by_name)
  for index, name in ipairs(names) do ranks[by_name[name]] = index - #names - 1 end
end

local function less(a, b) return a < b end

---@param list any[]
---@param before? fun(a: any, b: any): boolean
local function sort_through_metamethods(list, before)
  local count = #list
  if math.tointeger(count) == nil then error("object length is not an integer") end
  local items = count < 0x7fffffff and table.move(list, 1, count, 1, {}) or {}
  native.merge_sort(items, before, less, math.tointeger(count))
  table.move(items, 1, count, 1, list)
end

order.sort = native.sorter(less, sort_through_metamethods)

return order
