local player, door, lock = world:get "player", world:get "door", world:get "door/lock"

-- One press moves the player for 0.2 s, which is a metre.
local function walk(key, metres)
  for _ = 1, metres do
    press(key)
    wait(0.2)
  end
end

test("the door stops a player with no key", function()
  walk("right", 16)
  assert.near(door.pos, player.pos, 0.01)
  assert.is_false(lock.active)
end)

test("the iron key is the right colour but has the wrong label", function()
  walk("down", 2)
  walk("right", 4)
  walk("up", 2)
  walk("right", 12)
  local iron = world:get "iron-key"
  assert.equal(player, iron.parent)
  assert.same({ "label" }, lock:why(iron:get "tag"))
  assert.is_true(player.x < door.x)
end)

test("the gold key opens the door, which shuts behind the player", function()
  local treasure = world:get "treasure"
  walk("up", 2)
  walk("right", 4)
  walk("down", 2)
  walk("right", 4)
  assert.is_true(lock.active)
  walk("right", 8)
  assert.is_false(lock.active)
  assert.is_false(treasure.alive)
end)
