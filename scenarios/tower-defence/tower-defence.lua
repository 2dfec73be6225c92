-- A whole game: build towers to stop waves of creeps, whose armor each yields to a different kind of damage.
--
-- Pick a tower with 1, 2 or 3. Click the map to build it, or move the cursor with the arrows and press Enter.
-- The creeps and waves are in waves.yaml, the towers in tower-defence.yaml. Both can be edited in mid-game.

local cfg = tuning {
  gold = 100,
  lives = 10,
  gun = { cost = 30, range = 5, reload = 0.5, damage = 60 },
  flamer = { cost = 50, range = 3.5, reload = 0.4, damage = 40 },
  frost = { cost = 40, range = 4, reload = 1, damage = 30 },
}
local campaign = data "waves.yaml"

world:configure { title = "Tower defence" }

-- Creeps follow the road from corner to corner, in the order of the digits.
local field = world:room("field", { map = [[
  ##############################
  #............................#
  #1=======2.......5=======6...#
  #........=.......=.......=...#
  #........=.......=.......=...#
  #........=.......=.......=...#
  #........=.......=.......=...#
  #........3=======4.......7==8#
  #............................#
  #............................#
  ##############################
]] })

local gold = world:param("gold", { value = cfg.gold })
local lives = world:param("lives", { max = cfg.lives, value = cfg.lives })
local score, wave = 0, 0

local function game_over(result)
  log("you have", result)
  score = score + 50 * math.floor(lives.value)
  world:finish { result = result, score = score, wave = wave }
end
lives:on("min", function() game_over("lost") end)

-- The road ---------------------------------------------------------------------------------------------------------

local route = {}
for i = 1, 8 do route[i] = field:find(tostring(i))[1] end

for _, cells in ipairs { route, field:find("=") } do
  for _, cell in ipairs(cells) do field:object("road", { pos = cell, radius = 0.1, glyph = ".", color = "grey" }) end
end

-- Creeps -----------------------------------------------------------------------------------------------------------

for name, kind in pairs(campaign.creeps) do
  world:prefab(name, { pos = route[1], glyph = kind.glyph, color = kind.color }, function(creep)
    creep:tag { color = "red", label = "creep" }
    creep:armor { max = kind.armor, rules = kind.rules }
    creep:patrol(route, { speed = kind.speed, loop = false })

    local chill = creep:param("chill", { max = 1, decay = { delay = 1, rate = 1 } })
    chill:on("change", function(value) creep.speed = kind.speed * (1 - value / 2) end)
    creep:on("final_damage", function(hit)
      if hit.type_name == "cold" then chill:bump() end
    end)

    creep:on("death", function()
      gold:bump(kind.bounty)
      score = score + kind.bounty
    end)
    creep:on("arrive", function(corner)
      if corner < #route then return end
      lives:bump(-kind.bite)
      creep:destroy()
    end)
  end)
end

local base = field:object("base", { pos = route[#route], glyph = "H", color = "cyan" })
local creeps = base:sensor("creeps", { color = "red", label = "creep", range = math.huge, output = "count" })

local call_early = world:key("n", nil, "next wave")
world:task("waves", function()
  while wave < #campaign.waves do
    wait_for(call_early, "rise", campaign.rest)
    wave = wave + 1
    log("wave", wave, "of", #campaign.waves)
    for _, group in ipairs(campaign.waves[wave]) do
      for _ = 1, group.count do
        field:spawn(group.creep)
        wait(group.gap)
      end
    end
    wait_until(function() return not creeps.active end)
  end
  if lives.active then game_over("won") end
end)

-- Towers -----------------------------------------------------------------------------------------------------------

local TOWERS = {
  { name = "gun", type = "piercing", targets = 1, glyph = "G", color = "white" },
  { name = "flamer", type = "fire", targets = 6, glyph = "F", color = "orange" },
  { name = "frost", type = "cold", targets = 3, glyph = "I", color = "cyan" },
}
local chosen = 1

for i, kind in ipairs(TOWERS) do
  local stats = cfg[kind.name]
  world:key(tostring(i), function() chosen = i end, kind.name)
  world:prefab(kind.name, { glyph = kind.glyph, color = kind.color }, function(tower)
    local eye = tower:sensor("eye", { color = "red", label = "creep", range = stats.range, output = "count" })
    tower:every("fire", stats.reload, function()
      for nth, seen in ipairs(eye:detected()) do
        if nth > kind.targets then break end
        seen.object:damage(stats.damage, { type = kind.type, source = tower })
      end
    end)
  end)
end

local cursor = field:object("cursor", { pos = { 13.5, 5.5 }, radius = 0.1, glyph = "+", color = "yellow" })

local function build(point)
  local cell = vec(math.floor(point.x) + 0.5, math.floor(point.y) + 0.5)
  local name = TOWERS[chosen].name
  if cell.x < 1 or cell.x > 29 or cell.y < 1 or cell.y > 10 then return log("that is off the field") end
  cursor.pos = cell
  local occupant = cursor:scan({ range = 0.4 })[1]
  if occupant then return log("the", occupant.name, "is in the way") end
  if gold.value < cfg[name].cost then return log("a", name, "costs", cfg[name].cost) end
  gold:bump(-cfg[name].cost)
  field:spawn(name, { pos = cell })
end
world:on("click", build)
world:key("enter", function() build(cursor.pos) end, "build")

for key, way in pairs { left = vec(-1, 0), right = vec(1, 0), up = vec(0, 1), down = vec(0, -1) } do
  world:key(key, function()
    if not field:solid_at(cursor.pos + way) then cursor.pos = cursor.pos + way end
  end, "cursor")
end

world:show("wave", function() return wave .. "/" .. #campaign.waves end)
world:show("score", function() return score end)
world:show("building", function() return TOWERS[chosen].name .. " for " .. cfg[TOWERS[chosen].name].cost end)

world:on("start", function() log("build towers beside the road: click, or use the arrows and Enter") end)

-- For `ruleyard explore` -------------------------------------------------------------------------------------------

world:goal("win", function() return world.results and world.results.result == "won" end)
world:always("no win without a life", function()
  return lives.active or not world.results or world.results.result == "lost"
end)
world:always("the cursor stays on the field", function() return not field:solid_at(cursor.pos) end)
