local dash = world:cooldown("dash", { duration = 2, charges = 2 })

test("a second use does not put off the first charge", function()
  dash:use()
  wait(1.5)
  assert.same({ true, false, false }, { dash:use(), dash:use(), dash.active })
  assert.near(0.5, dash.remaining)
  wait(0.5)
  assert.same({ 1, 1, 2 }, { dash.ready, dash.value, dash.remaining })
  wait(2)
  assert.same({ 2, 0 }, { dash.ready, dash.remaining })
end)

test("a task that has waited it out finds it ready", function()
  local shot, fired = world:cooldown { duration = 0.5 }, 0
  world:task(function()
    while shot:use() do
      fired = fired + 1
      wait(0.5)
    end
  end)
  wait(10)
  assert.equal(20, fired)
end)

test("charges do not drift, and several may come in a tick", function()
  local ammo = world:cooldown { duration = 0.01, charges = 1000, ready = 0 }
  wait(3)
  assert.equal(300, ammo.ready)
end)

test("it rises as a charge comes back", function()
  local rose
  dash:on("rise", function() rose = world.time end)
  dash.ready = 0
  wait(5)
  assert.near(2, rose)
end)

test("the time waited counts when the duration changes, and can be cut short", function()
  dash.ready = 0
  wait(1)
  dash.duration = 5
  assert.near(4, dash.remaining)
  dash.remaining = 0
  assert.same({ 1, 5 }, { dash.ready, dash.remaining })
  dash.remaining = 1
  wait(1)
  assert.equal(2, dash.ready)
end)

test("bad input", function()
  for text, options in pairs {
    ["`duration` is missing"] = {},
    ["`duration` cannot be -1"] = { duration = -1 },
    ["`duration` cannot be NaN"] = { duration = 0 / 0 },
    ["`charges` cannot be 0"] = { duration = 1, charges = 0 },
  } do
    assert.has_error(function() world:cooldown(options) end, text)
  end
  dash:destroy()
  assert.is_false(dash:use())
end)
