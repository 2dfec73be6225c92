local bunker, griefer = world:get "bunker", world:get "griefer"

local function disarm(...)
  for _, name in ipairs { ... } do world:get(name .. "/gun").input = false end
end

test("only the griefer is ever flagged", function()
  local flagged = {}
  world:on("flag", function(flag) flagged[flag.owner.name] = true end)
  wait(120)
  assert.same({ griefer = true }, flagged)
end)

test("the burst is refunded, and the next one is blocked", function()
  disarm("ada", "ben")
  wait(5)
  assert.is_true(bunker.health < 50)
  wait(6)
  assert.same({ 50, "red", 1 }, { bunker.health, griefer.color, griefer:get("strikes").value })
end)

test("a ban ends, and a second offence is a second strike", function()
  wait(14)
  assert.equal(2, griefer:get("strikes").value)
end)

test("the monitor's total matches what the bunker lost", function()
  disarm("ben", "griefer")
  wait(5.5)
  disarm("ada")
  wait(2)
  assert.equal(600, world:get("monitor").data[world:get("ada").id])
  assert.near(44, bunker.health)
end)
