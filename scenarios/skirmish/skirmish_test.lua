local knight, captain, rogue = world:get "red-knight", world:get "red-captain", world:get "blue-rogue"

local function stand_down()
  for _, fighter in ipairs(world:objects()) do fighter:get("brain"):destroy() end
end

test("poison hurts for each stack, four times", function()
  stand_down()
  for _ = 1, 4 do knight:apply("poison", { source = rogue }) end
  wait(6)
  assert.equal(220 - 5 * 3 * 4, knight.health)
end)

test("a slow halves the pace, for three seconds", function()
  stand_down()
  local x = knight.x
  knight:apply "slow"
  knight:move_to { 29, knight.y }
  wait(2)
  assert.near(3.5, knight.x - x, 1e-6)
  wait(1)
  assert.equal(3.5, knight:get("speed").value)
end)

test("a stunned fighter stands still, and each further stun is shorter", function()
  world:get("blue-knight"):destroy()
  for _, seconds in ipairs { 2, 1, 0.5 } do
    local pos = knight.pos
    assert.near(seconds, knight:apply("stun").remaining)
    wait(seconds - 0.1)
    assert.same({ "stunned", pos }, { knight:get("brain").state, knight.pos })
    knight:dispel "stun"
  end
  assert.is_nil(knight:apply "stun")
end)

test("a shield takes thirty damage, and breaks", function()
  stand_down()
  knight:apply "shield"
  knight:damage(20)
  knight:damage(20)
  step()
  assert.equal(210, knight.health)
  assert.is_nil(knight:has "shield")
end)

test("the aura lasts while the captain is near and alive", function()
  stand_down()
  local attack = knight:get "attack"
  for _, case in ipairs { { 4, 14 * 1.2 }, { 6, 14 }, { 1, 14 * 1.2 } } do
    knight.pos = captain.pos + vec(case[1], 0)
    step()
    assert.near(case[2], attack.value)
  end
  captain:destroy()
  step()
  assert.equal(14, attack.value)
end)

test("a crit does double damage", function()
  local mage, hit = world:get "blue-mage", nil
  mage:modify("crit", { set = 1 })
  mage:modify("attack", { set = 10 })
  mage.pos = knight.pos + vec(0.1, 0)
  knight:on("final_damage", function(landed) hit = hit or landed end)
  wait(0.2)
  assert.same({ "frost crit", 20, mage }, { hit.label, hit.amount, knight:has("slow").source })
end)

test("two knights who meet stun each other", function()
  local rival = world:get "blue-knight"
  knight.pos, rival.pos = { 14.5, 7 }, { 15.5, 7 }
  wait(0.2)
  assert.same({ rival, knight }, { knight:has("stun").source, rival:has("stun").source })
end)

test("the two last deaths in one tick are a draw", function()
  for _, fighter in ipairs(world:objects()) do fighter:damage(1000) end
  step()
  assert.equal("draw", world.results.winner)
end)

test("left alone, they use every ability and one side falls", function()
  local used = {}
  for _, fighter in ipairs(world:objects()) do
    fighter:on("final_damage", function(hit) used[hit.label:match "%a+"] = true end)
  end
  while not world.results do step() end
  for _, ability in ipairs { "bash", "stab", "poison", "frost", "cleave", "mend" } do
    assert.is_true(used[ability], ability)
  end
  assert(world.time < 55 and world.results.survivors <= 5)
end)
