local red, blue = world:get "red", world:get "blue"

local function cease_fire()
  for _, tank in ipairs { red, blue } do
    tank:get("turret/gun"):cancel()
    tank:stop()
  end
end

test("a hit counts half on the front, whole on the side and double on the back", function()
  cease_fire()
  for _, case in ipairs { { 0, 0.5 }, { math.pi / 2, 1 }, { math.pi, 2 } } do
    local before = blue.health
    blue:damage(100, { from = blue.pos + blue.forward:rotate(case[1]) * 10 })
    step()
    assert.near(case[2], before - blue.health)
  end
end)

test("a fire shell burns for two seconds, and the flames do not feed themselves", function()
  cease_fire()
  wait(0.25)
  blue:damage(100, { type = "fire", zone = 2 })
  wait(10)
  assert.near(20 - 1 - 4 * 0.2, blue.health)
end)

test("a badly hurt tank repairs itself, once", function()
  cease_fire()
  step()
  blue:damage(1500)
  wait(3)
  assert.near(10, blue.health)
  blue:damage(500)
  wait(3)
  assert.near(5, blue.health)
end)

test("the survivor wins", function()
  blue:damage(2000)
  step()
  assert.equal("red", world.results.winner)
end)

test("two deaths in one tick are a draw", function()
  red:damage(2000)
  blue:damage(2000)
  step()
  assert.equal("draw", world.results.winner)
end)

test("left alone, they fight to a result within a minute", function()
  for _ = 1, 60 * 30 do
    if world.results then break end
    step()
  end
  assert.equal(0, math.min(world.results.red_left, world.results.blue_left))
end)
