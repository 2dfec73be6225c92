local WEST = math.pi

local function near(expected, route)
  assert.near(expected, route.length, 0.01 + expected / 1000)
end

local function room(name) return world:room(name, { size = { 10, 10 } }) end

-- b lies east of a, through an opening from y = 6 to 8.
local function pair(options)
  local a, b = room "a", room "b"
  options = options or {}
  options.pos, options.yaw, options.to = { 10, 7 }, WEST, b:portal("in", { pos = { 0, 7 } })
  return a, b, a:portal("out", options)
end

test("an open floor is crossed in one step", function()
  local yard = room "yard"
  local route = world:route { room = yard, from = { 1, 1 }, to = { 4, 5 } }
  near(5, route)
  assert.equal(1, #route.steps)
  assert.equal(yard, route.steps[1].room)
  assert.near({ 4, 5 }, route.steps[1].pos, 1e-6)
end)

test("a route bends at the end of a thin wall", function()
  local yard = room "yard"
  yard:wall { from = { 5, 0 }, to = { 5, 6 } }
  near(10, world:route { room = yard, from = { 2, 2 }, to = { 8, 2 } })
end)

test("nothing squeezes between cells that touch at a corner", function()
  local cell = world:room("cell", { map = "####\n#.##\n##.#\n####" })
  local route, shut = world:route { room = cell, from = { 1.5, 2.5 }, to = { 2.5, 1.5 } }
  assert.is_nil(route)
  assert.same({}, shut)
end)

test("a portal is crossed wherever is shortest", function()
  local a, b, out = pair()
  local straight = world:route { room = a, from = { 7, 4.5 }, to_room = b, to = { 3, 8.5 } }
  near(math.sqrt(6 * 6 + 4 * 4), straight)
  assert.equal(out, straight.steps[1].portal)
  assert.equal(b, straight.steps[#straight.steps].room)
  near(10, world:route { room = a, from = { 7, 2 }, to_room = b, to = { 3, 2 } })
end)

test("a portal that turns is measured as it is walked", function()
  local a, b = room "a", room "b"
  a:portal("out", { pos = { 10, 5 }, yaw = WEST, to = b:portal("in", { pos = { 5, 0 }, yaw = math.pi / 2 }) })
  near(7, world:route { from = a:object { pos = { 7, 5 } }, to = b:object { pos = { 5, 4 } } })
end)

test("a portal can be a short cut within a room", function()
  local hall = world:room("hall", { size = { 100, 10 } })
  hall:portal("west", { pos = { 0, 5 }, to = hall:portal("east", { pos = { 100, 5 }, yaw = WEST }) })
  near(4, world:route { room = hall, from = { 2, 5 }, to = { 98, 5 } })
end)

test("a portal that is in the way is walked round", function()
  local a, b = room "a", room "b"
  local far = b:portal("in", { pos = { 0, 5 }, width = 8 })
  a:portal("trap", { pos = { 5, 5 }, yaw = WEST, width = 8, one_way = true, to = far })
  near(10, world:route { room = a, from = { 2, 5 }, to = { 8, 5 } })
end)

test("a one-way portal is one way", function()
  local a, b = pair { one_way = true }
  near(4, world:route { room = a, from = { 8, 7 }, to_room = b, to = { 2, 7 } })
  assert.is_nil((world:route { room = b, from = { 2, 7 }, to_room = a, to = { 8, 7 } }))
end)

test("with no way, the shut doors are named", function()
  local a, b, out = pair { open = false }
  local bars = b:wall { from = { 5, 0 }, to = { 5, 10 }, open = false }
  local route, shut = world:route { room = a, from = { 8, 7 }, to_room = b, to = { 8, 7 } }
  assert.is_nil(route)
  assert.same({ out, bars }, shut)
end)

test("a radius needs a gap as wide as itself", function()
  local yard = room "yard"
  yard:wall { from = { 5, 0 }, to = { 5, 4.6 } }
  yard:wall { from = { 5, 5.4 }, to = { 5, 10 } }
  near(6, world:route { room = yard, from = { 2, 5 }, to = { 8, 5 }, radius = 0.35 })
  assert.is_nil((world:route { room = yard, from = { 2, 5 }, to = { 8, 5 }, radius = 0.45 }))
end)

test("go_to walks the route at its speed", function()
  local a, b = pair()
  local guard = a:object("guard", { pos = { 7, 2 } })
  guard:go_to({ 3, 2 }, { room = b, speed = 2 })
  assert.is_true((wait_for(guard, "arrive", 10)))
  assert.near(5, world.time, 0.15)
  assert.equal(b, guard.room)
  assert.near({ 3, 2 }, guard.pos, 1e-3)
end)

test("go_to waits at a shut door, says why once, and goes on", function()
  local a, b, out = pair { open = false }
  local guard, reasons = a:object("guard", { pos = { 8, 7 } }), {}
  guard:on("blocked", function(reason) reasons[#reasons + 1] = reason end)
  guard:go_to({ 2, 7 }, { room = b, speed = 4 })
  wait(2)
  assert.same({ "no_route" }, reasons)
  out.open = true
  wait(2)
  assert.equal(b, guard.room)
end)

test("go_to finds another way when a door shuts ahead", function()
  local yard = room "yard"
  local door = yard:wall { from = { 5, 0 }, to = { 5, 8 }, open = true }
  local guard = yard:object("guard", { pos = { 1, 1 } })
  guard:go_to({ 9, 1 }, { speed = 2 })
  wait(1)
  door.open = false
  wait(9)
  assert.near({ 9, 1 }, guard.pos, 1e-3)
end)

test("go_to follows its quarry into the next room", function()
  local a, b = pair()
  local guard, thief = a:object("guard", { pos = { 1, 1 } }), a:object("thief", { pos = { 9, 7 } })
  thief:go_to({ 9, 1 }, { room = b, speed = 3 })
  guard:go_to(thief, { speed = 4 })
  assert.is_true((wait_for(guard, "arrive", 10)))
  assert.equal(b, guard.room)
end)

test("a sensor by route hears round a corner, and not through a shut door", function()
  local yard = room "yard"
  yard:wall { from = { 5, 0 }, to = { 5, 6 } }
  local door = yard:wall { from = { 5, 6 }, to = { 5, 10 }, open = true }
  local noise = yard:object("bottle", { pos = { 8, 2 } }):tag()
  local ear = yard:object("guard", { pos = { 2, 2 } }):sensor { route = true, range = 9 }
  step()
  assert.same({ "range" }, ear:why(noise))
  ear.range = 11
  step()
  assert.near(10, ear:detected()[1].distance, 0.02)
  door.open = false
  step(2)
  assert.same({ "route" }, ear:why(noise))
end)

test("a wall that was not given `open` is no door", function()
  local yard = room "yard"
  local wall = yard:wall { from = { 5, 0 }, to = { 5, 10 } }
  local trip = { room = yard, from = { 2, 2 }, to = { 8, 2 } }
  assert.same({}, select(2, world:route(trip)))
  wall.open = false
  assert.same({ wall }, select(2, world:route(trip)))
  assert.same({ wall }, yard:walls())
end)

test("only the doors of the shortest way are named, in order", function()
  local yard = room "yard"
  local function fence(x)
    yard:wall { from = { x, 2 }, to = { x, 8 } }
    yard:wall { from = { x, 8 }, to = { x, 10 }, open = false }
    return yard:wall { from = { x, 0 }, to = { x, 2 }, open = false }
  end
  local second, first = fence(6), fence(4)
  assert.same({ first, second }, select(2, world:route { room = yard, from = { 1, 4 }, to = { 9, 4 } }))
end)

test("an end in a wall has no route, and one on a wall has", function()
  local cell = world:room("cell", { map = "#####\n#.#.#\n#...#\n#####" })
  assert.is_nil((world:route { room = cell, from = { 1.5, 1.5 }, to = { 2.5, 2.5 } }))
  assert.is_nil((world:route { room = cell, from = { 0.5, 0.5 }, to = { 1.5, 1.5 } }))
  near(3, world:route { room = cell, from = { 1, 1 }, to = { 4, 1 } })
  near(0, world:route { room = cell, from = { 2, 2 }, to = { 2, 2 } })
end)

test("a disc fits a corridor of just its own width", function()
  local cell = world:room("cell", { map = "####\n#.##\n#.##\n#..#\n####" })
  local route = world:route { room = cell, from = { 1.5, 3.5 }, to = { 2.5, 1.5 }, radius = 0.5 }
  assert.near(2 + math.pi / 4, route.length, 0.01)
end)

test("a hole is walked round where there is gravity", function()
  local yard, pit = room "yard", room "pit"
  local ceiling = pit:portal { pos = { 5, 5, 4 }, pitch = -math.pi / 2 }
  yard:portal { pos = { 5, 5 }, pitch = math.pi / 2, width = 6, to = ceiling }
  local trip = { room = yard, from = { 0.5, 5 }, to = { 9.5, 5 } }
  near(9, world:route(trip))
  yard.gravity = 10
  near(6 + 2 * math.sqrt(1.5 ^ 2 + 3 ^ 2), world:route(trip))
  local guard = yard:object { pos = trip.from, agent = true }
  guard:go_to(trip.to, { speed = 5 })
  assert.is_true((wait_for(guard, "arrive", 3)))
  assert.equal(yard, guard.room)
end)

test("a wide portal is entered anywhere, though it leads to a narrow one", function()
  local a, b = pair { width = 6 }
  near(2 + 3, world:route { room = a, from = { 8, 4.5 }, to_room = b, to = { 3, 6 } })
  local guard = a:object { pos = { 8, 4.5 } }
  guard:go_to({ 3, 6 }, { room = b, speed = 5 })
  wait(1.1)
  assert.near({ 3, 6 }, guard.pos, 1e-3)
end)

test("a straight way through a hundred rooms is straight", function()
  local rooms = { room "r" }
  for i = 2, 100 do
    rooms[i] = room "r"
    world:adjoin(rooms[i - 1], rooms[i], "east")
  end
  local route = world:route { room = rooms[1], from = { 5, 1 }, to_room = rooms[100], to = { 5, 9 } }
  near(math.sqrt(990 ^ 2 + 8 ^ 2), route)
end)

test("a room that wraps round both ways is searched to an end", function()
  local torus = room "torus"
  world:adjoin(torus, torus, "east")
  world:adjoin(torus, torus, "north")
  near(math.sqrt(8), world:route { room = torus, from = { 1, 1 }, to = { 9, 9 } })
  for _, ends in ipairs { { 4, 4, 6, 4 }, { 6, 4, 5, 6 }, { 5, 6, 4, 4 } } do
    torus:wall { from = { ends[1], ends[2] }, to = { ends[3], ends[4] } }
  end
  assert.is_nil((world:route { room = torus, from = { 1, 1 }, to = { 5, 5 } }))
end)

test("every order says why it is blocked", function()
  local a, b = room "a", room "b"
  local function reason(order)
    local walker = a:object { pos = { 9, 5 }, speed = 5 }
    order(walker)
    return select(2, wait_for(walker, "blocked", 1))
  end
  assert.equal("wall", reason(function(walker) walker:move_to { 12, 5 } end))
  assert.equal("wall", reason(function(walker) walker:patrol { { 12, 5 } } end))
  assert.equal("unseen", reason(function(walker) walker:move_to(b:object()) end))
  assert.equal("no_route", reason(function(walker) walker:go_to(b:object()) end))
  assert.equal("gone", reason(function(walker) walker:move_to(a:object { lifetime = 0.2 }) end))
  assert.equal("gone", reason(function(walker) walker:go_to(a:object { lifetime = 0.2 }) end))
end)

test("go_to stops on touching an object, but not through a wall", function()
  local yard = room "yard"
  yard:wall { from = { 5, 0 }, to = { 5, 6 } }
  local guard, vase = yard:object { pos = { 4.8, 2 } }, yard:object { pos = { 5.2, 2 }, radius = 0.25 }
  guard:go_to(vase, { speed = 4 })
  assert.is_true((wait_for(guard, "arrive", 3)))
  assert.is_true(guard.x > 5)
  assert.near(0.75, guard:distance(vase), 1e-3)
  assert.near({ 0, 0 }, guard.vel)
end)

test("go_to takes a short cut that opens, and starts afresh after a teleport", function()
  local yard = room "yard"
  local door = yard:wall { from = { 5, 0 }, to = { 5, 8 }, open = false }
  local guard = yard:object { pos = { 1, 1 } }
  guard:go_to({ 9, 1 }, { speed = 4 })
  step(2)
  guard.pos = { 1, 1 }
  door.open = true
  assert.is_true((wait_for(guard, "arrive", 2.1)))
end)

test("a routed patrol visits other rooms, and is resumed from anywhere", function()
  local a, b = pair()
  local guard, vase, visits = a:object { pos = { 1, 1 } }, b:object { pos = { 5, 5 } }, {}
  guard:on("arrive", function(index) visits[#visits + 1] = index .. guard.room.name end)
  local function patrol() guard:patrol({ { 2, 2 }, vase }, { route = true, speed = 10 }) end
  patrol()
  wait_until(function() return #visits == 2 end, 5)
  guard:go_to { 9, 9 }
  wait_for(guard, "arrive", 5)
  patrol()
  wait_until(function() return #visits == 4 end, 5)
  assert.same({ "1a", "2b", "1b", "1a" }, visits)
end)

test("a sensor by route hears through a portal, from where the sound comes in", function()
  local a, b = pair()
  local ear = a:object { pos = { 7, 2 } }:sensor { route = true, range = 10.1, arc = 0.1 }
  local bottle = b:object { pos = { 3, 2, 9 } }
  bottle:tag()
  step()
  assert.near({ 10, 6 }, ear:detected()[1].pos, 1e-3)
  bottle.x = 4
  step()
  assert.is_false(ear.active)
end)

test("a target that is in no room is refused, with a fix", function()
  local guard = world:object "guard"
  assert.has_error(function() guard:go_to(world:timer()) end, "it is in no room")
  assert.has_error(function() guard:go_to({ 1, 1 }, { room = guard }) end, "use a room")
  assert.has_error(function() guard:patrol { guard } end, "route = true")
  assert.has_error(function() world:route { from = guard, to = room "a" } end, "use a point of it")
  assert.has_error(function() world:route { from = guard, to = { 1, 1 }, radius = -1 } end, "`radius` cannot be -1")
end)
