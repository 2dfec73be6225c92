local gold = world:get "gold"
local KEYS, COSTS = { gun = "1", flamer = "2", frost = "3" }, { gun = 30, flamer = 50, frost = 40 }

local function build(name, x, y)
  press(KEYS[name])
  step()
  click({ x, y }, world:get "field")
  step()
end

-- Builds the towers of `plan` in turn, each as soon as it can be paid for, and returns the game's results.
local function play(plan)
  local next_tower = 1
  while not world.results do
    local tower = plan[next_tower]
    if tower and gold.value >= COSTS[tower[1]] then
      build(table.unpack(tower))
      next_tower = next_tower + 1
    end
    wait(0.5)
  end
  return world.results
end

local SPOTS = {
  { 11.5, 5.5 }, { 15.5, 5.5 }, { 7.5, 6.5 }, { 19.5, 6.5 }, { 23.5, 6.5 }, { 13.5, 5.5 }, { 21.5, 6.5 },
  { 16.5, 4.5 }, { 10.5, 4.5 }, { 18.5, 7.5 }, { 24.5, 7.5 }, { 8.5, 7.5 }, { 12.5, 4.5 }, { 14.5, 4.5 },
}

local function plan(kinds)
  local towers = {}
  for i, spot in ipairs(SPOTS) do towers[i] = { kinds[(i - 1) % #kinds + 1], spot[1], spot[2] } end
  return towers
end

test("a mix of towers wins", function()
  local results = play(plan { "gun", "flamer", "gun", "frost" })
  assert.same({ "won", 5 }, { results.result, results.wave })
  assert.is_true(results.score > 500)
end)

test("building nothing loses", function()
  assert.same({ result = "lost", wave = 2, score = 0 }, play {})
end)

for _, kind in ipairs { "gun", "flamer" } do
  test("nothing but " .. kind .. "s loses", function() assert.equal("lost", play(plan { kind }).result) end)
end

test("a tower costs gold, and needs free ground", function()
  build("gun", 5.2, 5.9)
  assert.near({ 5.5, 5.5 }, world:objects("gun")[1].pos)
  build("gun", 5.5, 5.5)
  build("gun", 5.5, 8.5)
  build("gun", 0.5, 5.5)
  build("gun", -20, 5.5)
  assert.same({ 1, 70 }, { #world:objects("gun"), gold.value })
  build("flamer", 6.5, 5.5)
  build("flamer", 7.5, 5.5)
  assert.same({ 1, 20 }, { #world:objects("flamer"), gold.value })
end)

test("the keyboard builds too", function()
  for _, key in ipairs { "3", "left", "up", "enter" } do
    press(key)
    step()
  end
  assert.near({ 12.5, 6.5 }, world:objects("frost")[1].pos)
end)

test("cold halves a creep's speed for a while", function()
  local grunt = world:get("field"):spawn("grunt")
  grunt:damage(1, { type = "cold" })
  wait(0.5)
  assert.near(1.5, grunt.speed)
  wait(2)
  assert.near(3, grunt.speed)
end)
