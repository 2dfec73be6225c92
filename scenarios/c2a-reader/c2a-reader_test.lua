local player = world:get "player"

test("the reader learns of the armor in range, and passes over the dummy", function()
  wait(1)
  assert.equal("simple", player.data.barrel.type)
  assert.same({ type = "basic", rules = "1|*2,F5|3,9,10|*0|L|C300|?|C100" }, player.data.tank)
  assert.equal("dummy", player:get("finder"):detected()[1].name)
  assert.is_nil(player.data.dummy)
  assert.is_nil(player.data.wall)
end)

test("walking on finds the other editions", function()
  player.pos = { 24, 5 }
  wait(1)
  assert.equal("basic,persistent", player.data.wall.type)
  assert.equal("cuboid", player.data.mech.type)
end)

test("a hit goes through the rules and shows in the descriptor", function()
  player.pos = { 12, 7 }
  wait(1)
  press("f")
  step()
  assert.equal(45, require("ruleyard.c2a").parse(world:get("tank").description).points)
end)
