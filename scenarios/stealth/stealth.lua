-- Slip past a guard: a patrol, a cone of sight that walls cut short, and an alert that decays.
--
-- Try: select guard/eye to see its cone on the map, then widen `arc` and save.

local cfg = tuning { sight = 8, arc = 35, calm_down = 20 }

world:configure { title = "Stealth" }

local yard = world:room("yard", { light = 0.6, map = [[
  ##############################
  #...#........................#
  #.P.#..1..................2..#
  #...#........................#
  #........###....####.....#...#
  #........###....####.....#...#
  #...#....................#...#
  #...#..4..................3..#
  #...#..............###.......#
  #...#..............#.L.......#
  ##############################
]] })

local function at(letter) return yard:find(letter)[1] end

local player = yard:object("player", { agent = true, pos = at "P", glyph = "@" })
player:steer { speed = 5 }
player:tag { color = "red", label = "intruder" }

local guard = yard:object("guard", { agent = true, pos = at "1", glyph = "G" })
local eye = guard:sensor("eye", {
  color = "red",
  label = "intruder",
  range = cfg.sight,
  arc = math.rad(cfg.arc),
  line_of_sight = true,
  output = "closeness",
})

local alert = guard:param("alert", {
  max = 100,
  decay = { delay = 1.5, rate = cfg.calm_down },
  bands = { calm = 0, suspicious = 20, hunting = 70 },
  hysteresis = 10,
})

local last_seen = guard.pos
guard:every("look", 0.1, function()
  if not eye.active then return end
  last_seen = player.pos
  alert:bump(3 + 10 * eye.value) -- the closer, the faster
  if alert.band == "hunting" then guard:move_to(last_seen, { speed = 4 }) end
end)

-- The bands are the guard's states. The same patrol, given again, resumes at the leg where it broke off.
local ROUTE = { at "1", at "2", at "3", at "4" }
local STATES = {
  calm = function()
    guard.color = "green"
    guard:patrol(ROUTE, { speed = 2, pause = 0.5 })
  end,
  suspicious = function()
    guard.color = "yellow"
    guard:stop()
    guard:face(last_seen)
  end,
  hunting = function() guard.color = "red" end,
}
alert:on("band", function(band, old)
  if old then log("the guard is", band) end
  STATES[band]()
end)

-- A straight line back to the route can end at a wall. Then the guard takes a few steps anywhere, and tries again.
guard:on("blocked", function()
  if alert.band ~= "calm" then return end
  guard:move_to(guard.pos + vec(3, 0):rotate(math.random() * 2 * math.pi), { speed = 2 })
  wait(1.5)
  STATES[alert.band]()
end)

guard:on("collide", function(other)
  if other ~= player then return end
  log("caught: back to the start")
  player.pos, alert.value = at "P", 0
end)

local loot = yard:object("loot", { pos = at "L", glyph = "$", color = "orange" })
loot:on("collide", function(other)
  if other ~= player then return end
  log("the loot is yours")
  loot:destroy()
end)

world:on("start", function() log("reach the $ without being caught") end)

-- `ruleyard explore` tries to reach the goal, and to break the rule.
world:goal("loot", function() return not loot.alive end)
world:always("the guard stays out of the walls", function() return not yard:solid_at(guard.pos) end)
