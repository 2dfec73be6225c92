local station = world:get "station"

test("everyone gets across within a minute, and nobody sinks into another", function()
  step()
  local walkers = station:objects "walker"
  assert.equal(200, #walkers)
  for second = 1, 60 do
    wait(1)
    local one = walkers[second * 3]
    for _, other in ipairs(walkers) do assert.is_true(other == one or one:distance(other) > 0.95 * 2 * one.radius) end
    local crossed = 0
    for _, walker in ipairs(walkers) do crossed = crossed + (walker.data.trips and 1 or 0) end
    if crossed == #walkers then return end
  end
  error("some are still on their way")
end)
