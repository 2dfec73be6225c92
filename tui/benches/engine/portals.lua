-- Sixteen rooms joined edge to edge, with six walls in each. 4,000 tags move through them, and half carry a sensor.
local cfg = tuning { portals = 1, line_of_sight = false }
local SIDE = 40

local function point(side) return vec(math.random() * side, math.random() * side) end

local rooms, sensors = {}, {}
for i = 0, 15 do rooms[i] = world:room { size = { SIDE, SIDE } } end
for i = 0, 15 do
  world:adjoin(rooms[i], rooms[i // 4 * 4 + (i + 1) % 4], "east")
  world:adjoin(rooms[i], rooms[(i + 4) % 16], "north")
  for _ = 1, 6 do
    local from = point(30) + vec(2, 2)
    rooms[i]:wall { from = from, to = from + point(6) }
  end
end

for i = 1, 4000 do
  local object = rooms[i % 16]:object { pos = point(SIDE), vel = point(6) - vec(3, 3) }
  object:tag()
  if i <= 2000 then
    sensors[i] = object:sensor { range = 6, portals = math.floor(cfg.portals), line_of_sight = cfg.line_of_sight }
  end
end

world:on("finish", function()
  local detections = 0
  for _, sensor in ipairs(sensors) do detections = detections + sensor.count end
  log(detections)
end)
