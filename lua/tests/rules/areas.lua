local function heard(area)
  local events = {}
  for _, event in ipairs { "enter", "leave" } do
    area:on(event, function(object) events[#events + 1] = event .. " " .. object.name end)
  end
  return events
end

test("a plate is on while enough stand on it", function()
  local plate = world:area("plate", { rect = { 0, 0, 2, 2 }, required = 2 })
  local crate = world:object("crate", { physical = true, pos = { 2, 1 } })
  world:object("marker", { pos = { 1, 1 } })
  step()
  assert.equal(1, plate.count)
  assert.is_false(plate.active)
  local player = world:object("player", { agent = true, pos = { 1, 1, 5 } })
  step()
  assert.is_true(plate.active)
  assert.same({ crate, player }, plate:objects())
end)

test("circles and hollow shapes know what they contain", function()
  local pond = world:area { circle = { 0, 0, 5 } }
  local hook = world:area { polygon = { { 0, 0 }, { 4, 0 }, { 4, 1 }, { 1, 1 }, { 1, 4 }, { 0, 4 } } }
  assert.is_true(pond:contains { 3, 4 })
  assert.is_false(pond:contains { 4, 4 })
  assert.is_true(hook:contains { 0.5, 3 })
  assert.is_false(hook:contains { 2, 2 })
end)

test("with a tag, only its bearers count, while it is on", function()
  local goal = world:area { rect = { -1, -1, 1, 1 }, tag = { color = "red", label = "ball" } }
  world:object("keeper", { agent = true })
  local ball = world:object("ball"):tag { color = "red", label = "ball" }
  step()
  assert.equal(1, goal.count)
  ball.input = false
  step()
  assert.equal(0, goal.count)
end)

test("a fast car trips a thin area, and a teleport does not", function()
  local events = heard(world:area { rect = { 10.2, -1, 10.3, 1 } })
  world:object("car", { physical = true, vel = { 300, 0 } })
  local wizard = world:object("wizard", { agent = true })
  step(3)
  wizard.pos = { 20, 0 }
  step(2)
  assert.same({ "enter car", "leave car" }, events)
end)

test("what is destroyed inside leaves", function()
  local events = heard(world:area { circle = { 0, 0, 1 } })
  local crate = world:object("crate", { physical = true })
  step()
  crate:destroy()
  step(3)
  assert.same({ "enter crate", "leave crate" }, events)
end)

test("an area is of its own room", function()
  local plate = world:room("vault"):area { circle = { 0, 0, 1 } }
  local player = world:object("player", { agent = true })
  step()
  assert.equal(0, plate.count)
  assert.is_false(plate:contains(player))
end)

test("a swept sensor catches what passes between two ticks", function()
  local post, counts = world:object("post", { pos = { 10.5, 0 } }), { [true] = 0, [false] = 0 }
  for swept in pairs(counts) do
    post:sensor { range = 0.4, swept = swept }:on("enter", function() counts[swept] = counts[swept] + 1 end)
  end
  world:object("car", { vel = { 30, 0 } }):tag()
  wait(1)
  assert.same({ [true] = 1, [false] = 0 }, counts)
end)

test("a moving portal swallows what it passes over", function()
  local a, b = world:room("a", { size = { 20, 10 } }), world:room("b", { size = { 40, 10 } })
  a:portal("maw", { pos = { 2, 5 }, vel = { 3, 0 }, one_way = true, to = b:portal("exit", { pos = { 10, 5 } }) })
  a:object { pos = { 6, 5 } }
  for i = 1, 10 do a:object { pos = { 8 + i * 0.37, 5 }, vel = { -2, 0 } } end
  local aside = a:object { pos = { 6, 8 } }
  wait(4)
  assert.equal(11, #b:objects())
  assert.equal(a, aside.room)
end)

test("a wrong shape is refused, with a fix", function()
  local function refuses(options, text) assert.has_error(function() world:area(options) end, text) end
  refuses({ polygon = { { 0, 0 }, { 2, 2 }, { 2, 0 }, { 0, 2 } } }, "from point 1 and from point 3")
  refuses({ polygon = { { 0, 0 }, { 1, 1 }, { 2, 2 } } }, "one line")
  refuses({ polygon = { { 0, 0 }, { 1, 1 } } }, "from 3")
  refuses({}, "no shape")
  refuses({ rect = { 0, 0, 1, 1 }, circle = { 0, 0, 1 } }, "more than one shape")
  refuses({ rect = { 0, 0, 1 } }, "{ x1, y1, x2, y2 }")
  refuses({ circle = { 0, 0, -1 } }, "`radius` cannot be -1")
end)

test("a polygon may touch itself at a corner, but not cross itself there", function()
  for _, polygon in ipairs {
    { { 0, 0 }, { 1, 1 }, { 2, 2 }, { 2, 0 }, { 1, 1 }, { 0, 2 } },
    { { 0, 0 }, { 1, 1 }, { 1, 1 }, { 2, 2 }, { 2, 0 }, { 0, 2 } },
  } do
    local _, problem = pcall(world.area, world, { polygon = polygon })
    assert.is_true(tostring(problem):find("crosses itself") ~= nil)
  end
  local bow = world:area { polygon = { { 0, 0 }, { 1, 1 }, { 2, 0 }, { 2, 2 }, { 1, 1 }, { 0, 2 }, { 0, 0 } } }
  assert.same({ true, false }, { bow:contains { 1.8, 1 }, bow:contains { 1, 1.8 } })
end)

test("writing another shape replaces the old one, and it counts again", function()
  local area = world:area { rect = { 2, 2, 1, 1 } }
  local events = heard(area)
  local crate = world:object("crate", { solid = true, pos = { 1.5, 1.5 } })
  step(2)
  area.circle = { 9, 9, 1 }
  assert.is_nil(area.rect)
  assert.same({ "outside" }, area:why(crate))
  step()
  assert.same({ "enter crate", "leave crate" }, events)
end)

test("a tag that is on for a moment is counted for one tick, on a part too", function()
  local goal = world:area { circle = { 0, 0, 1 }, tag = { label = "ball" } }
  local events = heard(goal)
  local ball = world:object("player"):object("ball"):tag { label = "ball", input = false }
  step(2)
  ball.input = true
  ball.input = false
  step(3)
  assert.same({ "enter ball", "leave ball" }, events)
end)

test("travel by `move`, through a portal, trips an area on the way", function()
  local a, b = world:room("a", { size = { 10, 10 } }), world:room("b", { size = { 10, 10 } })
  world:adjoin(a, b, "east")
  local first = heard(a:area { circle = { 8, 5, 1 } })
  local second = heard(b:area { polygon = { { 1, 4 }, { 2, 4 }, { 1, 6 } } })
  a:object("car", { agent = true, pos = { 1, 5 } }):move { 18, 0 }
  step()
  assert.same({ "enter car", "leave car" }, first)
  assert.same(first, second)
end)

test("a swept sensor goes by where both were at each moment, for one tick", function()
  local car = world:object("car", { pos = { -5, 0 } })
  local eye = car:sensor { range = 0.5, swept = true }
  local sign = world:object("sign", { pos = { -2, 0.3 } }):tag()
  local crossing = world:object("crossing", { pos = { 0, -5 } })
  local early = world:object("early", { pos = { 3, -1 } })
  crossing:tag()
  early:tag()
  car.vel, crossing.vel, early.vel = { 300, 0 }, { 0, 300 }, { 0, 300 }
  step()
  car.vel, crossing.vel, early.vel = { 0, 0 }, { 0, 0 }, { 0, 0 }
  local seen = eye:detected()
  assert.same({ 2, "crossing", "sign" }, { #seen, seen[1].object.name, seen[2].object.name })
  assert.near(0.3, seen[2].distance)
  assert.same({}, eye:why(sign))
  step()
  assert.is_false(eye.active)
end)

test("a moving portal lets what outruns it go, and a jump takes nothing in", function()
  local a, b = world:room("a", { size = { 40, 10 } }), world:room("b", { size = { 40, 10 } })
  local maw = a:portal("maw", { pos = { 2, 5 }, vel = { 3, 0 }, to = b:portal("exit", { pos = { 10, 5 } }) })
  local hare, stone = a:object { pos = { 2.01, 5 }, vel = { 4, 0 } }, a:object { pos = { 4.95, 5.5 } }
  local far = a:object { pos = { 20, 5 } }
  wait(1)
  assert.near({ 5, 5 }, maw.pos, 1e-6)
  assert.near({ 10.05, 4.5 }, stone.pos, 1e-6)
  maw.pos = { 25, 5 }
  step()
  assert.same({ a, b, a }, { hare.room, stone.room, far.room })
end)
