-- A house drawn in Tiled that cannot exist: five rooms where four fit, a ballroom in a wardrobe, a door that goes.
--
-- Try: gather the seven candles in each of the map's three views. Open maps/house.world in Tiled, move a door and save.

world:configure { title = "The impossible house" }

-- An object in a map whose class names a prefab is spawned from it, so the prefabs come first.
world:prefab("player", { agent = true, glyph = "@" }, function(player)
  player:steer { speed = 5 }
  player:sensor("candlelight", { color = "yellow", range = 30, line_of_sight = true, portals = 4, output = "count" })
  player:on("cross", function(crossing) log("you are in the", crossing.to.name) end)
end)

world:prefab("candle", { glyph = "i", color = "yellow", radius = 0.3 }, function(candle)
  candle:tag { color = "yellow" }
  candle:on("collide", function(other)
    if not other.agent then return end
    candle:destroy()
    world:get("candles"):bump()
  end)
end)

-- The ghost bounces off walls and drifts through whichever door it meets.
world:prefab("ghost", { glyph = "&", color = "cyan", vel = { 3, -1.1 } }, function(ghost)
  ghost:on("wall", function(wall) ghost.vel = ghost.vel:reflect(wall.normal) end)
end)

local COLORS = { "green", "red", "blue", "pink", "purple", "yellow", "orange", "grey" }
for i, room in ipairs(world:tiled("maps/house.world")) do
  room.color, room.gravity = COLORS[(i - 1) % #COLORS + 1], 10
end

local study, cellar = world:get "study", world:get "cellar"
cellar.light = 0.3

-- The way in goes once you have used it. The way out is down the hole, and up the cellar stairs.
world:get("garden/door").vanish = true

local ceiling = cellar:portal("ceiling", { pos = world:get("landing").pos + vec(0, 0, 3), pitch = -math.pi / 2 })
study:portal("hole", { pos = world:get("trapdoor").pos, pitch = math.pi / 2, to = ceiling, one_way = true })

local stairs = world:get "cellar/stairs"
stairs.one_way = true
stairs.to = "garden/hatch"

local candles = world:param("candles", { max = 7 })
candles:on("max", function() log("that is every candle") end)

world:on("start", function() log("go in at the door, and gather seven candles") end)

-- `ruleyard explore --for 3m` finds a way round the house.
world:goal("every candle", function() return candles.value == candles.max end)
