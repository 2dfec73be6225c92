local hero = world:object("hero")
local attack = hero:stat("attack", { base = 10, min = 1, max = 100 })

test("sums come before products, the newest set before both, and the bounds last", function()
  local modifiers = { hero:modify("attack", { mul = 3 }), hero:modify("attack", { add = 2 }) }
  assert.equal(36, attack.value)
  for set, value in ipairs { 1, 2 } do
    table.insert(modifiers, hero:modify("attack", { set = set }))
    assert.equal(value, attack.value)
  end
  modifiers[4].set = -5
  assert.equal(1, attack.value)
  assert.same(modifiers, attack:why())
  assert.same({ attack, hero }, { modifiers[1].stat, modifiers[1].holder })
end)

test("stacks count at once", function()
  world:effect("rage", { max_stacks = 3 }, function(rage) rage:chip():modify("attack", { add = 1, mul = 2 }) end)
  local rage = hero:apply "rage"
  hero:apply "rage"
  assert.equal(48, attack.value)
  rage.stacks = 1
  assert.equal(22, attack.value)
end)

test("a modifier counts while its input and its chips are on", function()
  local lever, chip = world:switch(), hero:chip()
  chip:chip():modify("attack", { add = 5, input = lever })
  assert.same({ 10, {} }, { attack.value, attack:why() })
  lever.active = true
  assert.equal(15, attack.value)
  chip.enable = false
  assert.equal(10, attack.value)
  chip.enable = true
  assert.equal(15, attack.value)
  lever:destroy()
  assert.equal(10, attack.value)
end)

test("a modifier finds the nearest stat, whenever that is made", function()
  local sword = hero:object("sword")
  local gem = sword:object("gem"):modify("attack", { add = 5 })
  local own = sword:stat("attack")
  assert.same({ 10, 5 }, { attack.value, own.value })
  own:destroy()
  assert.equal(15, attack.value)
  sword:detach()
  assert.same({ 10, nil }, { attack.value, gem.stat })
end)

test("it is a signal", function()
  local armor, heard = hero:stat("armor"), {}
  local gate, strong = NOT(armor), attack:within(20, 100)
  for _, event in ipairs { "rise", "fall" } do armor:on(event, function() heard[#heard + 1] = event end) end
  local plate = hero:modify("armor", { add = -1 })
  hero:modify("attack", { mul = 2, input = armor })
  assert.equal(20, attack.value)
  step()
  assert.same({ false, true }, { gate.active, strong.active })
  plate:destroy()
  step()
  assert.same({ "rise", "fall" }, heard)
end)

test("a stat that turns itself off takes turns, a tick at a time", function()
  local flag, seen = hero:stat("flag", { base = 1 }), {}
  step()
  hero:modify("flag", { set = 0, input = flag })
  for tick = 1, 4 do
    step()
    seen[tick] = flag.value
  end
  assert.same({ 0, 1, 0, 1 }, seen)
end)

test("`speed` is the pace of orders and of steering, while it lasts", function()
  local speed = hero:stat("speed", { base = 3 })
  hero:steer { speed = 50 }
  press("up", 1)
  wait(2)
  assert.near(3, hero.y, 1e-6)
  hero:move_to({ 100, hero.y }, { speed = 1 })
  wait(1)
  speed.base = -1
  wait(1)
  assert.near(3, hero.x, 1e-6)
  speed:destroy()
  wait(1)
  assert.near(4, hero.x, 1e-6)
end)

test("huge products stay numbers", function()
  local luck = hero:stat("luck", { base = 1 })
  for _, mul in ipairs { 1e300, 1e300, 0 } do hero:modify("luck", { mul = mul }) end
  assert.equal(0, luck.value)
end)

test("bad input", function()
  for text, mistake in pairs {
    ["has a stat `attack` already"] = function() hero:stat "attack" end,
    ["at least `min`"] = function() hero:stat("x", { min = 2, max = 1 }) end,
    ["`base` cannot be NaN"] = function() hero:stat("x", { base = 0 / 0 }) end,
    ["`mul` cannot be inf"] = function() hero:modify("attack", { mul = math.huge }) end,
    ["`mul`?"] = function() hero:modify("attack", { mult = 2 }) end,
    ["use a string"] = function() hero:modify { add = 1 } end,
    ["write its `base`"] = function() attack.value = 3 end,
  } do
    assert.has_error(mistake, text)
  end
end)

test("`speed` is the pace along a route, and a long halt is no hindrance", function()
  local walker = world:object("walker", { solid = true, pos = { 0, 50 } })
  local speed = walker:stat("speed", { base = 2 })
  walker:on("blocked", error)
  walker:go_to({ 10, 50 }, { speed = 9 })
  wait(1)
  speed.base = 0
  wait(20)
  assert.near({ 2, 50 }, walker.pos, 1e-6)
  speed.base = 4
  wait(1)
  assert.near({ 6, 50 }, walker.pos, 1e-6)
end)
