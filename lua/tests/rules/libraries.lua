-- What Lua libraries expect to find.

test("a weak table holds strongly, also if it is made weak late", function()
  local late = {}
  local tables = { setmetatable({}, { __mode = "kv" }), setmetatable({}, late) }
  late.__mode = "kv"
  for _, t in ipairs(tables) do t[{}] = {} end
  for i = 1, 2e5 do late.litter = { i } end
  assert(next(tables[1]) and next(tables[2]))
end)

test("a finalizer that is added late never runs, nor for a spawn's copy of the table", function()
  local late, ran = {}, false
  local data = setmetatable({}, late)
  late.__gc = function() ran = true end
  world:prefab("copier")
  world:spawn("copier", { data = data }).data = {}
  for i = 1, 2e5 do late.litter = { i } end
  assert.is_false(ran)
end)

test("require looks in loaded, then preload, then the searchers", function()
  package.preload.lazy = function(...) return { ... } end
  assert.same({ "lazy", ":preload:" }, require "lazy")
  assert.equal(package.loaded.lazy, require "lazy")
  package.loaded.lazy = "replaced"
  assert.equal("replaced", require "lazy")
  table.insert(package.searchers, function(name) return function() return name:upper() end end)
  assert.equal("MADE.UP", require "made.up")
  assert.equal(math, require "math")
end)

test("a module that fails is not loaded, and one that gives nothing is true", function()
  package.preload.flaky = function() error("not yet") end
  assert.has_error(function() require "flaky" end, "not yet")
  assert.is_nil(package.loaded.flaky)
  package.preload.flaky = function() end
  assert.is_true(require "flaky")
  assert.has_error(function() require "no.such" end, "no/such.lua")
end)

test("searchpath names the files that it tried, with any separator", function()
  assert.same({ nil, "no file 'a/b.x'\n\tno file 'y/a/b'" }, { package.searchpath("a.b", "?.x;y/?") })
  assert.same({ nil, "no file 'a%b.c'" }, { package.searchpath("a::b.c", "?", "::", "%") })
  assert.same({ nil, "no file 'a.b'" }, { package.searchpath("a.b", "?", "") })
end)

test("dates are on simulated time, from the start of 1970", function()
  wait(61)
  assert.same({ 61, "Thu Jan  1 00:01:01 1970" }, { os.time(), os.date() })
  assert.equal(365 * 86400, os.time { year = 1971, month = 1, day = 1, hour = 0 })
  local overflowing = { year = 2023, month = 14, day = 30, min = -1 }
  assert.equal("2024-03-01 11:59 Fri", os.date("!%Y-%m-%d %H:%M %a", os.time(overflowing)))
  assert.same({ 2024, 3, 1 }, { overflowing.year, overflowing.month, overflowing.day })
  assert.same({ 61, 6 }, { overflowing.yday, overflowing.wday })
  assert.has_error(function() os.date("%Q") end, "invalid conversion specifier '%Q'")
  assert.has_error(function() os.time { year = 1 } end, "'month' missing")
end)

test("a traceback names the script's own calls", function()
  local function inner() return (debug.traceback("here")) end
  local text = inner()
  assert(text:find("^here\nstack traceback:\n\tlibraries.lua:%d+: in local 'inner'\n\tlibraries.lua:%d+: in "), text)
  assert.equal(world, debug.traceback(world))
end)

test("getinfo says where a call is, and hands out no function", function()
  local function inner() return debug.getinfo(1), debug.getinfo(2, "f") end
  local own, caller = inner()
  assert.same({ "inner", "libraries.lua", 1 }, { own.name, own.short_src, caller.currentline - own.currentline })
  assert.equal(own.currentline, debug.getinfo(inner).linedefined)
  assert.same({ "C", "C" }, { debug.getinfo(0).what, debug.getinfo(wait).what })
  assert.same({}, { caller.func, debug.getinfo(99), debug.getinfo(math.maxinteger) })
  assert.has_error(function() debug.getinfo(-1) end, "function or level")
end)

test("the metatables that debug reaches are those that a script could anyway", function()
  local class = {}
  assert.equal(class, debug.getmetatable(debug.setmetatable({}, class)))
  local view = world:param({ decay = { rate = 1 } }).decay
  assert.same({}, { debug.getmetatable(view), debug.getmetatable(world), debug.getmetatable(vec(1, 1)) })
  for _, value in ipairs { view, world, "", 1 } do assert.has_error(function() debug.setmetatable(value, {}) end) end
  assert.same({ "file" }, { io.type(io.stdout), io.type {} })
end)

test("what is absent reads as nil, and calling it says what to use", function()
  assert.is_nil(os.getenv "HOME")
  assert.same({ nil, 13 }, { (io.open "libraries.lua"), (select(3, io.open "libraries.lua")) })
  for fix, call in pairs {
    ["world:finish"] = function() os.exit(1) end,
    ["require"] = function() dofile "a.lua" end,
    ["data("] = function() io.lines "a.txt" end,
    ["traceback"] = function() debug.getlocal(1, 1) end,
  } do
    assert.has_error(call, fix)
  end
end)

test("a wrapped coroutine closes its variables on an error, and passes the error on whole", function()
  local problem, closed_with = {}, nil
  local _, caught = pcall(coroutine.wrap(function()
    local _ <close> = setmetatable({}, { __close = function(_, cause) closed_with = cause end })
    error(problem)
  end))
  assert(caught == problem and closed_with == problem)
end)

test("strings compare by their bytes", function()
  assert("Z" < "a" and "z" < "é" and "a\0b" < "a\0c")
end)
