-- Clicks: each flips a lamp and its neighbours on a board of three by three, and all must be lit.
local board = world:room("board", { size = { 3, 3 } })
local lamps = {}
for i = 0, 8 do
  lamps[i] = board:object("lamp", { pos = { i % 3 + 0.5, i // 3 + 0.5 } }):switch("lit")
end
world:on("click", function(point)
  local x, y = math.floor(point.x), math.floor(point.y)
  if x < 0 or x > 2 or y < 0 or y > 2 then return end
  for i = 0, 8 do
    if math.abs(i % 3 - x) + math.abs(i // 3 - y) <= 1 then lamps[i]:toggle() end
  end
end)
world:goal("win", function()
  for i = 0, 8 do
    if not lamps[i].active then return false end
  end
  return true
end)
