-- Carry the right key to a door: a tag, a sensor and one wire.
--
-- Try: bring the iron key to the door and select door/lock in the Sensors pane, which says why it does not count.

local cfg = tuning { reach = 2.5, speed = 5 }

world:configure { title = "Key and door" }

local hall = world:room("hall", { map = [[
  #######################
  #......G.....#........#
  #............#........#
  #..P.........D.....T..#
  #............#........#
  #......I.....#........#
  #######################
]] })

local function at(letter) return hall:find(letter)[1] end

local player = hall:object("player", { agent = true, pos = at "P", glyph = "@" })
player:steer { speed = cfg.speed }

-- Both keys are yellow tags. Only their labels differ.
world:prefab("key", { glyph = "k", radius = 0.3 }, function(key)
  key:tag { color = "yellow", label = key.data.metal }
  key:once("collide", function()
    key:attach(player, { offset = { 0, 0 } })
    log("picked up the", key.name)
  end)
end)
hall:spawn("key", { name = "gold-key", pos = at "G", color = "yellow", data = { metal = "gold" } })
hall:spawn("key", { name = "iron-key", pos = at "I", color = "grey", data = { metal = "iron" } })

local door = hall:object("door", { pos = at "D", glyph = "+", color = "brown" })
local lock = door:sensor("lock", { color = "yellow", label = "gold", range = cfg.reach })

-- The wall across the doorway is wired to the lock, so opening needs no handler.
hall:wall("doorway", { from = door.pos + vec(0, -0.5), to = door.pos + vec(0, 0.5), open = lock })
lock:on("rise", function() log("the door opens") end)
lock:on("fall", function() log("the door shuts") end)

local treasure = hall:object("treasure", { pos = at "T", glyph = "$", color = "orange" })
treasure:on("collide", function()
  treasure:destroy()
  log("the treasure is yours")
end)

world:on("start", function() log("find the key that opens the door") end)

-- `ruleyard explore` tries to reach the goal, and to break the rule.
local gold_key = world:get "gold-key"
world:goal("treasure", function() return not treasure.alive end)
world:always("no treasure without the gold key", function() return treasure.alive or gold_key.parent == player end)
