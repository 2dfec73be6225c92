-- Two tanks fight to a result, with a zone for each side of their armor, burning and repairs. Made for sweeps.
--
-- Blue wins too often. Find the number that makes it fair:
--   ruleyard sweep tank-duel.lua --vary red.damage=100..200:20 --seeds 200

local cfg = tuning {
  red = { damage = 100, reload = 0.8, speed = 4, armor = 16 },
  blue = { damage = 300, reload = 1.6, speed = 2.5, armor = 20 },
  burn = { damage = 20, seconds = 2 },
  repair = { kits = 1, points = 5, seconds = 2 },
  spread = 0.12, -- radians to either side
  time_limit = 55,
}

world:configure { title = "Tank duel", max_impact = 1000 }

-- The front (zone 0) halves a hit and the back (zone 1) doubles it. Flames and repairs have no zone.
local RULES = "Z|0|*+|*0.5|Z|1|*+|*2"

local WIDTH, HEIGHT = 36, 18
local field = world:room("field", { size = { WIDTH, HEIGHT } })

world:prefab("shell", { radius = 0.1, glyph = "*" })

local function roam(tank, speed)
  local function drive()
    tank:move_to({ 2 + math.random() * (WIDTH - 4), 2 + math.random() * (HEIGHT - 4) }, { speed = speed })
  end
  tank:on("arrive", drive)
  world:on("start", drive)
  return drive
end

-- A direct hit with fire sets the tank alight, and the param counts down the seconds for which it burns.
local function make_flammable(tank)
  local burning = tank:param("burning", { max = cfg.burn.seconds, decay = { delay = 0, rate = 1 } })
  tank:on("final_damage", function(hit)
    if hit.type_name == "fire" and hit.zone then burning:bump(cfg.burn.seconds) end
  end)
  tank:every("burn", 0.5, function()
    if burning.active then tank:damage(cfg.burn.damage, { type = "fire", source = tank.data.enemy }) end
  end)
  return burning
end

-- A badly hurt tank halts to put out the flames and use a kit. Meanwhile it is easy to hit.
local function carry_kits(tank, armor, burning, drive)
  local kits = tank:param("kits", { max = cfg.repair.kits, value = cfg.repair.kits })
  tank:task("crew", function()
    while kits.active do
      repeat wait_for(tank, "final_damage") until armor.points < armor.max / 3
      kits:bump(-1)
      tank:stop()
      wait(cfg.repair.seconds)
      burning.value = 0
      tank:damage(-100 * cfg.repair.points, { type = "repair", source = tank })
      drive()
    end
  end)
end

local function arm(tank, stats, damage_type)
  local turret = tank:object("turret", { radius = 0.1 })
  local sight = turret:sensor("sight", { color = "purple", min_range = 0.1, range = 30, output = "range" })
  turret:every("gun", stats.reload, function()
    local seen = sight:detected()[1]
    if not seen then return end
    turret:face(seen.object)
    turret:spawn("shell", {
      vel = vec(60, 0):rotate((2 * math.random() - 1) * cfg.spread),
      impact = { amount = stats.damage, type = damage_type },
      color = tank.color,
    })
  end)
end

local function make_tank(side, x, damage_type)
  local stats = cfg[side]
  local tank = field:object(side, { pos = { x, HEIGHT / 2 }, radius = 1.5, glyph = "T", color = side })
  tank:tag { color = "purple" }
  local armor = tank:armor { max = stats.armor, size = { 3, 2, 1.5 }, rules = RULES }
  carry_kits(tank, armor, make_flammable(tank), roam(tank, stats.speed))
  arm(tank, stats, damage_type)
  return tank
end

local red, blue = make_tank("red", 5, "fire"), make_tank("blue", WIDTH - 5, "piercing")
red.data.enemy, blue.data.enemy = blue, red

-- Whoever has the greater share of their armor left wins, so two deaths in one tick are a draw.
local function judge()
  local lead = red.health / cfg.red.armor - blue.health / cfg.blue.armor
  local winner = lead > 0 and "red" or lead < 0 and "blue" or "draw"
  log("winner:", winner)
  world:finish { winner = winner, red_left = red.health, blue_left = blue.health }
end
red:on("death", judge)
blue:on("death", judge)
world:after("time-limit", cfg.time_limit, judge)
