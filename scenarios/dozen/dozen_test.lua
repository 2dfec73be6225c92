for i = 1, 12 do
  test("grabbing crate " .. i .. " destroys all twelve in one tick", function()
    local ticks = {}
    for _, crate in ipairs(world:objects("crate")) do
      crate:on("destroy", function() ticks[#ticks + 1] = world.tick end)
    end
    world:get("player").pos = world:objects("crate")[i].pos
    press("g")
    step(5)
    assert.equal(12, #ticks)
    assert.equal(ticks[1], ticks[12])
  end)
end

test("grabbing thin air does nothing", function()
  world:get("player").pos = { 1, 1 }
  press("g")
  wait(1)
  assert.equal(12, #world:objects("crate"))
end)

test("a new dozen arrives, and stays", function()
  press("g")
  wait(1)
  assert.equal(0, #world:objects("crate"))
  wait(5)
  assert.equal(12, #world:objects("crate"))
end)
