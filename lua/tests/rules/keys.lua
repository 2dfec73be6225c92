local function player(options)
  local object = world:object(options)
  object:steer { speed = 5 }
  return object
end

test("a held key steers until it comes up", function()
  local o = player()
  press("right", 2)
  wait(3)
  assert.near({ 10, 0 }, o.pos)
  assert.near({ 0, 0 }, o.vel)
end)

test("two held keys lead diagonally at the same speed, and the one that stays goes on", function()
  local o = player()
  press("right", 1)
  press("up", 2)
  wait(3)
  assert.near({ 5 / math.sqrt(2), 5 / math.sqrt(2) + 5 }, o.pos)
end)

test("opposite keys cancel out", function()
  local o = player()
  press("left", 1)
  press("right", 2)
  wait(3)
  assert.near({ 5, 0 }, o.pos)
end)

test("a key that is already held steers what is given it later, and stops with other keys", function()
  press("up", 9)
  wait(1)
  local o = player()
  wait(1)
  o:steer { keys = "wasd" }
  wait(1)
  assert.near({ 0, 5 }, o.pos)
end)

test("a held key keeps its course through a portal that turns it", function()
  local hall, attic = world:room("hall"), world:room("attic")
  hall:portal { pos = { 5, 0 }, yaw = math.pi, to = attic:portal { pos = { 0, 0 }, yaw = math.pi / 2 } }
  local o = player { room = hall, pos = { 0, 0 } }
  press("right", 2)
  wait(1.5)
  press("right", 0.5)
  wait(1)
  assert.equal(attic, o.room)
  assert.near({ 0, 5 }, o.pos, 0.01)
end)

for seconds, ticks in pairs { [false] = 6, [1] = 30 } do
  test(("a key is on for one tick, held for %d, and then released"):format(ticks), function()
    local key, on, held, released = world:key("a"), 0, 0, {}
    key:on("release", function() released[#released + 1] = { world.tick, key.held } end)
    press("a", seconds or nil)
    for _ = 1, 60 do
      step()
      on, held = on + (key.active and 1 or 0), held + (key.held and 1 or 0)
    end
    assert.same({ 1, ticks, { { ticks + 1, false } } }, { on, held, released })
  end)
end

test("presses that follow each other closely are one hold", function()
  local releases = 0
  world:key("a"):on("release", function() releases = releases + 1 end)
  for _ = 1, 5 do
    press("a")
    wait(0.2)
  end
  wait(1)
  assert.equal(1, releases)
end)
