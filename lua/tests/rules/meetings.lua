local function runners(on_collide)
  for _, y in ipairs { 0.6, -0.6 } do
    world:object("runner", { agent = true, pos = { 0, y }, vel = { 2, 0 } }):on("collide", on_collide)
  end
end

for _, age in ipairs { "older", "younger" } do
  test("a coin that is " .. age .. " than two runners is taken once", function()
    local taken = 0
    if age == "older" then world:object("coin", { pos = { 3, 0 } }) end
    runners(function(coin)
      taken = taken + 1
      coin:destroy()
    end)
    if age == "younger" then world:object("coin", { pos = { 3, 0 } }) end
    wait(3)
    assert.equal(1, taken)
  end)
end

test("a coin that destroys itself meets one runner, who hears of it", function()
  local coin, heard = world:object("coin", { pos = { 3, 0 } }), {}
  coin:on("collide", function() coin:destroy() end)
  runners(function(other) heard[#heard + 1] = other end)
  wait(3)
  assert.same({ coin }, heard)
end)

test("an object that its partner has just destroyed still hears of the meeting", function()
  local heard = {}
  for _, x in ipairs { 2, -2 } do
    world:object({ physical = true, pos = { x, 0 }, vel = { -x, 0 } }):on("collide", function(other)
      heard[#heard + 1] = x
      other:destroy()
    end)
  end
  wait(2)
  assert.same({ 2, -2 }, heard)
end)

test("a target hears of a spent projectile", function()
  local shot = world:object("shot", { vel = { 90, 0 }, impact = { amount = 10 } })
  local heard = {}
  world:object("target", { health = 100, pos = { 5, 0 } }):on("collide", function(other) heard[#heard + 1] = other end)
  wait(1)
  assert.same({ shot }, heard)
end)

test("objects at one place in two rooms do not meet", function()
  local met = false
  for _ = 1, 2 do
    world:room():object({ physical = true, vel = { 1, 0 } }):on("collide", function() met = true end)
  end
  step(2)
  assert.is_false(met)
end)
