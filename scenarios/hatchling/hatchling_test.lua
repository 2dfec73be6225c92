-- The chick hatches at 08:00, and an hour is a second.

local pet, mood, age = world:get "pet", world:get "pet/mood", world:get "pet/age"
local food, fun, pace = world:get "pet/food", world:get "pet/fun", world:get "pet/pace"

test("hunger makes it grumpy, and a meal cheers it up", function()
  wait(11)
  assert.equal("grumpy", mood.state)
  press "f"
  wait(0.5)
  assert.equal("happy", mood.state)
end)

test("it sleeps from 21:00 to 07:00, and takes no food then", function()
  wait(14)
  assert.equal("asleep", mood.state)
  local before = food.value
  press "f"
  wait(8)
  assert.near(before - 8, food.value, 1e-6)
  wait(1.5)
  assert.equal("grumpy", mood.state)
end)

test("overeating brings a fever, which combines with sleep and then passes", function()
  wait(6)
  food.value = 95
  press "f"
  wait(8)
  assert(pet:has "fever", "it has no fever")
  assert.near(1.5 * 0.25, pace.value)
  wait(5)
  assert.is_nil(pet:has "fever")
  assert.near(0.25, pace.value)
end)

test("neglect kills it within three days", function()
  assert(wait_until(function() return world.results end, 72), "it is still alive")
end)

test("with care it grows up in five days", function()
  for _ = 1, 121 do
    if food.value < 60 then press "f" end
    if fun.value < 60 then press "g" end
    wait(1)
  end
  assert.same({ "grown", "(O)", 100 }, { age.band, pet.glyph, pet.health })
end)
