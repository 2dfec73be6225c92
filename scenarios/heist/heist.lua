-- A whole game: steal the diamond and get out, past guards, a camera, a locked portal and an alarm.
--
-- The keycard (k) is in the office, and so is the fuse box (F) that feeds the camera. The vault is beyond the gallery.
-- Bring the diamond (*) to the van (V). You lose if the guards shoot you, or the alarm rings until the police come.

local security = require "security"

local cfg = tuning {
  guard = { speed = 2, sight = 7, arc = 30, damage = 35 },
  alarm = { calm_down = 12, police = 8 },
}

world:configure { title = "Heist" }

-- The bank ---------------------------------------------------------------------------------------------------------

local lobby = world:room("lobby", { color = "blue", map = [[
  #######################
  #..........o..........#
  #......1.......2......#
  #.........###.........#
  #VP.......###........g#
  #.........###.........#
  #......4.......3......#
  #..c..................#
  #######################
]] })
local office = world:room("office", { color = "green", light = 0.5, map = [[
  #############
  #k..#.......#
  #...#.....F.#
  #...........#
  #.....l.....#
  #############
]] })
local gallery = world:room("gallery", { color = "purple", map = [[
  #####################
  #.........C.........#
  #...................#
  #l..##.........##..v#
  #...................#
  #.1...............2.#
  #####################
]] })
local vault = world:room("vault", { color = "orange", map = [[
  #########
  #.......#
  #g..D..c#
  #.......#
  #########
]] })

local function at(room, letter) return room:find(letter)[1] end

-- A doorway is marked in each of its rooms by the other's initial.
local function doorway(room, name, options)
  options = options or {}
  options.pos, options.snap = at(room, name:sub(1, 1)), true
  return room:portal(name, options)
end
doorway(lobby, "office", { to = doorway(office, "lobby") })
doorway(lobby, "gallery", { to = doorway(gallery, "lobby") })
doorway(vault, "chute", { to = doorway(lobby, "chute"), one_way = true })

-- The thief --------------------------------------------------------------------------------------------------------

local thief = lobby:object("thief", { agent = true, pos = at(lobby, "P"), glyph = "@" })
thief:steer { speed = 5 }
thief:tag { color = "red", label = "thief" }

local function game_over(result, why)
  log(why)
  world:finish { result = result, why = why }
end
thief:on("death", function() game_over("lost", "the guards got you") end)

local function item(room, name, letter, glyph)
  local self = room:object(name, { pos = at(room, letter), radius = 0.3, glyph = glyph, color = "yellow" })
  self:tag { color = "yellow", label = name }
  self:on("collide", function(other)
    if other ~= thief then return end
    self:attach(thief, { offset = { 0, 0 } })
    log("you have the", name)
  end)
  return self
end
local keycard, diamond = item(office, "keycard", "k", "k"), item(vault, "diamond", "D", "*")

local van = lobby:object("van", { pos = at(lobby, "V"), glyph = "V", color = "cyan" })
van:sensor("loot", { color = "yellow", label = "diamond", range = 1.2 })
  :on("rise", function() game_over("won", "away with the diamond") end)

-- Security ---------------------------------------------------------------------------------------------------------

local alarm = world:param("alarm", {
  max = 100,
  decay = { delay = 2, rate = cfg.alarm.calm_down },
  bands = { quiet = 0, wary = 25, ringing = 70 },
  hysteresis = 10,
})
alarm:on("band", function(band) log("the alarm is", band) end)
diamond:on("attach", function() alarm:bump(50) end)

local ringing = alarm:in_band("ringing")

local police = world:timer("police", { input = ringing, duration = cfg.alarm.police, mode = "forwards_backwards" })
police:on("rise", function() game_over("lost", "the police are here") end)

local reader = gallery:object("reader", { pos = at(gallery, "v"), radius = 0.1, glyph = "=", color = "yellow" })
local card = reader:sensor("card", { color = "yellow", label = "keycard", range = 2.5 })
doorway(gallery, "vault", { to = doorway(vault, "gallery"), open = AND(card, NOT(ringing)) })

local fuse_box = office:object("fuse-box", { pos = at(office, "F"), glyph = "F", color = "green" })
local mains = fuse_box:switch("mains", { active = true })
fuse_box:on("collide", function(other)
  if other ~= thief or not mains.active then return end
  mains.active, fuse_box.color, gallery.light = false, "grey", 0.4
  log("the camera is off")
end)

security.camera(gallery, at(gallery, "C"), alarm, mains)
security.guard(lobby, "porter", { "1", "2", "3", "4" }, alarm, cfg.guard)
security.guard(gallery, "warden", { "1", "2" }, alarm, cfg.guard)

world:show("health", function() return thief.health end)
world:show("next", function()
  if ringing.active then return ("hide! Police in %.0f s"):format(police.duration - police.elapsed) end
  if diamond.parent then return "down the chute, and to the van" end
  if keycard.parent then return "the diamond, in the vault beyond the gallery" end
  return "the keycard and the fuse box, in the office"
end)

-- For `ruleyard explore` -------------------------------------------------------------------------------------------

world:goal("win", function() return world.results and world.results.result == "won" end)
world:always("no diamond without the keycard", function() return not diamond.parent or keycard.parent == thief end)
