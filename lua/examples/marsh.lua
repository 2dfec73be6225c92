-- The rules of `hosted.rs`. Change a number and save, while that runs.

-- luacheck: globals game speed

local cfg = tuning { walk = 4, wade = 1.5, bite = 30 }

-- The game gives this table. The stand-in lets the same file run in the dashboard.
game = game or { is_water = function(_) return false end }

local player = world:object("player", { agent = true, glyph = "@", health = 100 })
player:tag { color = "red" }
player:on("death", function()
  log("the marsh has you")
  world:finish { alive = false }
end)

for _, x in ipairs { 9, 23 } do
  local eel = world:object("eel", { pos = { x, 0 } })
  eel:sensor("jaws", { color = "red", range = 1 }):on("rise", function() player:damage(cfg.bite, { source = eel }) end)
end

---The game asks this in every frame.
---@return number
function speed() return game.is_water(player.pos) and cfg.wade or cfg.walk end
