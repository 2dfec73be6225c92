local function solid(room, x, y, options)
  options = options or {}
  options.pos, options.solid = { x, y }, true
  return room:object(options)
end

local function yard() return world:room("yard", { size = { 20, 10 } }) end

test("a solid stops its radius short of a wall, and a point does not", function()
  local room = yard()
  local disc = solid(room, 15, 2, { vel = { 500, 0 } })
  local point = room:object { pos = { 15, 8 }, vel = { 500, 0 } }
  wait(1)
  assert.near({ 19.5, 2 }, disc.pos, 0.01)
  assert.near({ 20, 8 }, point.pos, 0.01)
  assert.near({ 500, 0 }, disc.vel)
end)

test("a solid does not fit through a gap narrower than itself", function()
  local room = yard()
  room:wall { from = { 5, 0 }, to = { 5, 4.6 } }
  room:wall { from = { 5, 5.4 }, to = { 5, 10 } }
  local disc = solid(room, 2, 5, { vel = { 3, 0 } })
  wait(3)
  assert.is_true(disc.x < 5)
end)

test("a crate is pushed up to the wall, and no further", function()
  local room = yard()
  local crate, player = solid(room, 15, 5), solid(room, 12, 5, { vel = { 4, 0 } })
  local meetings = 0
  crate:on("collide", function() meetings = meetings + 1 end)
  wait(6)
  assert.near({ 19.5, 5 }, crate.pos, 0.02)
  assert.near({ 18.5, 5 }, player.pos, 0.06)
  assert.equal(1, meetings)
end)

test("an overlap is shared out by mass", function()
  local room = yard()
  local light, heavy = solid(room, 5, 5), solid(room, 5.6, 5, { mass = 3 })
  wait(1)
  assert.near(4.7, light.x, 0.05)
  assert.near(5.7, heavy.x, 0.05)
end)

test("nothing moves an endless mass, or passes through it", function()
  local room = yard()
  local rock, shell = solid(room, 10, 5, { mass = math.huge }), solid(room, 2, 5, { vel = { 400, 0 } })
  wait(1)
  assert.near({ 10, 5 }, rock.pos)
  assert.near({ 9, 5 }, shell.pos, 0.06)
end)

test("solids in other layers pass each other", function()
  local room = yard()
  local crate, ghost = solid(room, 5, 5), solid(room, 2, 5, { vel = { 3, 0 }, layers = 2 })
  wait(2)
  assert.near({ 5, 5 }, crate.pos)
  assert.near({ 8, 5 }, ghost.pos, 1e-6)
end)

test("solids push each other across a portal", function()
  local a, b = yard(), world:room("b", { size = { 10, 10 } })
  a:portal("out", { pos = { 20, 5 }, yaw = math.pi, to = b:portal("in", { pos = { 5, 0 }, yaw = math.pi / 2 }) })
  local rock, player = solid(b, 5, 0.2, { mass = math.huge }), solid(a, 17, 5, { vel = { 3, 0 } })
  wait(2)
  assert.equal(a, player.room)
  assert.near({ 19.2, 5 }, player.pos, 0.06)
  assert.near({ 5, 0.2 }, rock.pos)
end)

test("two walkers who meet head on step round each other", function()
  local room = yard()
  local left, right = solid(room, 2, 5), solid(room, 18, 5)
  left:go_to({ 18, 5 }, { speed = 2 })
  right:go_to({ 2, 5 }, { speed = 2 })
  wait(10)
  assert.near({ 18, 5 }, left.pos, 0.01)
  assert.near({ 2, 5 }, right.pos, 0.01)
end)

test("two crowds change sides through one door", function()
  local room, crowd = yard(), {}
  room:wall { from = { 10, 0 }, to = { 10, 4 } }
  room:wall { from = { 10, 6 }, to = { 10, 10 } }
  for y = 1.5, 8.5, 1.4 do
    for _, x in ipairs { 3, 17 } do
      local walker = solid(room, x, y, { radius = 0.4, data = { home = x } })
      walker:go_to({ 20 - x, y }, { speed = 2 })
      crowd[#crowd + 1] = walker
    end
  end
  for _ = 1, 30 * 30 do
    step()
    for i, one in ipairs(crowd) do
      for j = 1, i - 1 do assert.is_true(one.pos:distance(crowd[j].pos) > 0.8 * 0.95) end
    end
  end
  for _, walker in ipairs(crowd) do assert.near(20 - walker.data.home, walker.x, 1) end
end)

test("those who go to one point gather round it, and come to rest", function()
  local room, crowd, arrived = yard(), {}, 0
  for i = 0, 19 do
    local walker = solid(room, 1 + i % 5, 1 + i // 5, { radius = 0.4 })
    walker:go_to({ 15, 5 }, { speed = 3 })
    walker:on("arrive", function() arrived = arrived + 1 end)
    crowd[#crowd + 1] = walker
  end
  assert.is_true((wait_until(function() return arrived == #crowd end, 12)))
  -- Packed tight, twenty reach 2 m from the middle.
  for _, walker in ipairs(crowd) do assert.is_true(walker.pos:distance(vec(15, 5)) < 4) end
  step(3)
  local pos = crowd[1].pos
  wait(1)
  assert.near(pos, crowd[1].pos, 0.01)
end)

test("a solid fits a corridor of just its own width, and turns its corner", function()
  local cell = world:room("cell", { map = "####\n#.##\n#.##\n#..#\n####" })
  local walker = solid(cell, 1.5, 3.5)
  walker:go_to({ 2.5, 1.5 }, { speed = 2 })
  assert.is_true((wait_for(walker, "arrive", 1.5)))
end)

test("a solid raises `wall` once for each wall, where it touches", function()
  local disc, contacts = solid(yard(), 17, 5, { vel = { 6, 6 } }), {}
  disc:on("wall", function(contact) contacts[#contacts + 1] = contact end)
  wait(2)
  assert.equal(2, #contacts)
  assert.near({ 20, 7.5 }, contacts[1].pos, 1e-3)
  assert.near({ 0, -1 }, contacts[2].normal)
end)

test("sliding round the end of a wall raises `wall` once", function()
  local room, met = yard(), 0
  room:wall { from = { 10, 0 }, to = { 10, 5 } }
  local disc = solid(room, 8, 5.1, { vel = { 3, 0 } })
  disc:on("wall", function() met = met + 1 end)
  wait(2)
  assert.is_true(disc.x > 11)
  assert.equal(1, met)
end)

test("a portal that is narrower at either end keeps a solid out", function()
  local a, b = yard(), world:room("b", { size = { 10, 10 } })
  a:portal("out", { pos = { 20, 5 }, yaw = math.pi, to = b:portal("in", { pos = { 0, 5 }, width = 0.8 }) })
  local wide, slim = solid(a, 17, 5, { vel = { 3, 0 } }), solid(a, 17, 5, { vel = { 3, 0 }, radius = 0.3, layers = 2 })
  wait(2)
  assert.same({ a, b }, { wide.room, slim.room })
end)

test("a crate is pushed through a portal that turns", function()
  local a, b = yard(), world:room("b", { size = { 10, 10 } })
  a:portal("out", { pos = { 20, 5 }, yaw = math.pi, to = b:portal("in", { pos = { 5, 0 }, yaw = math.pi / 2 }) })
  local crate, player = solid(a, 18, 5), solid(a, 17, 5, { vel = { 4, 0 } })
  wait(3)
  assert.near({ 5, 4 }, crate.pos, 0.01)
  assert.near({ 5, 3 }, player.pos, 0.01)
  assert.near({ 0, 4 }, player.vel)
end)

test("an endless mass crushes nothing", function()
  local room, row = yard(), {}
  for i = 1, 8 do row[i] = solid(room, 11 + i, 5) end
  row[0] = solid(room, 5, 5, { mass = math.huge, vel = { 50, 0 } })
  for _ = 1, 30 do
    step()
    for i = 1, 8 do assert.is_true(row[i].x - row[i - 1].x > 0.95) end
  end
  assert.near(19.5, row[8].x, 0.01)
end)

test("solids that are put on one spot move apart", function()
  local room, pile = yard(), {}
  for i = 1, 20 do pile[i] = solid(room, 10, 5) end
  step()
  for i, one in ipairs(pile) do
    for j = 1, i - 1 do assert.is_true(one:distance(pile[j]) > 0.95) end
  end
end)

test("a door that shuts on a solid moves it off", function()
  local room = yard()
  local door, crate = room:wall { from = { 5, 0 }, to = { 5, 10 }, open = true }, solid(room, 5.1, 5)
  step(2)
  door.open = false
  step()
  assert.near({ 5.5, 5 }, crate.pos, 1e-3)
end)

test("`move` pushes too, and what is carried does not push its carrier", function()
  local room = yard()
  local player, crate = solid(room, 5, 5), solid(room, 6.5, 5)
  step()
  player:move { 1.5, 0 }
  assert.near({ 7, 5 }, crate.pos, 0.01)
  crate:attach(player, { offset = { 0.2, 0 } })
  step(2)
  assert.near({ 6, 5 }, player.pos, 0.01)
end)

test("a solid falls, and a bullet hits it", function()
  local room = world:room("pit", { size = { 10, 10 }, gravity = 10 })
  local crate = room:object { pos = { 5, 5, 2 }, solid = true, health = 10 }
  wait(1)
  assert.near({ 5, 5, 0 }, crate.pos)
  room:object { pos = { 1, 5 }, vel = { 100, 0 }, impact = { amount = 4 }, radius = 0.1 }
  wait(0.2)
  assert.equal(6, crate.health)
end)

test("a walker goes round a pillar, and stops on touching its quarry", function()
  local room = yard()
  solid(room, 10, 0.5, { mass = math.huge })
  local walker, quarry = solid(room, 2, 0.6), solid(room, 18, 0.6)
  walker:go_to(quarry, { speed = 4 })
  assert.is_true((wait_for(walker, "arrive", 5)))
  assert.near(1, walker:distance(quarry), 0.02)
  assert.near({ 18, 0.6 }, quarry.pos, 0.02)
end)

test("two files take turns in a corridor that holds one abreast", function()
  local map = [[
    ###############
    #....#####....#
    #....#####....#
    #.............#
    #....#####....#
    #....#####....#
    ###############
  ]]
  local room, arrived = world:room("hall", { map = map }), 0
  for y = 1.5, 5.5 do
    for _, x in ipairs { 1.5, 13.5 } do
      local walker = solid(room, x, y, { radius = 0.4 })
      walker:go_to({ 15 - x, y }, { speed = 2 })
      walker:on("arrive", function() arrived = arrived + 1 end)
    end
  end
  assert.is_true((wait_until(function() return arrived == 10 end, 40)))
end)

test("a mass of 0 is refused, with a fix", function()
  assert.has_error(function() world:object { solid = true, mass = 0 } end, "math.huge")
end)

test("a solid that presses on a wall goes through once a portal there is linked from its far end", function()
  local a, b = yard(), yard()
  local out = a:portal("out", { pos = { 20, 5 }, yaw = math.pi })
  local disc = solid(a, 19, 5, { vel = { 2, 0 } })
  wait(1)
  assert.near({ 19.5, 5 }, disc.pos, 0.01)
  b:portal("in", { pos = { 0, 5 }, to = out })
  wait(1)
  assert.equal(b, disc.room)
  assert.near({ 1.5, 5 }, disc.pos, 0.1)
end)

test("a solid at rest in a portal moves off the wall when the far end is destroyed, or linked elsewhere", function()
  for _, unlink in ipairs {
    function(far) far:destroy() end,
    function(far) yard():portal("rival", { pos = { 0, 5 }, to = far }) end,
  } do
    local a, b = yard(), yard()
    local far = b:portal("in", { pos = { 0, 5 } })
    a:portal("out", { pos = { 20, 5 }, yaw = math.pi, to = far })
    local disc = solid(a, 19.9, 5)
    wait(1)
    assert.near({ 19.9, 5 }, disc.pos, 0.01)
    unlink(far)
    wait(1)
    assert.near({ 19.5, 5 }, disc.pos, 0.01)
  end
end)

test("a crate behind a one-way portal is pushed once that opens", function()
  local a, b = yard(), yard()
  local far = b:portal("in", { pos = { 0, 5 } })
  local out = a:portal("out", { pos = { 20, 5 }, yaw = math.pi, to = far, one_way = true, open = false })
  local crate = solid(b, 0.5, 5)
  solid(a, 19, 5, { vel = { 2, 0 } })
  wait(1)
  out.open = true
  wait(0.4)
  assert.near({ 0.9, 5 }, crate.pos, 0.1)
end)

test("two that have parted while nothing was solid collide again", function()
  local room = yard()
  local a, b = solid(room, 5, 5), solid(room, 5.9, 5)
  local count = 0
  a:on("collide", function() count = count + 1 end)
  wait(1)
  a.solid, b.solid, b.x = false, false, 10
  wait(1)
  a.solid, b.solid, b.x = true, true, a.x + 0.9
  wait(1)
  assert.equal(2, count)
end)
