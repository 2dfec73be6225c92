local hall, gallery, cellar = world:get "hall", world:get "gallery", world:get "cellar"
local player, butler, footman = world:get "player", world:get "butler", world:get "footman"
local crate, loot, plate = world:get "crate", world:get "loot", world:get "cellar/plate"

local function state_of(guard) return guard:get("brain").state end
local function smash(room, pos) return room:spawn("noise", { pos = pos }) end

test("the guards walk their beats and never see into the pantry's corner", function()
  wait(40)
  assert.same({ "beat", hall, "beat", gallery }, { state_of(butler), butler.room, state_of(footman), footman.room })
  assert.near(hall:find("P")[1], player.pos)
end)

test("a thrown bottle draws the butler through the pantry door", function()
  player.yaw = -math.pi / 2
  press("b")
  step(2)
  player.room, player.pos = cellar, { 12, 1.5 }
  assert.is_true((wait_until(function() return state_of(butler) == "look" end, 10)))
  assert.near({ 2.5, 1.4 }, butler.pos, 0.5)
end)

test("both go to look in the cellar, each by their own stairs, and return", function()
  local taken = {}
  for _, guard in ipairs { butler, footman } do
    guard:once("cross", function(crossing) taken[guard.name] = crossing.portal.name end)
  end
  smash(cellar, { 4, 1.5 })
  assert.is_true((wait_until(function() return butler.room == cellar and footman.room == cellar end, 10)))
  assert.same({ butler = "service_stairs", footman = "stairs" }, taken)
  wait(30)
  assert.same({ "beat", hall, "beat", gallery }, { state_of(butler), butler.room, state_of(footman), footman.room })
end)

test("nothing is heard from the shut vault", function()
  local noise = smash(cellar, { 12, 2 })
  step(2)
  assert.same({ "route" }, butler:get("ear"):why(noise:get "tag"))
  assert.same({ world:get "cellar/vault_door" }, select(2, world:route { from = butler, to = noise }))
end)

test("a guard who sees the player gives chase", function()
  player.pos = butler.pos + vec(4, 0)
  wait(2)
  assert.near(hall:find("P")[1], player.pos)
end)

test("a guard who loses sight of the player looks where they went, and goes back to the beat", function()
  local states = {}
  player.pos = butler.pos + vec(5, 0)
  butler:get("brain"):on("state", function(state) states[#states + 1] = state end)
  wait(0.2)
  player.pos = { 18, 2 }
  step()
  player.room, player.pos = cellar, { 12, 1.5 }
  wait(12)
  assert.same({ "beat", "chase", "go", "look", "beat" }, states)
end)

test("the crate, pushed onto the plate, holds the vault open", function()
  player.room, player.pos = cellar, crate.pos - vec(1, 0)
  while not plate:contains(crate.pos - vec(0.4, 0)) do
    press("right")
    step()
  end
  wait(0.3)
  assert.equal(crate, plate:objects()[1])
  player:go_to(loot, { speed = 5 })
  wait(4)
  assert.is_false(loot.alive)
end)
