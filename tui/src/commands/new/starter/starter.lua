-- Reach the chest with the arrow keys. The turret shoots what it senses, and your shield grows back.
--
-- Edit this file or starter.yaml while it runs: each save takes effect at once.

local cfg = tuning {
  speed = 4,
  turret = { range = 6, damage = 10, period = 0.5 },
  shield = { max = 30, regrowth = 10 },
}

local hall = world:room("hall", { size = { 24, 14 } })

local player = hall:object("player", { agent = true, pos = { 2, 7 }, glyph = "@" })
player:tag("intruder", { color = "red" })
player:steer { speed = cfg.speed }

local shield = player:param("shield", {
  max = cfg.shield.max,
  value = cfg.shield.max,
  decay = { delay = 2, toward = cfg.shield.max, rate = cfg.shield.regrowth },
})

player:on("damage", function(hit)
  local absorbed = math.min(hit.amount, shield.value)
  shield:bump(-absorbed)
  hit.amount = hit.amount - absorbed
end)

player:on("death", function()
  log("the turret wins")
  world:finish { won = false, health = 0 }
end)

local turret = hall:object("turret", { pos = { 12, 7 }, glyph = "T", color = "red" })
local eye = turret:sensor("eye", { color = "red", range = cfg.turret.range })

turret:every("fire", cfg.turret.period, function()
  for _, seen in ipairs(eye:detected()) do
    seen.object:damage(cfg.turret.damage, { type = "piercing", source = turret })
  end
end)

local chest = hall:object("chest", { pos = { 22, 7 }, glyph = "$", color = "yellow" })

chest:sensor("lid", { color = "red", range = 1 }):on("rise", function()
  log("the chest is yours")
  world:finish { won = true, health = player.health }
end)

-- `ruleyard explore` plays the game by itself, to reach each goal and to break each rule.
world:goal("the chest", function() return world.results and world.results.won end)
world:always("a turret never heals", function() return player.health <= player.max_health end)
