-- Move portals, carry a cube through them, and shoot through them, even with only the muzzle on the far side.
--
-- The cube on the plate drops the screen before the target. Then shoot the target, from whichever room you like.

world:configure { title = "Portal gun" }

local lab = world:room("lab", { size = { 14, 9 }, color = "blue" })
local vault = world:room("vault", { size = { 14, 9 }, color = "orange" })

-- The rooms share no door, so the pair of portals is the only way between them.
local orange = vault:portal("orange", { pos = { 0, 4.5 }, yaw = 0 })
local blue = lab:portal("blue", { pos = { 14, 4.5 }, yaw = math.pi, to = orange })

local player = lab:object("player", { agent = true, pos = { 3.5, 4.5 }, glyph = "@" })
player:steer { speed = 5 }

-- A part is traced out from its parent, so the gun changes room before the player does.
local gun = player:object("gun", { offset = { 0.8, 0 }, radius = 0.1, glyph = "-" })
gun:on("cross", function(crossing) log("the gun is in the", crossing.to.name) end)

world:prefab("bullet", { radius = 0.1, glyph = "*", lifetime = 5, impact = { amount = 50, type = "piercing" } })
world:key("f", function() gun:spawn("bullet", { vel = { 20, 0 } }) end, "fire")

local function place(portal)
  local hit = world:raycast { room = player.room, from = player.pos, direction = player.forward, ignore = player }
  if not hit or hit.object then return log("aim at a bare wall") end
  portal.room, portal.pos, portal.yaw = hit.room, hit.pos, math.atan(hit.normal.y, hit.normal.x)
end
world:key("b", function() place(blue) end, "blue")
world:key("o", function() place(orange) end, "orange")
world:key("r", function()
  blue.room, blue.pos, blue.yaw = lab, { 14, 4.5 }, math.pi
  orange.room, orange.pos, orange.yaw = vault, { 0, 4.5 }, 0
end, "reset")

local cube = lab:object("cube", { pos = { 7.5, 6.5 }, physical = true, glyph = "C", color = "pink" })
cube:tag { color = "pink" }

local hands = player:sensor("hands", { color = "pink", range = 1.6, portals = 1 })
world:key("e", function()
  if cube.parent then
    cube:detach()
    cube.vel = { 0, 0 }
  elseif hands.active then
    cube:attach(player, { offset = { 1, 0 } })
  end
end, "lift or drop")

local plate = vault:object("plate", { pos = { 5.5, 1.5 }, glyph = "_", color = "pink" })
local pressed = plate:sensor("pressed", { color = "pink", range = 1.2 })
vault:wall("screen", { from = { 10, 0 }, to = { 10, 9 }, open = pressed })

local target = vault:object("target", { pos = { 12.5, 4.5 }, health = 100, glyph = "X", color = "red" })
target:tag { color = "red" }
target:on("death", function() log("target destroyed") end)

player:sensor("sights", { color = "red", range = 40, arc = math.rad(20), line_of_sight = true, portals = 2 })

world:on("start", function() log("carry the cube to the plate in the vault, then shoot the target") end)

-- `ruleyard explore` tries to reach the goal, and to break the rule.
world:goal("target", function() return not target.alive or target.health <= 0 end)
world:always("the cube stays within the walls", function() return not cube.room:solid_at(cube.pos) end)
