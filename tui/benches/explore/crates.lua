-- A pushing puzzle that lives wholly in Lua tables: three crates, and no object at all.
local LEVEL = {
  "########",
  "#...#..#",
  "#.c..c.#",
  "#..#...#",
  "#x.c.#x#",
  "#@.x...#",
  "########",
}
local function mark(x, y) return LEVEL[y]:sub(x, x) end

local here, crates, spots = {}, {}, {}
for y, row in ipairs(LEVEL) do
  for x = 1, #row do
    if mark(x, y) == "@" then here.x, here.y = x, y end
    if mark(x, y) == "c" then crates[x .. "," .. y] = true end
    if mark(x, y) == "x" then spots[#spots + 1] = x .. "," .. y end
  end
end

for key, way in pairs { left = { -1, 0 }, right = { 1, 0 }, up = { 0, -1 }, down = { 0, 1 } } do
  world:key(key, function()
    local x, y = here.x + way[1], here.y + way[2]
    if mark(x, y) == "#" then return end
    if crates[x .. "," .. y] then
      local beyond = (x + way[1]) .. "," .. (y + way[2])
      if mark(x + way[1], y + way[2]) == "#" or crates[beyond] then return end
      crates[x .. "," .. y], crates[beyond] = nil, true
    end
    here.x, here.y = x, y
  end)
end

world:goal("win", function() return crates[spots[1]] and crates[spots[2]] and crates[spots[3]] end)
