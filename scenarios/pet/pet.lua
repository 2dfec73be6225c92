-- Keep an apple happy: three params that you raise with the arrow keys, and that decay when you stop.
--
-- Try: press Left a few times, then change `amount` below and save. The apple shrinks on at the new pace.

local cfg = tuning { patience = 2 } -- seconds from the last press until decay starts

world:configure { title = "Pet apple" }

local bowl = world:room("bowl", { size = { 14, 9 } })
local apple = bowl:object("apple", { pos = { 7, 4.5 }, glyph = "@" })

-- Each param decays in one of the three ways: in pulses, at a steady rate, or by half-lives.
local size = apple:param("size", {
  max = 10,
  decay = { delay = cfg.patience, amount = 0.5, every = 0.25 },
})
local ripeness = apple:param("ripeness", {
  max = 10,
  decay = { delay = cfg.patience, rate = 1 },
  bands = { green = 0, yellow = 4, red = 7 },
})
local love = apple:param("love", {
  max = 10,
  decay = { delay = cfg.patience, half_life = 3 },
})

world:key("left", function() size:bump() end, "feed")
world:key("right", function() ripeness:bump() end, "sun")
world:key("up", function() love:bump() end, "stroke")

-- A value can drive something directly, or choose among a few looks through its bands.
size:on("change", function(value) apple.radius = 0.5 + value / 4 end)
ripeness:on("band", function(band) apple.color = band end)

-- Food alone, or love alone, is not enough for bliss. Hysteresis stops the mood from flickering on an edge.
local mood = apple:param("mood", {
  max = 10,
  from = function() return (size.value + love.value) / 2 end,
  bands = { sulky = 0, content = 3, blissful = 7 },
  hysteresis = 0.5,
})
mood:on("band", function(band) log("the apple is", band) end)

world:show("mood", function() return mood.band end)

world:goal("bliss", function() return mood.band == "blissful" end) -- for `ruleyard explore`
