-- Grab one crate and all twelve go, however busy the level: a tag that lives for one tick is never missed.
--
-- Try: walk up to a crate and press g. Then raise `crowd` to 5000, save, and do it again.

local cfg = tuning { crowd = 60, restock = 2 }

world:configure { title = "A dozen crates" }

local WIDTH, HEIGHT = 36, 16
local depot = world:room("depot", { size = { WIDTH, HEIGHT } })

local player = depot:object("player", { agent = true, pos = { 8, 8 }, glyph = "@" })
player:steer { speed = 6 }
player:tag("hand", { color = "blue", input = world:key("g", nil, "grab") })

-- No central circuit and no safety delay: the grabbed crate is destroyed by the very signal that it sends.
world:prefab("crate", { glyph = "C", color = "brown" }, function(crate)
  local grabbed = crate:sensor("grabbed", { color = "blue", range = 1.5 })
  crate:tag("alarm", { color = "red", input = grabbed })
  crate:destroyer { input = crate:sensor("any-alarm", { color = "red", range = math.huge }) }
  crate:tag("stock", { color = "orange" })
end)

local function stock()
  for i = 0, 11 do
    depot:spawn("crate", { pos = { 9 + 6 * (i % 4), 4 + 4 * (i // 4) } })
  end
end
stock()

local crates = player:sensor("crates", { color = "orange", range = math.huge, output = "count" })
crates:on("fall", function()
  log("all gone")
  wait(cfg.restock)
  stock()
end)
world:show("crates", function() return crates.count end)

-- The crowd is only here to keep the level busy with other tags and sensors.
world:prefab("moth", { radius = 0.1, glyph = ".", color = "grey" }, function(moth)
  moth:tag()
  moth:on("wall", function(wall) moth.vel = moth.vel:reflect(wall.normal) end)
end)
for i = 1, cfg.crowd do
  local moth = depot:spawn("moth", {
    pos = { math.random() * WIDTH, math.random() * HEIGHT },
    vel = vec(2, 0):rotate(math.random() * 2 * math.pi),
  })
  if i % 20 == 0 then moth:sensor("swarm", { range = 3, required = 3, output = "count" }) end
end

world:on("start", function() log("press g beside a crate") end)

-- `ruleyard explore` tries to reach the goal, and to break the rule.
world:goal("clear the depot", function() return world.time > 0.5 and crates.count == 0 end)
world:always("all or none", function() return crates.count == 0 or crates.count == 12 end)
