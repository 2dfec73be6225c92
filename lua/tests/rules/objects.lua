local function count(thing, event)
  local seen = {}
  thing:on(event, function(argument) seen[#seen + 1] = argument or true end)
  return seen
end

test("a repeated name changes the path and never the name", function()
  local first, second = world:object("crate"), world:object("crate")
  assert.same({ "crate", "crate@2", "crate" }, { first.path, second.path, second.name })
  assert.equal(second, world:get "crate@2")
  assert.equal("crate/tag", first:tag().path)
  assert.is_true(first.id ~= second.id)
end)

test("a part follows its parent, and keeps its place when detached", function()
  local car = world:object("car", { vel = { 3, 0 }, yaw = math.pi / 2 })
  local wheel = car:object("wheel", { offset = { 1, 0 } })
  local detached = count(wheel, "detach")
  wait(1)
  assert.near({ 3, 1 }, wheel.pos)
  assert.same({ car, car, { car } }, { wheel.parent, wheel.root, world:objects() })
  assert.has_error(function() wheel.pos = { 0, 0 } end, "offset")
  wheel:detach()
  car:destroy()
  wait(1)
  assert.near({ 6, 1 }, wheel.pos)
  assert.same({ "car/wheel", { car } }, { wheel.path, detached })
end)

test("what is attached goes with its parent, and nothing can hold itself", function()
  local bob, hat = world:object("bob"), world:object("hat", { pos = { 5, 5 } })
  hat:attach(bob, { offset = { 0, 0, 2 } })
  assert.equal(vec(0, 0, 2), hat.pos)
  assert.has_error(function() bob:attach(hat) end, "detach")
  bob:destroy()
  assert.is_false(hat.alive)
end)

test("move_to arrives exactly, and stops", function()
  local o = world:object()
  local arrivals = count(o, "arrive")
  o:move_to({ 0, 3 }, { speed = 2 })
  step(44)
  assert.same({ 0, math.pi / 2 }, { #arrivals, o.yaw })
  step()
  assert.same({ { 1 }, vec(0, 3), vec(0, 0) }, { arrivals, o.pos, o.vel })
end)

test("a patrol pauses, loops, and resumes at its leg", function()
  local o, route = world:object(), { { 1, 0 }, { 1, 1 } }
  local arrivals = count(o, "arrive")
  o:patrol(route, { speed = 1, pause = 1 })
  wait(2.5)
  assert.near({ 1, 0.5 }, o.pos)
  o:stop()
  wait(1)
  o:patrol(route, { speed = 1 })
  wait(1.5)
  assert.same({ 1, 2, 1 }, arrivals)
end)

test("a blocked patrol says so once, and goes on when the door opens", function()
  local room, lever = world:room(), world:switch()
  room:wall { from = { 1, -1 }, to = { 1, 1 }, open = lever }
  local o = room:object()
  local blocks, walls, arrivals = count(o, "blocked"), count(o, "wall"), count(o, "arrive")
  o:patrol({ { 2, 0 } }, { speed = 2, loop = false })
  wait(2)
  assert.same({ 1, 1, 0 }, { #blocks, #walls, #arrivals })
  lever.active = true
  wait(1)
  assert.equal(vec(2, 0), o.pos)
end)

test("a press steers for a fifth of a second, and a repeat extends it", function()
  local o = world:object()
  o:steer { speed = 5 }
  press("up")
  wait(1)
  assert.near({ 0, 1 }, o.pos)
  press("left")
  step(3)
  press("left")
  wait(1)
  assert.near({ -1.5, 1 }, o.pos)
  assert.near({ -1, 0 }, o.forward)
end)

test("face turns at once or at a rate", function()
  local o, target = world:object(), world:object { pos = { 0, 2 } }
  o:face(target, { rate = 1 })
  wait(1)
  assert.near(1, o.yaw)
  wait(1)
  assert.near(math.pi / 2, o.yaw)
  o:face { -1, 0 }
  assert.same({ math.pi, math.pi / 2, 2 }, { o.yaw, o:bearing(target), o:distance(target) })
end)

test("drag stops an object, and a lifetime ends it", function()
  local o = world:object { vel = { 0, 2 }, drag = 1, lifetime = 3 }
  wait(1)
  assert.near({ 0, 1 }, o.vel)
  step(59)
  assert.same({ true, vec(0, 0) }, { o.alive, o.vel })
  step()
  assert.is_false(o.alive)
end)

test("a spawn is read in its rezzer's frame, and has its own copy of data", function()
  local order = {}
  world:prefab("shot", { vel = { 2, 0 }, data = { tags = { "a" }, power = 1 } }, function(self)
    order[#order + 1] = self.data.power
    self:on("spawn", function() order[#order + 1] = "spawn" end)
  end)
  local player = world:object { agent = true, pos = { 1, 1 }, yaw = math.pi / 2 }
  local gun = player:object("gun")
  local shot, other = gun:spawn("shot", { pos = { 1, 0 }, data = { power = 2 } }), world:spawn("shot")
  assert.same({ vec(1, 2), vec(0, 2), gun, player }, { shot.pos, shot.vel, shot.rezzer, shot.owner })
  assert.is_true(shot.data.tags ~= other.data.tags)
  step()
  assert.same({ 2, 1, "spawn", "spawn" }, order)
end)

test("spheres collide once, at any speed, if they share a layer", function()
  local ball = world:object { physical = true, vel = { 3000, 0 } }
  local post = world:object { pos = { 50, 0.9 } }
  world:object { pos = { 60, 0 }, layers = 2 }
  world:object { pos = { 70, 1.1 } }
  local met, resting = count(ball, "collide"), count(world:object { agent = true, pos = { 50, 1.5 } }, "collide")
  wait(1)
  assert.same({ { post }, { post } }, { met, resting })
end)

test("what has gone stays readable, and says when it went", function()
  world:prefab("spark", { lifetime = 0 })
  local gun = world:object("gun", { data = { n = 1 } })
  local kept = gun:spawn("spark", { data = { n = 2 } })
  step(2)
  gun:destroy()
  gun = nil -- luacheck: ignore
  for _ = 1, 12 do
    for _ = 1, 400 do world:spawn("spark") end
    step()
  end
  assert.same({ "spark", 2, "gun", 1 }, { kept.name, kept.data.n, kept.rezzer.name, kept.rezzer.data.n })
  kept:destroy()
  kept:damage(1)
  assert.has_error(function() kept:move { 1, 0 } end, "tick 1")
end)

test("a ray meets the first sphere or wall, through portals", function()
  local a, b = world:room("a", { size = { 10, 10 } }), world:room("b", { size = { 10, 10 } })
  world:adjoin(a, b, "north")
  local eye, ball = a:object { pos = { 5, 5 } }, b:object { pos = { 5, 3 }, radius = 1 }
  local hit = world:raycast { room = a, from = eye.pos, direction = { 0, 1 }, ignore = eye }
  assert.same({ ball, b }, { hit.object, hit.room })
  assert.near(7, hit.distance, 1e-8)
  assert.near({ 0, -1 }, hit.normal)
  hit = world:raycast { room = a, from = { 1, 5 }, direction = { 0, 1 }, portals = 0 }
  assert.near({ 1, 10 }, hit.pos)
  assert.is_nil(hit.object)
  assert.is_nil(world:raycast { room = a, from = { 1, 5 }, direction = { 0, 1 }, range = 14 })
  assert.is_true(eye:can_see(ball))
  assert.near(8, eye:distance(ball))
end)

test("a snapped portal goes to the nearest wall and faces away from it", function()
  local room = world:room { map = "#####\n#...#\n#...#\n#####" }
  local portal = room:portal { pos = { 3.8, 1.6 }, snap = true }
  assert.same({ vec(4, 1.6), math.pi }, { portal.pos, portal.yaw })
  portal.pos = { 2, 3.4 }
  assert.same({ vec(2, 3), -math.pi / 2 }, { portal.pos, portal.yaw })
end)

test("vectors are values", function()
  local v = vec(3, 4)
  assert.same({ 5, vec(0.6, 0.8), 11 }, { v:length(), v / 5, v:dot { x = 1, y = 2 } })
  assert.same({ vec(4, 6), vec(6, 8) }, { v + { 1, 2 }, 2 * v })
  assert.same({ vec(-4, 3), vec(0, 0, -4), vec(0, 0) }, { v:rotate(math.pi / 2), v:cross { 1, 0 }, vec():unit() })
  assert.has_error(function() return v + 1 end, "not a vector")
  assert.has_error(function() return v.w end, "no field")
end)

test("a spawn can have a name, and is still listed under its prefab's", function()
  world:prefab("key")
  local options = { name = "gold", x = 3 }
  local gold = world:spawn("key", options)
  assert.same({ gold, "gold", 3 }, { world:get "gold", gold.name, gold.x })
  assert.same({ { gold }, { gold } }, { world:objects("key"), world:objects("gold") })
  assert.same({ name = "gold", x = 3 }, options)
  assert.equal("copy", gold:spawn("key", { name = "copy" }).path)
  assert.has_error(function() world:spawn("key", { name = {} }) end, "`name`")
end)

test("a vector bounces off a normal of any length", function()
  assert.equal(vec(3, 4), vec(3, -4):reflect { 0, 7 })
  assert.near({ 0, -1 }, vec(1, 0):reflect { 1, 1 })
  assert.equal(vec(1, 2), vec(1, 2):reflect { 0, 0 })
end)

test("a method called on the wrong kind says where it belongs", function()
  assert.has_error(function() world:sensor {} end, "obj:sensor(")
  assert.has_error(function() world:object():key("a") end, "world:key(")
end)

test("a detached part is found after its first parent has gone, and not after it has gone itself", function()
  local parent = world:object("parent")
  local part = parent:object("part")
  local tag = part:tag("mark")
  part:detach()
  parent:destroy()
  step()
  assert.same({ part, tag }, { world:get "parent/part", world:get "parent/part/mark" })
  part:destroy()
  assert.equal(nil, world:get "parent/part")
end)

test("a spawn's empty list replaces the prefab's list", function()
  world:prefab("chest", { data = { loot = { "gold" } } })
  assert.same({}, world:spawn("chest", { data = { loot = {} } }).data.loot)
end)

test("each spawn has its own copy of a prefab's data, also if that has a metatable or holds itself", function()
  world:prefab("orc", { data = setmetatable({ stats = { might = 1 } }, { __index = { clan = "red" } }) })
  local chief, grunt = world:spawn("orc", { data = { stats = { might = 5 } } }), world:spawn("orc")
  assert.same({ 5, 1, "red" }, { chief.data.stats.might, grunt.data.stats.might, grunt.data.clan })
  local ring = { bag = {} }
  ring.bag.bearer = ring
  world:prefab("porter", { data = ring })
  local porter = world:spawn("porter")
  assert.equal(porter.data, porter.data.bag.bearer)
end)

test("an option that has been read can be the data of a prefab or a spawn", function()
  local bands = world:param { bands = { low = 0, high = 5 } }.bands
  world:prefab("gauge", { data = bands })
  world:prefab("dial")
  assert.same({ low = 0, high = 5 }, world:spawn("gauge").data)
  assert.same({ low = 0, high = 5 }, world:spawn("dial", { data = bands }).data)
end)
