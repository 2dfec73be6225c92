-- The bank's guards and cameras. This module reloads on save, like the script that requires it.

local security = {}

world:prefab("dart", { radius = 0.1, glyph = "'", color = "red", lifetime = 2 })

-- An eye on `holder` that feeds `alarm` while it sees the thief, also through a doorway.
local function watch(holder, alarm, range, degrees)
  local eye = holder:sensor("eye", {
    color = "red",
    label = "thief",
    range = range,
    arc = math.rad(degrees),
    line_of_sight = true,
    portals = 1,
  })
  holder:every("report", 0.1, function()
    if eye.active then alarm:bump(5) end
  end)
  return eye
end

-- A camera that sweeps from side to side, and is blind without `power`.
function security.camera(room, pos, alarm, power)
  local camera = room:object("camera", { pos = pos, yaw = -math.pi / 2, glyph = "C", color = "red" })
  watch(camera:chip("circuit", { enable = power }), alarm, 9, 25)
  camera:every("sweep", 0.1, function()
    if power.active then camera.yaw = -math.pi / 2 + math.sin(world.time) end
  end)
end

-- A guard who patrols the cells marked `stops`, halts to watch the thief, and shoots once the alarm is not quiet.
function security.guard(room, name, stops, alarm, stats)
  local route = {}
  for i, stop in ipairs(stops) do route[i] = room:find(stop)[1] end

  local guard = room:object(name, { agent = true, pos = route[1], glyph = "G", color = "red" })
  local function patrol() guard:patrol(route, { speed = stats.speed, pause = 1 }) end
  patrol()

  local eye = watch(guard, alarm, stats.sight, stats.arc)
  eye:on("enter", function(seen)
    guard:stop()
    guard:face(seen.object, { rate = 3 })
  end)
  eye:on("fall", function()
    wait(1.5)
    if eye.active then return end
    guard:stop()
    patrol()
  end)

  guard:every("shoot", 0.8, function()
    if eye.active and alarm.band ~= "quiet" then
      guard:spawn("dart", { vel = { 14, 0 }, impact = { amount = stats.damage, type = "poison" } })
    end
  end)
end

return security
