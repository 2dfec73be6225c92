-- Turrets and a shield defend a core from raiders, for ever: sensors, params and the combat log at work together.
--
-- Try: change a number in arena.yaml, or RAIDER_RULES below, and save. The fight goes on under the new rules.

local cfg = tuning {
  turret = { range = 9, reload = 0.5, cooling = 3 },
  shield = { max = 300, delay = 1.5, rate = 60 },
  raider = { every = 3, speed = 2.5, armor = 6 },
}

world:configure { title = "Arena" }

-- Acid doubles and always bites, fire is halved, and no other hit takes more than 0.8 of a point.
local RAIDER_RULES = "acid|*2,F1|fire|*0.5|?|C0.8"

-- Shots fly in their target's layer, so neither side hits its own.
local RAIDERS, DEFENDERS = 2, 6

local yard = world:room("yard", { map = [[
  ####################################
  #..................................#
  #.........1..................2.....#
  #..............##..................#
  #......................A...........#
  #..................................#
  #.G...........P.....C..............#
  #..................................#
  #......................F...........#
  #..............##..................#
  #.........4..................3.....#
  #..................................#
  ####################################
]] })

local function at(letter) return yard:find(letter)[1] end

local function shot(name, options)
  options.radius, options.glyph = 0.2, "*"
  world:prefab(name, options)
end
shot("slug", { impact = { amount = 100, type = "piercing" }, layers = RAIDERS, color = "white" })
shot("acid", { impact = { amount = 40, type = "acid" }, layers = RAIDERS, color = "green" })
shot("flame", { impact = { amount = 90, type = "fire" }, layers = RAIDERS, color = "orange" })
shot("bolt", { impact = { amount = 30, type = "electric" }, layers = DEFENDERS, color = "red" })

-- Keeps `gunner` turned towards the nearest thing that `eye` detects.
local function track(gunner, eye)
  local function aim()
    local nearest = eye:detected()[1]
    if nearest then gunner:face(nearest.object, { rate = 12 }) else gunner:stop() end
  end
  eye:on("enter", aim)
  eye:on("leave", aim)
end

-- A defender's circuits sit on a chip. It loses power when the armor is spent, until the repair crew comes.
local function defender(name, options, armor)
  options.layers, options.radius = DEFENDERS, 0.8
  local self = yard:object(name, options)
  armor.persistent = true
  self:armor(armor)
  local power = self:chip("power")
  power:tag { color = "blue", label = "defender" }
  self:on("death", function()
    power.enable = false
    log(name, "is down")
    wait(4)
    self:damage(-100 * armor.max, { type = "repair" })
    power.enable = true
  end)
  return self, power
end

local function turret(name, letter, ammo, color)
  local self, power = defender(name, { pos = at(letter), yaw = math.pi, glyph = "T", color = color }, { max = 4 })
  local eye = power:sensor("eye", { color = "red", label = "raider", range = cfg.turret.range, line_of_sight = true })
  track(self, eye)

  -- Each shot adds heat. Hysteresis keeps a jammed gun silent until it has cooled most of the way.
  local heat = self:param("heat", {
    max = 10,
    decay = { delay = 0.8, rate = cfg.turret.cooling },
    bands = { ready = 0, jammed = 10 },
    hysteresis = 7,
  })
  local ready = heat:in_band("ready")

  power:emitter("gun", { prefab = ammo, input = AND(eye, ready), every = cfg.turret.reload, vel = { 24, 0 } })
    :on("emit", function() heat:bump() end)
end

turret("cannon", "P", "slug", "white")
turret("sprayer", "A", "acid", "green")
turret("torch", "F", "flame", "orange")

-- The shield is a param that decays upwards. It soaks up hits before the armor sees them.
local core = defender("core", { pos = at "C", glyph = "O", color = "cyan" }, { max = 10, rules = "electric|*1.5" })
local shield = core:param("shield", {
  max = cfg.shield.max,
  value = cfg.shield.max,
  decay = { delay = cfg.shield.delay, rate = cfg.shield.rate, toward = cfg.shield.max },
  bands = { down = 0, low = 1, high = cfg.shield.max / 2 },
})
core:on("damage", function(hit)
  if hit.amount <= 0 then return end
  local soaked = math.min(hit.amount, shield.value)
  shield:bump(-soaked)
  hit.amount = hit.amount - soaked
end)
shield:on("min", function() log("the shield is down") end)

local kills = 0
world:show("kills", function() return kills end)

world:prefab("raider", { layers = RAIDERS, radius = 0.8, glyph = "R", color = "red" }, function(self)
  self:tag { color = "red", label = "raider" }
  self:armor { max = cfg.raider.armor, rules = RAIDER_RULES }
  self:on("death", function() kills = kills + 1 end)

  local clockwise = math.random() < 0.5
  local route = clockwise and { at "1", at "2", at "3", at "4" } or { at "4", at "3", at "2", at "1" }
  self:patrol(route, { speed = cfg.raider.speed })

  -- The gun is a part, so that it can turn one way while the hull drives another.
  local gun = self:object("gun", { layers = RAIDERS, radius = 0.1 })
  local eye = gun:sensor("eye", { color = "blue", label = "defender", range = 8, line_of_sight = true })
  track(gun, eye)
  gun:emitter { prefab = "bolt", input = eye, every = 0.7, vel = { 16, 0 } }
end)

local gate = yard:object("gate", { pos = at "G", glyph = ">", color = "grey" })
gate:emitter("raids", { prefab = "raider", every = cfg.raider.every, max_alive = 4 })

world:key("r", function() gate:spawn("raider") end, "send a raider")
world:key("b", function()
  for _, raider in ipairs(world:objects("raider")) do
    raider:damage(500, { type = "explosive", source = core })
  end
end, "bomb")
