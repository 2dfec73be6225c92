local thief, alarm, gallery = world:get "thief", world:get "alarm", world:get "gallery"

-- Walks legs such as "up 6, right 3", in metres, and returns the name of the room where they end.
-- A leg of "rest 5" lasts as long as five metres would.
local function walk(legs)
  for key, metres in legs:gmatch("(%a+) (%d+)") do
    for _ = 1, tonumber(metres) do
      if key ~= "rest" then press(key) end
      wait(0.2)
    end
  end
  return thief.room.name
end

local function dismiss(name) world:get(name):destroy() end

local function play_on()
  while not world.results do step() end
  return world.results
end

test("a careful thief wins, by the keys alone", function()
  assert.equal("office", walk "rest 15, up 3, right 9, up 2")
  walk "left 5, up 2, down 2, right 9, up 1, down 1, left 4"
  assert.equal(thief, world:get("keycard").parent)
  assert.equal("lobby", walk "down 2")
  assert.equal("gallery", walk "right 9, down 3, right 3")
  assert.equal("vault", walk "up 1, right 16, down 1, right 5")
  assert.equal("lobby", walk "right 5")
  walk "up 3, left 4"
  assert.same({ "won", 100 }, { play_on().result, thief.health })
end)

test("standing in the porter's way loses", function()
  walk "up 2, right 4"
  assert.same({ result = "lost", why = "the guards got you" }, play_on())
end)

test("staying under the camera brings the police", function()
  dismiss "warden"
  thief.room, thief.pos = gallery, { 10.5, 4.5 }
  assert.same({ result = "lost", why = "the police are here" }, play_on())
end)

test("the fuse box blinds the camera", function()
  dismiss "warden"
  thief.room, thief.pos = world:get "office", { 8.5, 3.5 }
  walk "right 2"
  thief.room, thief.pos = gallery, { 10.5, 4.5 }
  wait(20)
  assert.equal(0, alarm.value)
end)

test("the vault needs the keycard, and a silent alarm", function()
  dismiss "warden"
  dismiss "camera"
  thief.room, thief.pos = gallery, { 18.5, 3.5 }
  assert.equal("gallery", walk "right 3")
  alarm:bump(70)
  step(2)
  world:get("keycard"):attach(thief, { offset = { 0, 0 } })
  assert.equal("gallery", walk "right 3")
  wait(3)
  assert.equal("vault", walk "right 3")
end)

test("a guard sees through a doorway", function()
  local warden = world:get "warden"
  warden:stop()
  warden.pos, warden.yaw = { 3.5, 3.5 }, math.pi
  thief.pos = { 20.5, 4.5 }
  step(2)
  assert.is_true(warden:get("eye").active)
end)
