local function found_after(key)
  press(key)
  wait(0.5)
  local names = {}
  for _, result in ipairs(world:get("dish/radar"):detected()) do
    assert.equal("green", result.object.color)
    names[#names + 1] = result.name
  end
  table.sort(names)
  return table.concat(names, " ")
end

test("m goes through the masks and back to the first", function()
  assert.equal("visitor", found_after "m")
  assert.equal("beacon go-kart log", found_after "m")
  assert.equal("crate pump rock sign target", found_after "m")
  assert.equal("beacon go-kart", found_after "m")
  assert.equal("beacon go-kart pump rock sign target", found_after "m")
  assert.equal("target", found_after "m")
  assert.equal("beacon crate go-kart log pump rock sign target visitor", found_after "m")
end)

-- The things stand 40 degrees apart, from the visitor due east.
test("a narrows the arc, which turns with the dish", function()
  assert.equal("go-kart rock sign target visitor", found_after "a")
  assert.equal("rock target visitor", found_after "a")
  assert.equal("rock visitor", found_after "left")
  assert.equal("rock sign visitor", found_after "left")
  assert.equal("grey", world:get("target").color)
end)
