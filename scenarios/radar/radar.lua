-- What each scan mask finds: one of every kind of object round a dish, with keys to change the mask and the arc.
--
-- Try: press m until the mask is PASSIVE | SCRIPTED, and select dish/radar to see why the crate is left out.

world:configure { title = "Radar" }

local MASKS = {
  { "AGENT | ACTIVE | PASSIVE", AGENT | ACTIVE | PASSIVE },
  { "AGENT", AGENT },
  { "ACTIVE", ACTIVE },
  { "PASSIVE", PASSIVE },
  { "SCRIPTED", SCRIPTED },
  { "PASSIVE | SCRIPTED", PASSIVE | SCRIPTED },
  { "PASSIVE | SCRIPTED | DAMAGEABLE", PASSIVE | SCRIPTED | DAMAGEABLE },
}
local ARCS = { 180, 90, 45 } -- degrees to either side

local KINDS = {
  { name = "visitor", glyph = "V", agent = true },
  { name = "rock", glyph = "R" },
  { name = "sign", glyph = "S", script = "idle" },
  { name = "beacon", glyph = "B", script = "active" },
  { name = "crate", glyph = "C", physical = true },
  { name = "pump", glyph = "P", physical = true, script = "idle" },
  { name = "log", glyph = "L", physical = true, moving = true },
  { name = "go-kart", glyph = "G", physical = true, script = "idle", moving = true },
  { name = "target", glyph = "T", script = "idle", health = 100 },
}

local CENTRE = vec(12, 12)
local field = world:room("field", { size = { 24, 24 } })

local things = {}
for i, kind in ipairs(KINDS) do
  local outwards = vec(1, 0):rotate((i - 1) / #KINDS * 2 * math.pi)
  things[i] = field:object(kind.name, {
    pos = CENTRE + outwards * 7,
    glyph = kind.glyph,
    color = "grey",
    agent = kind.agent,
    physical = kind.physical,
    script = kind.script,
    health = kind.health,
  })
  if kind.moving then things[i]:patrol({ CENTRE + outwards * 9.9, CENTRE + outwards * 4.2 }, { speed = 1.7 }) end
end

local dish = field:object("dish", { pos = CENTRE, glyph = "Y", color = "cyan" })
local radar = dish:scanner("radar", { every = 0.25, range = 11 })

local function light_up(results)
  for _, thing in ipairs(things) do thing.color = "grey" end
  for _, result in ipairs(results) do result.object.color = "green" end
end
radar:on("sensor", light_up)
radar:on("no_sensor", function() light_up {} end)

-- A selector steps to its next output on each rise of `cycle`.
local mask = dish:selector("mask", { outputs = #MASKS, cycle = world:key("m", nil, "mask") })
for i, choice in ipairs(MASKS) do
  mask:output(i):on("rise", function() radar.type = choice[2] end)
end

local arc = dish:selector("arc", { outputs = #ARCS, cycle = world:key("a", nil, "arc") })
for i, degrees in ipairs(ARCS) do
  arc:output(i):on("rise", function() radar.arc = math.rad(degrees) end)
end

world:key("left", function() dish.yaw = dish.yaw + math.rad(20) end, "turn")
world:key("right", function() dish.yaw = dish.yaw - math.rad(20) end, "turn")

world:show("mask", function() return MASKS[mask.selected][1] end)
world:show("arc", function() return ARCS[arc.selected] .. "°" end)
