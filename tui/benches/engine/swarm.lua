-- Drifting tags, and a tenth as many drifting sensors, which each detect about eight. `shape` makes the world awkward
-- and keeps that number. peers.rs and by_hand.lua do the work of the even shape, and find the same two numbers.
local cfg = tuning { n = 10000, moving = 1.0, shape = "even" }

local COLORS = { "blue", "purple", "pink", "red", "orange", "yellow", "green", "cyan" }
local tags = math.floor(cfg.n)
local groups = ({ clusters = 100, labels = 10000, rooms = 1000 })[cfg.shape] or 1
local colors = cfg.shape == "labels" and 1 or #COLORS
local side = math.sqrt(tags / groups * math.pi * 100 / 8 / colors)

local seed = 12345
local function random()
  seed = seed * 16807 % 2147483647
  return seed / 2147483647
end

local rooms = {}
for i = 1, cfg.shape == "rooms" and groups or 0 do rooms[i] = world:room() end

local function drifter(i, of)
  local x, y, vel = random() * side, random() * side, { random() * 6 - 3, random() * 6 - 3 }
  local color, group = COLORS[math.floor(random() * colors) + 1], i % groups
  if cfg.shape == "clusters" then x, y = x + group % 10 * 1e5, y + group // 10 * 1e5 end
  if cfg.shape == "outlier" and i == 1 then x = 1e9 end
  -- In a small patch, fast things would scatter and leave nothing to detect.
  if groups > 1 then vel = { vel[1] / 100, vel[2] / 100 } end
  local object = world:object { pos = { x, y }, vel = i / of <= cfg.moving and vel or nil, room = rooms[group + 1] }
  return object, color, cfg.shape == "labels" and "group " .. group or nil
end

for i = 1, tags do
  local object, color, label = drifter(i, tags)
  object:tag { color = color, label = label }
end

local sensors, rises = {}, 0
local function count_rise() rises = rises + 1 end
for i = 1, tags // 10 do
  local object, color, label = drifter(i, tags // 10)
  local range = 10
  if cfg.shape == "ranges" then range = i <= 2 and math.huge or 0.1 * 280 ^ (i % 100 / 99) end
  sensors[i] = object:sensor { color = color, label = label, range = range, required = 8, output = "range" }
  sensors[i]:on("rise", count_rise)
end

world:on("finish", function()
  local detections = 0
  for _, sensor in ipairs(sensors) do detections = detections + sensor.count end
  world:finish { rises = rises, detections = detections }
end)
