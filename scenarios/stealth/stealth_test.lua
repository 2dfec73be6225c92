local player, guard = world:get "player", world:get "guard"
local eye, alert, tag = world:get "guard/eye", world:get "guard/alert", world:get "player/tag"
local START = player.pos

test("the guard walks the route and never sees the starting nook", function()
  local legs = {}
  guard:on("arrive", function(index) legs[#legs + 1] = index end)
  wait(27)
  assert.same({ 1, 2, 3, 4, 1 }, legs)
  assert.equal("idle", alert.state)
end)

test("the guard sees neither behind nor through walls", function()
  player.pos = guard.pos + vec(-2, 0)
  step()
  assert.same({ "arc" }, eye:why(tag))
  player.pos = vec(12.2, 5.3)
  step()
  assert.same({ "wall" }, eye:why(tag))
end)

test("a glimpse halts the guard, who then calms down and walks on", function()
  player.pos = guard.pos + vec(6, 0)
  wait(0.6)
  player.pos = START
  assert.equal("suspicious", alert.band)
  local halted_at = guard.pos
  wait(1.5)
  assert.near(halted_at, guard.pos)
  wait(4)
  assert.equal("calm", alert.band)
  assert.is_true(guard.x > halted_at.x + 2)
end)

test("staying in sight gets the player caught", function()
  player.pos = guard.pos + vec(6, 0)
  wait(4)
  assert.near(START, player.pos)
end)

test("a guard left behind a wall finds the way back", function()
  local back = false
  wait(1)
  guard.pos = { 20.5, 1.5 }
  guard:on("arrive", function() back = back or guard:distance { 26.5, 8.5 } < 0.1 end)
  wait(300)
  assert.is_true(back)
end)

test("the loot can be had unseen, while the guard is on the north side", function()
  local loot = world:get "loot"
  for key, metres in ("down 3, right 4, down 2, right 16, down 2, left 1"):gmatch("(%a+) (%d+)") do
    for _ = 1, tonumber(metres) do
      press(key)
      wait(0.2)
    end
  end
  assert.same({ false, "calm" }, { loot.alive, alert.band })
end)
