local function signs()
  local function green(name) return world:get(name).color == "green" end
  return { green "at-least-3", green "exactly-3", green "from-2-to-4" }
end

test("each sign is right for all 32 ways to light the lamps", function()
  world:get("autoplay").active = false
  step()
  for pattern = 0, 31 do
    local lit = 0
    for i = 1, 5 do
      local bit = pattern >> (i - 1) & 1
      world:get("lamp" .. i .. "/lit").active = bit == 1
      lit = lit + bit
    end
    step(2)
    assert.same({ lit >= 3, lit == 3, lit >= 2 and lit <= 4 }, signs())
  end
end)

test("the lamps play by themselves until a key takes over", function()
  local flips = 0
  for i = 1, 5 do
    world:get("lamp" .. i .. "/lit"):on("change", function() flips = flips + 1 end)
  end
  wait(20.5)
  assert.is_true(flips > 5)

  flips = 0
  for i = 1, 5 do
    press(tostring(i))
    wait(4)
    assert.equal(i, flips)
  end
end)
