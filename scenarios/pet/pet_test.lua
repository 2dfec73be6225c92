local apple, size, mood = world:get "apple", world:get "apple/size", world:get "apple/mood"

local function tap(key, times)
  for _ = 1, times do
    press(key)
    step()
  end
end

test("feeding makes the apple bigger", function()
  tap("left", 4)
  assert.equal(4, size.value)
  assert.near(1.5, apple.radius)
end)

test("decay starts two seconds after the last press, and ends at nothing", function()
  tap("left", 2)
  wait(1.5)
  tap("left", 1)
  wait(2)
  assert.equal(3, size.value)
  wait(0.25)
  assert.equal(2.5, size.value)
  wait(5)
  assert.same({ 0, "resting" }, { size.value, size.state })
  assert.near(0.5, apple.radius)
end)

test("sun takes it through three colours, and neglect takes it back", function()
  step()
  assert.equal("green", apple.color)
  tap("right", 4)
  assert.equal("yellow", apple.color)
  tap("right", 3)
  assert.equal("red", apple.color)
  wait(3)
  assert.equal("yellow", apple.color)
  wait(3)
  assert.equal("green", apple.color)
end)

test("bliss takes both food and love", function()
  tap("left", 10)
  assert.equal("content", mood.band)
  tap("up", 4)
  assert.equal("blissful", mood.band)
  wait(30)
  assert.equal("sulky", mood.band)
end)
