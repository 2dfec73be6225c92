local core, shield = world:get "core", world:get "core/shield"

local function call_off_the_raids()
  world:get("gate/raids").input = false
end

test("sensors, params and combat are all busy within three seconds", function()
  local hits = 0
  world:on("combat", function() hits = hits + 1 end)
  wait(3)
  assert.is_true(world:get("cannon/power/eye").active)
  assert.is_true(world:get("cannon/heat").active)
  assert.is_true(hits > 0)
end)

test("raiders fear acid, shrug off fire, and cap the rest", function()
  local armor = world:spawn("raider"):get "armor"
  assert.near(1, armor:preview(0.4, { type = "acid" }))
  assert.near(0.45, armor:preview(0.9, { type = "fire" }))
  assert.near(0.8, armor:preview(5, { type = "explosive" }))
end)

test("the shield soaks up what it can, and then regenerates", function()
  call_off_the_raids()
  core:damage(500)
  step()
  assert.equal(0, shield.value)
  assert.near(8, core.health)
  wait(1.5 + 2)
  assert.near(120, shield.value, 1e-6)
end)

test("a turret jams at full heat, and is not ready again until it is nearly cold", function()
  call_off_the_raids()
  local heat, ready = world:get "cannon/heat", world:get "cannon/heat/ready"
  heat:bump(10)
  wait(0.8 + 2)
  assert.is_false(ready.active)
  wait(0.5)
  assert.is_true(ready.active)
end)

test("a wrecked turret is blind until it is repaired", function()
  call_off_the_raids()
  local cannon, eye = world:get "cannon", world:get "cannon/power/eye"
  cannon.room:object("decoy", { pos = cannon.pos + vec(-2, 0) }):tag { color = "red", label = "raider" }
  cannon:damage(400)
  wait(1)
  assert.is_false(eye.active)
  wait(3.5)
  assert.same({ true, 4 }, { eye.active, cannon.health })
end)

test("after five minutes the fight is still on, and no bigger", function()
  local most, late_deaths = 0, 0
  world:every(1, function() most = math.max(most, #world:objects()) end)
  wait(240)
  world:on("combat", function(entry)
    if entry.event == "OBJECT_DEATH" then late_deaths = late_deaths + 1 end
  end)
  wait(60)
  assert.is_true(late_deaths > 5)
  assert.is_true(most < 40)
end)
