-- Three keys for three doors, known only to Lua, among coins and a clock that are no help.
local maze = world:room("maze", { map = [[
  #################################
  #P..o.....#o....o...#....o.....2#
  #.#######.#.#######.#.#########.#
  #.#o....#...#.....#.A.#o......#.#
  #.#.###.#####.###.###.#.#####.#.#
  #...#o#..o....#1#..o#...#o..#..o#
  #.###.#########.###.#####.#.###.#
  #o....B.#....o#....o#o..........#
  #######.#.###.#########.###.###.#
  #o.3#o#...#o#..o....#.....#.#o..#
  #.###.#####.#######.#####.#.#C###
  #o....o.............#..o..#.#..X#
  #################################
]] })
local function at(mark) return maze:find(mark)[1] end

local player = maze:object("player", { agent = true, radius = 0.3, pos = at "P" })
player:steer { speed = 5 }

local coins, keys, out = 0, {}, false
for _, pos in ipairs(maze:find "o") do
  local coin = maze:object("coin", { pos = pos, radius = 0.2 })
  coin:on("collide", function() coins = coins + 1; coin:destroy() end)
end
for i, mark in ipairs { "A", "B", "C" } do
  local across = mark == "C" and vec(0.5, 0) or vec(0, 0.5)
  local door = maze:wall("door", { from = at(mark) - across, to = at(mark) + across })
  maze:object("key", { pos = at(tostring(i)), radius = 0.2 }):on("collide", function() keys[i] = true end)
  maze:object("lock", { pos = at(mark), radius = 0.6 }):on("collide", function() door.open = keys[i] or false end)
end
maze:object("exit", { pos = at "X" }):on("collide", function() out = true end)

world:show("clock", function() return ("%.1f"):format(world.time) end)
world:show("coins", function() return coins end)
world:goal("win", function() return out end)
