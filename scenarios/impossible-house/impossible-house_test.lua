local player = world:get "player"

-- Walks legs such as "up 6, right 3", in metres, and returns the name of the room where they end.
local function walk(legs)
  for key, metres in legs:gmatch("(%a+) (%d+)") do
    for _ = 1, tonumber(metres) do
      press(key)
      wait(0.2)
    end
  end
  return player.room.name
end

test("the front door goes once you are in", function()
  assert.equal("hall", walk "up 7")
  assert.equal("hall", walk "down 5")
  assert.is_nil(world:get "garden/door")
end)

test("walking a square ends in a fifth room, not in the first", function()
  assert.equal("hall", walk "up 10")
  assert.equal("library", walk "right 11")
  assert.equal("gallery", walk "up 9")
  assert.equal("kitchen", walk "left 11")
  assert.equal("study", walk "down 9")
  assert.equal("hall", walk "right 11")
  assert.near({ 5.5, 4.5 }, player.pos, 1e-3)
end)

test("from the hall, candles show through doors within doors", function()
  walk "up 7, left 3, up 3"
  local rooms = {}
  for i, seen in ipairs(player:get("candlelight"):detected()) do rooms[i] = seen.object.room.name end
  assert.same({ "hall", "study", "library", "ballroom" }, rooms)
end)

test("a tour gathers every candle, and ends down the hole and back in the garden", function()
  assert.equal("ballroom", walk "up 10, right 26")
  assert.equal("study", walk "left 15, up 9, left 11, down 9")
  walk "down 3"
  wait(2)
  assert.same({ "cellar", 0 }, { player.room.name, player.z })
  assert.equal("garden", walk "right 10")
  assert.equal(7, world:get("candles").value)
end)
