-- One dial sets the speed of drones that did not exist when it was wired: a tag and a sensor as an analog wire.
--
-- Try: Up and Down turn the dial, and x cuts the transmitter. Left alone, the dial drifts back to cruising speed.

local cfg = tuning { top_speed = 12, cruise = 0.3 }

world:configure { title = "Wireless" }

local field = world:room("field", { size = { 40, 10 } })

local dial = world:param("dial", {
  max = 1,
  value = cfg.cruise,
  step = 0.1,
  decay = { delay = 3, rate = 0.1, toward = cfg.cruise },
})
world:key("up", function() dial:bump() end, "faster")
world:key("down", function() dial:bump(-dial.step) end, "slower")

-- AND passes on the smaller of its values: the dial's while the power is on, and nothing while it is off.
local mast = field:object("mast", { pos = { 20, 9 }, glyph = "Y", color = "cyan" })
local power = mast:switch("power", { active = true, toggle_on = world:key("x", nil, "power") })
mast:tag("transmitter", { color = "cyan", label = "throttle", input = AND(power, dial) })

world:prefab("drone", { glyph = ">", color = "yellow" }, function(drone)
  local radio = drone:sensor("radio", { color = "cyan", label = "throttle", range = math.huge })
  radio:on("change", function(throttle) drone.vel = { throttle * cfg.top_speed, 0 } end)
  drone:on("wall", function() drone:destroy() end)
end)

for lane = 1, 3 do
  local pad = field:object("pad" .. lane, { pos = { 1, 2 * lane }, glyph = "=", color = "grey" })
  pad:emitter { prefab = "drone", every = 1.5 + lane / 2, pos = { 1, 0 }, max_alive = 3 }
end
