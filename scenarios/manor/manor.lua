-- Rob a manor: throw a bottle to draw the guards away, and push a crate onto the plate that opens the vault.
--
-- Try: select a guard to see their route, or their ear to see what they hear. Then lower `hearing` and save.

local cfg = tuning { hearing = 30, sight = 6, pace = 2, hurry = 3.5, looks_for = 4, throw = 12 }

world:configure { title = "Manor" }

local hall = world:room("hall", { map = [[
  #####################
  #.....#.............#
  #.P...#...1.....2...#
  #...........##......#
  #...........##......#
  #.....#...4.....3...#
  #.....#.............#
  #####################
]] })
local gallery = world:room("gallery", { light = 0.7, map = [[
  ################
  #..............#
  #..............#
  #....#....#....#
  #..5........6..#
  #..............#
  ################
]] })
local cellar = world:room("cellar", { light = 0.4, map = [[
  ###############
  #........#....#
  #..C..........#
  #...........L.#
  #........#....#
  ###############
]] })

local function at(room, letter) return room:find(letter)[1] end

local function join(room, name, pos, other, other_pos)
  local far = other:portal(name, { pos = other_pos, snap = true })
  return room:portal(name, { pos = pos, snap = true, to = far })
end
join(hall, "east_door", { 20, 4 }, gallery, { 1, 4 })
join(gallery, "stairs", { 13, 6 }, cellar, { 2, 1 })
join(hall, "service_stairs", { 18, 1 }, cellar, { 7, 5 })

-- Whatever stands on the plate holds the vault open, and you cannot be in both places.
local plate = cellar:area("plate", { rect = { 6, 2.5, 8, 4 }, color = "yellow" })
cellar:wall("vault_door", { from = { 9.5, 2 }, to = { 9.5, 4 }, open = plate })
cellar:object("crate", { solid = true, mass = 2, pos = at(cellar, "C"), glyph = "C", color = "orange" })
plate:on("rise", function() log("the vault door opens") end)
plate:on("fall", function() log("the vault door shuts") end)

local player = hall:object("player", { agent = true, solid = true, radius = 0.35, pos = at(hall, "P"), glyph = "@" })
player:steer { speed = 5 }
player:tag { color = "red", label = "thief" }

-- A bottle breaks where it stops, and its noise lasts a moment.
world:prefab("noise", { lifetime = 0.5, glyph = "*", color = "cyan" }, function(noise)
  noise:tag { color = "cyan", label = "noise" }
end)
world:prefab("bottle", { radius = 0.1, glyph = "!" }, function(bottle)
  local function smash()
    if not bottle.alive then return end
    bottle.room:spawn("noise", { pos = bottle.pos })
    log("a bottle breaks in the", bottle.room.name)
    bottle:destroy()
  end
  bottle:on("wall", smash)
  bottle:after(0.8, smash)
end)
world:key("b", function() player:spawn("bottle", { vel = { cfg.throw, 0 } }) end, "throw")

local function post_guard(name, room, beat)
  local guard = room:object(name, { agent = true, solid = true, radius = 0.4, pos = beat[1], glyph = "G" })
  local ear = guard:sensor("ear", { color = "cyan", label = "noise", route = true, range = cfg.hearing })
  local eye = guard:sensor("eye", {
    color = "red",
    label = "thief",
    range = cfg.sight,
    arc = math.rad(40),
    line_of_sight = true,
    portals = 1,
  })

  local function investigate(state, thing)
    guard.data.lead = { room = thing.room, pos = thing.pos }
    state:go "go"
  end

  local function keep_watch(state, color)
    guard.color = color
    state:when(eye, "chase")
    state:subscribe(ear, "enter", function(heard)
      log(name, ("hears something %.0f m off"):format(heard.distance))
      investigate(state, heard.object)
    end)
  end

  guard:machine("brain", { start = "beat", states = {
    -- The same patrol, given again, resumes where it broke off, from whichever room the guard is in.
    beat = function(state)
      keep_watch(state, "green")
      guard:patrol(beat, { route = true, room = room, speed = cfg.pace, pause = 1 })
    end,
    go = function(state)
      keep_watch(state, "yellow")
      guard:go_to(guard.data.lead.pos, { room = guard.data.lead.room, speed = cfg.hurry })
      state:subscribe(guard, "blocked", function() state:go "look" end)
      wait_for(guard, "arrive")
      state:go "look"
    end,
    look = function(state)
      keep_watch(state, "yellow")
      wait(cfg.looks_for)
      state:go "beat"
    end,
    chase = function(state)
      guard.color = "red"
      guard:go_to(player, { speed = cfg.hurry })
      state:subscribe(eye, "fall", function() investigate(state, player) end)
      wait_for(guard, "arrive")
      log(name, "catches you: back to the pantry")
      player.room, player.pos = hall, at(hall, "P")
      state:go "beat"
    end,
  } })
end
post_guard("butler", hall, { at(hall, "1"), at(hall, "2"), at(hall, "3"), at(hall, "4") })
post_guard("footman", gallery, { at(gallery, "6"), at(gallery, "5") })

local loot = cellar:object("loot", { pos = at(cellar, "L"), glyph = "$", color = "orange" })
loot:on("collide", function(other)
  if other ~= player then return end
  log("the silver is yours")
  loot:destroy()
end)

world:on("start", function() log("the $ is in the cellar; b throws a bottle the way that you face") end)

-- `ruleyard explore --for 3m` tries to reach the goal, and to break the rule.
world:goal("the silver", function() return not loot.alive end)
world:always("nobody is pushed into a wall", function() return not player.room:solid_at(player.pos) end)
