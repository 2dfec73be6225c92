local guard, alarm = world:object("guard"), world:switch("alarm")
local function idle() end

test("it changes at once, and its function starts in the next Time phase", function()
  local ran, heard = {}, {}
  local function note(state) ran[#ran + 1] = state.name .. world.tick end
  local brain = guard:machine("brain", { start = "a", states = { a = note, b = note, c = note } })
  brain:on("state", function(new, old) heard[#heard + 1] = (old or "") .. new end)
  local in_c = brain:is "c"
  step()
  brain:go "b"
  brain:go "c"
  assert.same({ "c", true, in_c }, { brain.state, in_c.active, brain:is "c" })
  step()
  brain:go "c"
  step()
  assert.same({ "a1", "c2", "c3" }, ran)
  assert.same({ "a", "ab", "bc", "cc" }, heard)
end)

test("all that a state holds ends with it, and its orders stand", function()
  local held, first = {}, nil
  local brain = guard:machine { start = "calm", states = { busy = idle, calm = function(state)
    first = state
    held = { state:every(1, error), state:tag(), state:subscribe(alarm, "rise", error), NOT(alarm) }
    guard:move_to { 100, 0 }
    wait_for(alarm, "rise")
    error "this state was left"
  end } }
  step()
  brain:go "busy"
  alarm.active = true
  wait(2)
  for _, thing in ipairs(held) do assert.is_false(thing.alive, thing.kind) end
  first:go "calm"
  assert.equal("busy", brain.state)
  assert(guard.x > 2)
end)

test("`when` needs no rise, and the oldest wins", function()
  alarm.active = true
  step()
  local brain = world:machine { start = "a", states = { b = idle, c = idle, a = function(state)
    state:when(false, "c")
    state:when(AND(alarm, alarm), "b")
    state:when(alarm, "c")
  end } }
  step()
  assert.equal("b", brain.state)
end)

test("states that lead to each other take turns", function()
  local changes = 0
  local ping = world:machine { start = "a", states = {
    a = function(state) state:go "b" end,
    b = function(state) state:when(true, "a") end,
  } }
  ping:on("state", function(_, old) changes = changes + (old and 1 or 0) end)
  local echo = world:machine { start = "a", states = { a = idle } }
  echo:on("state", function() echo:go "a" end)
  step(3000)
  assert.equal(3000, changes)
end)

test("a machine within a state goes with it", function()
  local inner
  local outer = guard:machine { start = "on", states = { off = idle, on = function(state)
    inner = state:machine { start = "a", states = { a = function(own) own:modify("speed", { add = 2 }) end } }
  end } }
  local speed = guard:stat "speed"
  step(2)
  assert.equal(2, speed.value)
  outer:go "off"
  assert.same({ 0, false }, { speed.value, inner.alive })
end)

test("bad input", function()
  local state
  local brain = guard:machine("brain", { start = "calm", states = { calm = function(own) state = own end } })
  step()
  for _, mistake in ipairs {
    function() brain:go "clam" end,
    function() brain:is "clam" end,
    function() state:go "clam" end,
    function() state:when(alarm, "clam") end,
    function() guard:machine { start = "clam", states = { calm = idle } } end,
  } do
    assert.has_error(mistake, "did you mean `calm`?")
  end
  for text, options in pairs {
    ["`states` is missing"] = { start = "a" },
    ["`start` is missing"] = { states = { a = idle } },
    ["use a table"] = { start = "a", states = idle },
    ["the state `a` cannot be 3"] = { start = "a", states = { a = 3 } },
    ["a number as a key"] = { start = "a", states = { idle } },
    ["add it to `states`"] = { start = "a", states = {} },
  } do
    assert.has_error(function() guard:machine(options) end, text)
  end
  assert.has_error(function() brain.state = "calm" end, "machine:go")
  assert.has_error(function() state:when(guard, "calm") end, "not a signal")
end)
