-- What hostile.rs calls, by the console.
-- luacheck: globals values targets throw_pairs throw_random fill squeeze capacity squeezed HOT ALLOCATING

local words = require "words"

world:prefab("thing", { radius = 0.5 })
local room = world:room("hall", { size = { 9, 9 } })
local body = room:object("body", { pos = { 1, 1 }, health = 50 })
local gone, held_hit = room:object("gone"), nil
local eye, level = body:sensor("eye"), body:param("level")
local things = {
  world, room, body, eye, level, gone, room:wall { from = { 3, 0 }, to = { 3, 4 } }, room:portal { pos = { 9, 4 } },
  body:chip(), room:object { pos = { 2, 1 } }:tag(), body:scanner { every = 1 }, NOT(eye), body:switch(),
  body:counter(),
  body:timer(), body:delay(), body:selector(), body:randomizer(), body:emitter { prefab = "thing" }, body:destroyer(),
  level:within(0, 1), world:key("k"), body:every(1, function() end), body:task(function() wait(99) end),
  world:show("shown", function() return 1 end), body:armor {}, body:listen(1, function() end),
  body:on("damage", function() end),
}
local unharmed = room:object { health = 9 }
unharmed:on("damage", function(hit) held_hit = hit end)
world:on("start", function()
  gone:destroy()
  unharmed:damage(1)
end)

local function fail() error("from a metamethod") end

function values()
  local ring, large = {}, {}
  ring[1], ring.x = ring, ring
  for i = 1, 40 do large["k" .. i] = i end
  local liar = {}
  for name in ("index newindex len lt call pairs tostring"):gmatch("%a+") do liar["__" .. name] = fail end
  return {
    false, true, 0, 1, 3, -1, math.maxinteger, math.mininteger, 0.5, -0.0, 1e300, math.huge, 0 / 0,
    "", "x", "pos", "1", "thing", "%", "%p%s", "\0\255", ("long"):rep(20),
    {}, { 1, 2 }, { x = 1, y = 0 / 0 }, { "b", 2, {} }, { [1] = 1, [3] = 3 }, ring, large, setmetatable({}, liar),
    function() end, function(...) return true, ... end, print, rawequal, (pairs(large)), (("a"):gmatch("a")),
    coroutine.create(print), (coroutine.running()), vec(1, 2), vec(0 / 0, math.huge), held_hit, world, body, eye, gone,
    -- It stands for nil.
    values,
  }
end

local function given(value)
  if value ~= values then return value end
end

local function attempt(call, ...)
  local ok, problem = pcall(call, ...)
  assert(ok or type(problem) == "string", "an error of ours is no text")
end

local v = vec(3, 4)
HOT = {
  function(a, b) return a + b end, function(a, b) return a - b end, function(a, b) return a * b end,
  function(a, b) return a / b end, function(a, b) return 2 * a, b * 0.5, a + 1, 1 / b end,
  function(a, b) return -a, a == b end,
  function(a, b) return a < b end, function(a, b) return a .. b end, function(a, b) return a[b] end,
  function(a, b) return a.x, b.pos end, function(a, b) a[b] = a end, function(a, b) body[a] = b end,
  function(a, b) a.vel = b end, function(a, b) a.pos = b end, function(a, b) a.x = b end,
  function(a, b) return eye.detected(a, b) end, function(a, b) return setmetatable({}, { __index = a })[b] end,
  function(a, b) for _ in pairs(a, b) do a[b] = nil end end, function(a, b) return pairs(a)(b, b) end,
  function(a, b) table.sort { a, b, a } end, function(a, b) table.sort({ 3, 2, 1 }, function() return a < b end) end,
  function(a, b) next(a) rawset(a, b, 1) return next(a, next(a)) end, function(a, b) return ("a1 b2"):gsub(a, b) end,
  vec, next, table.sort, v.length, v.unit, v.distance, v.dot, v.cross, v.reflect, v.rotate, tostring, setmetatable,
  math.sin, math.atan, math.log, math.random, math.pow, string.format, string.find, string.match, string.gmatch,
}

function throw_pairs(path)
  local count, firsts = 0, values()
  for _, first in ipairs(firsts) do
    for _, second in ipairs(values()) do
      pcall(HOT[path], given(first), given(second))
      count = count + 1
    end
  end
  return count
end

-- Each takes three values.
function targets()
  local found = {}
  local function add_functions(library)
    for name, value in pairs(library) do
      if type(value) == "function" and not name:find("^wait") then
        found[#found + 1] = function(...) attempt(value, ...) end
      end
    end
  end
  for _, library in ipairs { string, table, math, utf8, coroutine, os, io, debug, package, json, assert } do
    add_functions(library)
  end
  add_functions { load = load, require = require, log = log, data = data, tuning = tuning, AND = AND, xpcall = xpcall }
  for _, thing in ipairs(things) do
    local methods, fields = table.unpack(words[thing.kind])
    local names = {}
    for field in fields:gmatch("%S+") do
      names[#names + 1] = field
      found[#found + 1] = function(a) attempt(function() thing[field] = a return thing[field] end) end
    end
    for method in methods:gmatch("%S+") do
      found[#found + 1] = function(a, b, c)
        attempt(thing[method], thing, a, b, c)
        attempt(thing[method], a, b, c)
        attempt(thing[method], thing, { [names[math.random(#names)]] = a, pos = b })
      end
    end
  end
  return found
end

function throw_random(index)
  local target, all = targets()[index], values()
  local function any() return given(all[math.random(#all)]) end
  math.randomseed(index)
  for _ = 1, 20 do target(any(), any(), (any())) end
end

ALLOCATING = {
  function() return tostring((v + v) * 2 - v / 2) end,
  function() return #{ v:unit(), v:rotate(1), -v, vec { 1, 2 }, body.pos, body.vel } end,
  function() return #{ eye:detected(), eye:detected(), world:objects() } end,
  function()
    local t, keys = {}, ""
    for i = 1, 40 do t[next(t) or 1], t["k" .. i] = nil, i t[i + 0.5] = i end
    for key in pairs(t) do keys = keys .. key end
    for key in next, t do keys = keys .. key end
    return keys
  end,
  function()
    local list = { "c", "a", "d", "b" }
    table.sort(list, function(a, b) return a:rep(50) < b:rep(50) end)
    return table.concat(list)
  end,
  function() return ("%s"):format((("ab"):rep(99):gsub("(a)(b)", function(a, b) return b .. a end)):match("a.*")) end,
  function() return select(2, pcall(function() return body.nothing end)) end,
  function() return coroutine.wrap(function() return json.encode { 1, { a = "b" } } end)() end,
}

function fill()
  local chain
  for count = 1, math.huge do chain, capacity = { chain }, count end
end

-- Runs a path with all but so many links of the memory taken.
function squeeze(path, room_left)
  local chain
  squeezed = false
  for _ = 1, capacity - room_left do chain = { chain } end
  squeezed = true
  local answer = ALLOCATING[path]()
  -- The collector may have found room that it did not find for `fill`. A path that needs little meets the limit here.
  for _ = 1, 40 do chain = { chain, ALLOCATING[path]() } end
  return answer
end
