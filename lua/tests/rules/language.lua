local top_level = {}
for name, action in pairs {
  wait = function() wait(1) end,
  damage = function() world:object():damage(1) end,
  say = function() world:object():say(1, "a") end,
  scan = function() world:object():scan {} end,
  bump = function() world:param():bump() end,
  move = function() world:object():move { 1, 0 } end,
  destroy = function() world:object():destroy() end,
} do
  top_level[name] = select(2, pcall(action))
end

test("acting while declaring points to start and spawn", function()
  for name, problem in pairs(top_level) do
    assert(problem:find("^language.lua:%d+: `" .. name .. "`.*start.*spawn"), problem)
  end
  world:prefab("eager", function(self) self:destroy() end)
  assert.has_error(function() world:spawn("eager") end, "spawn")
end)

test("each mistake names its fix", function()
  local o = world:object("o")
  for fix, mistake in pairs {
    ["o:sensor"] = function() o.sensor { range = 1 } end,
    ["radius"] = function() return o.raduis end,
    [".data.mood"] = function() o.mood = 1 end,
    ["use a number"] = function() o.yaw = "north" end,
    ["at most `range`"] = function() o:sensor { min_range = 6 } end,
    ["piercing"] = function() o:damage(1, { type = "peircing" }) end,
    ["finite"] = function() o:damage(math.huge) end,
    ["half_life"] = function() o:param { decay = { halflife = 1 } } end,
    ["whole option"] = function() o:param({ decay = { rate = 1 } }).decay.rate = 2 end,
    ["not a signal"] = function() o:counter { input = o } end,
    ["no prefab `ghost`"] = function() o:emitter { prefab = "ghost" } end,
    ["only narrows"] = function() o:scan { type = DAMAGEABLE } end,
    ["do not call it"] = function() o:after(1, nil) end,
    ["left"] = function() world:key("lfet") end,
    ["no portal `a/b`"] = function() world:room():portal { to = "a/b" } end,
    ["cannot be written"] = function() o:sensor().count = 1 end,
  } do
    assert.has_error(mistake, fix)
  end
  assert.equal("red", o:tag({ colour = "RED" }).colour)
end)

test("next goes in the order of pairs, and both skip what is removed", function()
  local older, between, newer = {}, world:object(), function() end
  local t = { [newer] = 1, [between] = 1, [older] = 1, [world] = 1,
    b = 1, a = 1, [true] = 1, [false] = 1, [1.5] = 1, [-1] = 1 }
  local keys = {}
  for key in next, t do
    keys[#keys + 1] = key
    t[key], t.b = nil, nil
  end
  assert.same({ -1, 1.5, false, true, "a", world, older, between, newer }, keys)
  t, keys = { a = 1, b = 2, c = 3 }, {}
  for key, value in pairs(t) do
    keys[#keys + 1] = key .. value
    t.b, t.c, t.d = nil, 4, 5
  end
  assert.same({ "a1", "c4" }, keys)
end)

test("sorting is stable", function()
  local list = {}
  for i = 1, 300 do list[i] = { rank = i * 7 % 5, place = i } end
  table.sort(list, function(a, b) return a.rank < b.rank end)
  for i = 2, #list do
    local a, b = list[i - 1], list[i]
    assert(a.rank < b.rank or a.rank == b.rank and a.place < b.place)
  end
end)

test("nothing shows an address or a size", function()
  local t = {}
  assert.equal("table: 0x00000001", tostring(t))
  assert.equal("0x00000001 function: 0x00000002 5%", ("%p %s %d%%"):format(t, print, 5))
  assert.equal(0, collectgarbage("count"))
end)

test("the sandbox has no way out", function()
  assert.same({}, { io.lines, debug.getlocal, dofile, loadfile, package.loadlib, os.execute, string.dump, ("").dump })
  assert.is_nil((load("\27Lua")))
  assert.equal(world, load("return world")())
  assert.has_error(function() setmetatable({}, { __gc = print }) end, "__gc")
  assert.has_error(function() table.move({}, 1, math.maxinteger, 1) end, "limit")
  assert.equal("", (""):rep(math.maxinteger))
end)

test("a wait passes through pcall and through a script's own coroutine", function()
  local seen = {}
  world:task(function()
    local numbers = coroutine.wrap(function()
      wait(1)
      coroutine.yield(world.tick)
    end)
    seen[1] = numbers()
    pcall(wait, 1)
    seen[2] = world.tick
  end)
  wait(3)
  assert.same({ 31, 61 }, seen)
end)

test("a handler that has caught a failed wait ends like any other", function()
  local task = world:task(function() pcall(string.gsub, "a", "a", function() coroutine.wrap(wait)(0.5) end) end)
  step(2)
  assert.is_false(task.alive)
  wait(1)
end)

local main_thread = coroutine.running()

test("the main thread cannot be closed", function()
  assert.has_error(function() coroutine.close(main_thread) end, "cannot close a normal coroutine")
end)

test("wait_for passes the event's arguments, and wait_until its answer", function()
  local p, seen = world:param(), {}
  world:task(function() seen[1] = { wait_for(p, "change") } end)
  world:task(function() seen[2] = { wait_until(function() return p.value > 1 and "big" end) } end)
  world:task(function() seen[3] = { wait_until(function() return false end, 0.5), world.tick } end)
  world:after(0.2, function() p:bump(2) end)
  assert.same({ true, 2 }, { wait_for(p, "change", 1) })
  wait(1)
  assert.same({ { true, 2 }, { true, "big" }, { false, 16 } }, seen)
end)

test("a task stops with its holder, and a handler that has begun finishes", function()
  local o, seen = world:object(), {}
  o:task(function() wait(1); seen.task = true end)
  o:after(0.1, function() wait(1); seen.handler = true end)
  wait(0.5)
  o:destroy()
  wait(2)
  assert.same({ handler = true }, seen)
end)

test("a damage handler cannot wait", function()
  local o, problem = world:object(), nil
  o:on("damage", function() problem = select(2, pcall(wait, 1)) end)
  o:damage(1)
  step()
  assert(problem:find("`damage` handler", 1, true), problem)
end)

test("a period under a tick fires more than once in it, and a fired schedule can restart", function()
  local fast, once = 0, {}
  world:every(0.01, function() fast = fast + 1 end)
  local timer = world:after(0.2, function() once[#once + 1] = world.tick end)
  assert.near(0.2, timer.remaining)
  wait(0.5)
  timer:restart()
  wait(0.5)
  assert.same({ 100, { 6, 21 } }, { fast, once })
end)

test("what a handler raises waits for the next tick", function()
  local lever, rises = world:switch(), 0
  lever:on("change", function()
    rises = rises + 1
    lever:toggle()
  end)
  lever:toggle()
  step(5)
  assert.equal(5, rises)
end)

test("json goes there and back", function()
  assert.equal('{"a":[1,2.5,"x"],"b":true}', json.encode { b = true, a = { 1, 2.5, "x" } })
  assert.same({ a = { 1, { b = false } } }, json.decode '{"a": [1, {"b": false}]}')
  local ring = {}
  ring[1] = ring
  assert.has_error(function() json.encode(ring) end, "holds itself")
end)

test("a long string that is held many times is refused, not copied each time", function()
  local text, many = ("x"):rep(1 << 20), {}
  for i = 1, 1e4 do many[i] = text end
  assert.has_error(function() world:object { pos = many } end, "`pos` cannot be")
  assert.has_error(function() AND(table.unpack(many)) end, "`inputs` cannot be")
  assert.has_error(function() json.encode(many) end, "256 MiB of text")
end)

test("a huge mistake is told within the time limit", function()
  local wrong = {}
  for i = 1, 1e6 do wrong[i] = i end
  assert.has_error(function() world:object(wrong) end, "no option `1`")
  assert.has_error(function() error(("ruleyard:1: "):rep(2e5) .. "deep", 0) end, "deep")
end)

test("a handler in a test may press a key, but cannot step", function()
  local pressed, problem
  world:key("a", function() pressed = world.tick end)
  world:after(0.1, function()
    press("a")
    problem = select(2, pcall(step))
  end)
  wait(1)
  assert.equal(4, pressed)
  assert(problem:find("use `wait`", 1, true), problem)
end)

test("what dies can still scan, and its entry in the log has places", function()
  local bomb, found, entry = world:object { health = 1, pos = { 1, 2 } }, nil, nil
  world:object("bystander")
  bomb:on("death", function() found = bomb:scan { range = 5, named = "bystander" } end)
  world:on("combat", function(latest) entry = latest end)
  bomb:damage(1)
  step()
  assert.same({ "bystander", "OBJECT_DEATH", 2 }, { found[1].name, entry.event, entry.target_pos.y })
  assert.same({ true }, { wait_until(function() return true end) })
end)

test("equal vectors are different keys, and go from the oldest", function()
  local trail, order = {}, {}
  for i = 1, 9 do trail[vec(1, 2)] = i end
  for _, i in pairs(trail) do order[#order + 1] = i end
  assert.same({ 1, 2, 3, 4, 5, 6, 7, 8, 9 }, order)
end)
