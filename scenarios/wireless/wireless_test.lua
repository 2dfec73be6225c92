local function assert_all_fly_at(speed)
  local drones = world:objects("drone")
  assert.is_true(#drones >= 3)
  for _, drone in ipairs(drones) do
    assert.near({ speed, 0 }, drone.vel, 1e-6)
  end
end

test("new drones pick up the signal", function()
  wait(0.5)
  assert_all_fly_at(0.3 * 12)
end)

test("the dial reaches drones in flight, and those made later", function()
  wait(0.5)
  press("up")
  press("up")
  wait(0.5)
  assert_all_fly_at(0.5 * 12)
  wait(1.25)
  assert.equal(4, #world:objects("drone"))
  assert_all_fly_at(0.5 * 12)
end)

test("cutting the power stops them all, and restoring it starts them", function()
  wait(0.5)
  press("x")
  wait(0.5)
  assert_all_fly_at(0)
  press("x")
  wait(0.5)
  assert_all_fly_at(0.3 * 12)
end)
