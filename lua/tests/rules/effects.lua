local hero, spider = world:object("hero", { agent = true }), world:object("spider")
local built = 0

world:effect("poison", { duration = 4, max_stacks = 3, group = "ailment" }, function(poison)
  built = built + 1
  poison:every(1, function() poison.object:damage(poison.stacks, { source = poison.source }) end)
end)
world:effect("curse", { group = "ailment" })
world:effect("ward", { duration = 1, immune = { "ailment" } })
for _, name in ipairs { "stun", "sleep" } do
  world:effect(name, { duration = 4, group = "control", diminish = { steps = { 1, 0.5, 0 }, reset = 5 } })
end

local declared = { pcall(hero.apply, hero, "curse") }

test("it pulses on its last tick, at any rate", function()
  for _, rate in ipairs { 30, 7, 144 } do
    world:configure { rate = rate }
    hero.health = 100
    local poison = hero:apply "poison"
    step(4 * rate - 1)
    assert.is_true(poison.alive)
    step()
    assert.same({ false, 0, 96 }, { poison.alive, poison.remaining, hero.health })
  end
end)

test("its function runs once, and a further stack keeps the beat and takes the latest source", function()
  local poison = hero:apply "poison"
  wait(0.5)
  for _ = 1, 4 do assert.equal(poison, hero:apply("poison", { source = spider })) end
  assert.same({ 1, 3, spider, 4 }, { built, poison.stacks, poison.source, poison.remaining })
  wait(0.5)
  assert.equal(97, hero.health)
end)

test("each way of refreshing, with a longer and a shorter duration", function()
  local left = { reset = { 30, 6 }, extend = { 36, 8 }, keep = { 6, 6 }, pandemic = { 36, 2.6 } }
  for refresh, expected in pairs(left) do
    world:effect(refresh, { duration = 6, refresh = refresh })
    for index, duration in ipairs { 30, 2 } do
      hero:apply(refresh)
      assert.near(expected[index], hero:apply(refresh, { duration = duration }).remaining)
      hero:dispel(refresh)
    end
  end
end)

test("a shortened effect ends early, and a lengthened one late", function()
  local poison = hero:apply "poison"
  poison.remaining = 1
  wait(0.5)
  poison.remaining = 1
  wait(0.9)
  assert.is_true(poison.alive)
  wait(0.1)
  assert.is_false(poison.alive)
end)

test("with no duration it lasts, and groups find the oldest", function()
  local curse, poison = hero:apply "curse", hero:apply "poison"
  assert.same({ curse, poison, { curse, poison } }, { hero:has "ailment", hero:has "poison", hero:effects() })
  wait(100)
  assert.same({ curse }, hero:effects())
  assert.is_nil(curse.remaining)
  assert.same({ 1, 0 }, { hero:dispel "ailment", hero:dispel "ailment" })
end)

test("immunity resists further stacks, and leaves what is there", function()
  local heard = {}
  hero:on("apply", function(effect) heard[#heard + 1] = "+" .. effect.name end)
  hero:on("resist", function(name) heard[#heard + 1] = "-" .. name end)
  local poison = hero:apply "poison"
  hero:apply "ward"
  assert.is_nil(hero:apply "poison")
  wait(1)
  assert.equal(2, hero:apply("poison").stacks)
  step()
  assert.is_true(poison.alive)
  assert.same({ "+poison", "+ward", "-poison", "+poison" }, heard)
end)

test("a group diminishes together, on each object apart, until a rest after the last has ended", function()
  assert.equal(4, hero:apply("stun").remaining)
  assert.equal(2, hero:apply("sleep").remaining)
  assert.equal(4, spider:apply("sleep").remaining)
  wait(8.9)
  assert.is_nil(hero:apply "sleep")
  wait(0.1)
  assert.equal(4, hero:apply("sleep").remaining)
end)

test("the last step of diminishing repeats", function()
  world:effect("daze", { duration = 8, diminish = { steps = { 1, 0.25 } } })
  for _, seconds in ipairs { 8, 2, 2, 2 } do
    assert.equal(seconds, hero:apply("daze").remaining)
    hero:dispel "daze"
  end
end)

test("each source may have its own stacks", function()
  world:effect("mark", { per_source = true, max_stacks = 9 })
  local stacks = {}
  for index, source in ipairs { spider, hero, spider } do
    stacks[index] = hero:apply("mark", { source = source }).stacks
  end
  assert.same({ 1, 1, 2, 1 }, { stacks[1], stacks[2], stacks[3], hero:apply("mark").stacks })
end)

test("it hides no tag from its own sensor, and its handlers end with it", function()
  local hits, eye, ended = 0, nil, false
  world:effect("glow", { duration = 1 }, function(glow)
    glow:tag { color = "yellow" }
    eye = glow:sensor { color = "yellow" }
    glow:subscribe(glow.object, "final_damage", function() hits = hits + 1 end)
    glow:on("destroy", function() ended = true end)
  end)
  hero:apply "glow"
  hero:damage(1)
  step()
  assert.is_true(eye.active)
  wait(1)
  hero:damage(1)
  step()
  assert.same({ 1, true, false }, { hits, ended, eye.alive })
end)

test("it hears the death of an object that takes it along", function()
  local burst
  world:effect("bomb", function(bomb) bomb:subscribe(bomb.object, "death", function(hit) burst = hit.amount end) end)
  local crate = world:object("crate", { health = 5 })
  crate:apply "bomb"
  crate:damage(7)
  step()
  assert.equal(7, burst)
end)

test("a subscription ends with its subject too", function()
  local subscription = hero:subscribe(spider, "collide", print)
  spider:destroy()
  step(2)
  assert.is_false(subscription.alive)
  assert.has_error(function() hero:subscribe(spider, "collide", print) end, "destroyed")
  assert.has_error(function() hero:subscribe(hero, "daeth", print) end, "`death`")
end)

test("a definition in play takes the place of the last, and its rules reach what is on", function()
  local poison = hero:apply "poison"
  hero:apply "poison"
  world:effect("poison", { duration = 9, group = "venom" })
  assert.same({ 1, 4, poison }, { poison.stacks, poison.remaining, hero:has "venom" })
  assert.equal(9, spider:apply("poison").remaining)
end)

test("applying to what is destroyed does nothing", function()
  spider:destroy()
  assert.is_nil(spider:apply "poison")
  step(2)
  assert.is_nil(spider:apply "poison" or spider:has "poison")
  assert.same({ 0, {}, 0 }, { spider:dispel "poison", spider:effects(), built })
end)

test("a function that fails leaves no effect", function()
  world:effect("bad", function(bad) bad.object:damage(1) end)
  assert.has_error(function() hero:apply "bad" end, "an effect's function")
  assert.is_nil(hero:has "bad")
  assert.is_true(hero:apply("curse").alive)
end)

test("bad input", function()
  assert(not declared[1] and declared[2]:find "while declaring")
  for text, mistake in pairs {
    ["`poison`?"] = function() hero:apply "posion" end,
    ["no effect `ailment`"] = function() hero:apply "ailment" end,
    ["`ailment`?"] = function() hero:has "ailmnet" end,
    ["`control`?"] = function() hero:dispel "contrl" end,
    ["`pandemic`?"] = function() world:effect("x", { refresh = "pandemik" }) end,
    ["`duration` cannot be -1"] = function() world:effect("x", { duration = -1 }) end,
    ["`duration` cannot be NaN"] = function() world:effect("x", { duration = 0 / 0 }) end,
    ["`duration` cannot be -2"] = function() hero:apply("poison", { duration = -2 }) end,
    ["for `duration`, use a number"] = function() hero:apply("poison", { duration = 0 / 0 }) end,
    ["`source`?"] = function() hero:apply("poison", { sorce = spider }) end,
    ["use an object"] = function() hero:apply("poison", { source = world }) end,
    ["`max_stacks` cannot be 0"] = function() world:effect("x", { max_stacks = 0 }) end,
    ["`diminish.steps` is empty"] = function() world:effect("x", { diminish = { steps = {} } }) end,
    ["`diminish.steps` cannot be -1"] = function() world:effect("x", { diminish = { steps = { -1 } } }) end,
    ["use a list"] = function() world:effect("x", { immune = "stun" }) end,
    ["`name` is empty"] = function() world:effect "" end,
    ["`stacks` cannot be 0"] = function() hero:apply("curse").stacks = 0 end,
  } do
    assert.has_error(mistake, text)
  end
end)
