-- Each test gets a fresh world, with starter.lua loaded first.

local player = world:get "player"
local shield = world:get "player/shield"
local turret = world:get "turret"
local chest = world:get "chest"

test("the turret senses the player when near", function()
  player.pos = turret.pos + vec(-1, 0)
  step()
  assert.is_true(world:get("turret/eye").active)
end)

test("the shield takes a hit first, and grows back", function()
  player:damage(shield.max + 5)
  step()
  assert.near(0, shield.value)
  assert.near(95, player.health)
  wait(3)
  assert(shield.value > 0, "the shield is still down")
end)

test("the chest opens for the player", function()
  player.pos = chest.pos
  step()
  assert.is_true(world:get("chest/lid").active)
end)
