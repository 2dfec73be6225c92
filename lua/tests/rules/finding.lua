for _, room_count in ipairs { 2, 20 } do
  test(("`objects` agrees with a look at each object, in %d rooms"):format(room_count), function()
    local rooms, made = {}, {}
    for i = 1, room_count do rooms[i] = world:room() end
    world:prefab("orc")
    local function pick(list) return list[math.random(#list)] end
    for _ = 1, 600 do
      local room, name = pick(rooms), pick { "orc", "orc", "imp", "boss" .. math.random(40) }
      local spawned = math.random(2) == 1
      local object = spawned and room:spawn("orc", { name = name }) or room:object(name)
      object:object(name)
      made[#made + 1] = { object = object, prefab = spawned and "orc" }
      local other, change = pick(made).object, math.random(8)
      if change == 1 then other:destroy() end
      if change == 2 and other.alive then other.room = pick(rooms) end
      if change == 3 then step() end

      local holder, wanted, expected = pick { world, room }, pick { name, "orc", false } or nil, {}
      for _, one in ipairs(made) do
        local is_named = not wanted or one.object.name == wanted or one.prefab == wanted
        if one.object.alive and is_named and (holder == world or one.object.room == holder) then
          expected[#expected + 1] = one.object
        end
      end
      assert.same(expected, holder:objects(wanted))
    end
  end)
end

test("a message to an id reaches the living object that has it", function()
  local id, heard = "89574eed-53b1-4441-a85b-2b75d0facfd9", {}
  local sender = world:object()
  for life = 1, 2 do
    local receiver = world:object { id = id }
    receiver:listen(1, function() heard[#heard + 1] = life end)
    sender:say(1, "", { to = id })
    step()
    receiver:destroy()
  end
  assert.same({ 1, 2 }, heard)
end)
