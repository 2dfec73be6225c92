-- At least, exactly and between: counting sensors and gates answer three questions about five lamps.
--
-- Try: the keys 1 to 5 flip the lamps. Until you press one, a randomizer does.

world:configure { title = "Three lights" }

local stage = world:room("stage", { size = { 24, 9 } })

-- Paints `object` in `color` while `signal` is on.
local function shine(object, signal, color)
  signal:on("rise", function() object.color = color end)
  signal:on("fall", function() object.color = "grey" end)
end

local autoplay = world:switch("autoplay", { active = true })
local dice = world:randomizer("dice", { outputs = 5, every = 1, input = autoplay })

for i = 1, 5 do
  local lamp = stage:object("lamp" .. i, { pos = { 4 * i, 6.5 }, glyph = tostring(i), color = "grey" })
  local lit = lamp:switch("lit", { toggle_on = dice:output(i) })
  lamp:tag { color = "yellow", input = lit }
  shine(lamp, lit, "yellow")
  world:key(tostring(i), function()
    autoplay.active = false
    lit:toggle()
  end, "lamp")
end

-- A sensor only knows "at least". An upper bound is a second sensor, turned round by NOT.
local judge = stage:object("judge", { pos = { 12, 4.5 }, glyph = "?" })
local function at_least(n)
  return judge:sensor("at-least-" .. n, { color = "yellow", range = 12, required = n, output = "count" })
end
local two, three, four, five = at_least(2), at_least(3), at_least(4), at_least(5)

local function sign(name, glyph, x, signal)
  shine(stage:object(name, { pos = { x, 2 }, glyph = glyph, color = "grey" }), signal, "green")
  world:show(name, function() return signal.active end)
end
sign("at-least-3", ">", 6, three)
sign("exactly-3", "=", 12, AND(three, NOT(four)))
sign("from-2-to-4", "~", 18, AND(two, NOT(five)))
