-- The even swarm by hand, with a linked list for each cell: luajit by_hand.lua TAGS TICKS, for at most 300 ticks.
-- It prints the rises, the detections, the seconds of one tick, and the value of the last sensor.
-- luacheck: std luajit
local floor = math.floor
local tags, ticks = tonumber(arg[1]), tonumber(arg[2])
local bodies, side = tags + floor(tags / 10), math.sqrt(tags * math.pi * 100 / 8 / 8)

local seed = 12345
local function random()
  seed = seed * 16807 % 2147483647
  return seed / 2147483647
end

local xs, ys, dxs, dys, colors, next_in_cell, was_on, values = {}, {}, {}, {}, {}, {}, {}, {}
for i = 1, bodies do
  xs[i], ys[i] = random() * side, random() * side
  dxs[i], dys[i], colors[i] = random() * 6 - 3, random() * 6 - 3, floor(random() * 8)
  next_in_cell[i], was_on[i], values[i] = 0, false, 0
end

-- Five spare cells on each side hold whatever drifts out.
local across = floor(side / 10) + 10
local first_in_cell = {}
local function cell_of(i) return (colors[i] * across + floor(ys[i] / 10) + 4) * across + floor(xs[i] / 10) + 5 end

local rises, detections, dt, began = 0, 0, 1 / 30, os.clock()
for _ = 1, ticks do
  for i = 1, bodies do xs[i], ys[i] = xs[i] + dxs[i] * dt, ys[i] + dys[i] * dt end
  for cell = 1, 8 * across * across do first_in_cell[cell] = 0 end
  for tag = 1, tags do
    local cell = cell_of(tag)
    next_in_cell[tag] = first_in_cell[cell]
    first_in_cell[cell] = tag
  end
  detections = 0
  for sensor = tags + 1, bodies do
    local x, y, own, count, most = xs[sensor], ys[sensor], cell_of(sensor), 0, 0
    for middle = own - across, own + across, across do
      for cell = middle - 1, middle + 1 do
        local tag = first_in_cell[cell]
        while tag ~= 0 do
          local east, north = xs[tag] - x, ys[tag] - y
          local square = east * east + north * north
          if square <= 100 then
            count = count + 1
            if square > most then most = square end
          end
          tag = next_in_cell[tag]
        end
      end
    end
    local on = count >= 8
    if on and not was_on[sensor] then rises = rises + 1 end
    was_on[sensor], values[sensor], detections = on, on and math.sqrt(most) or 0, detections + count
  end
end
print(rises, detections, (os.clock() - began) / ticks, values[bodies])
