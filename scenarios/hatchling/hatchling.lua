-- Raise a chick over several days: a time of day, needs that grow by themselves, and a saved game.
--
-- Try: run it with `--saved-game chick.jsonl`, quit, change `hunger`, and run it again. It is the chick that you left.

local cfg = tuning {
  day = 24, -- seconds
  hunger = 4, -- food lost in an hour awake, of 100
  boredom = 4, -- fun, likewise
  meal = 30,
}
local hour = cfg.day / 24

world:configure { title = "Hatchling" }

local pen = world:room("pen", { size = { 12, 8 } })
local pet = pen:object("pet", { agent = true, pos = { 6, 4 }, glyph = "o" })

-- A decay that needs no first bump, and makes no pause after one.
local function drift(per_hour, toward)
  return { rate = per_hour / hour, toward = toward, delay = 0, autostart = true }
end

-- Age drives the clock, and its bands are the stages of life.
-- It is a param, not a sum on `world.time`, so that editing `day` changes the pace and not the age.
local age = pet:param("age", { decay = drift(1, 1e6), bands = { chick = 0, young = 48, grown = 120 } })
local clock = world:param("clock", { max = 24, value = 8, from = function() return (8 + age.value) % 24 end })
local day = clock:within(7, 21)

local food = pet:param("food", { max = 100, value = 80, decay = drift(cfg.hunger), bands = { hungry = 0, fed = 40 } })
local fun = pet:param("fun", { max = 100, value = 80, decay = drift(cfg.boredom), bands = { bored = 0, amused = 30 } })

-- Sleep and fever both change how fast the needs fall. As modifiers of one stat, neither has to know of the other.
local pace = pet:stat("pace", { base = 1 })
pace:on("change", function(value) food.speed, fun.speed = value, value end)

world:effect("fever", { duration = 12 * hour }, function(fever)
  fever:modify("pace", { mul = 1.5 })
  fever:every("ache", hour, function() pet:damage(3, { label = "fever" }) end)
end)

pet:every("checkup", hour, function()
  if not food.active then
    pet:apply "fever"
  elseif not pet:has "fever" and pet.health < pet.max_health then
    pet:damage(-2, { label = "rest" })
  end
end)

-- Of several transitions that are on, the first wins, so bedtime comes before all else.
local content = AND(food:in_band "fed", fun:in_band "amused")
local mood = pet:machine("mood", { start = "happy", states = {
  happy = function(state)
    state:when(NOT(day), "asleep")
    state:when(NOT(content), "grumpy")
  end,
  grumpy = function(state)
    state:when(NOT(day), "asleep")
    state:when(content, "happy")
  end,
  asleep = function(state)
    state:modify("pace", { mul = 0.25 })
    state:when(day, "happy")
  end,
} })

world:key("f", function()
  if mood.state == "asleep" then return log("it is asleep") end
  if food.value > 90 then pet:apply "fever" end -- from overeating
  food:bump(cfg.meal)
end, "feed")

world:key("g", function()
  if mood.state == "asleep" or pet:has "fever" then return log("it is in no state to play") end
  fun:bump(30)
  food:bump(-5)
end, "game")

local glyphs = { chick = "o", young = "O", grown = "(O)" }
age:on("band", function(stage) pet.glyph = glyphs[stage] end)
day:on("change", function() pen.light = day.active and 1 or 0.3 end)
pet:on("death", function() world:finish { days = age.value // 24 } end)

world:show("day", function() return ("%d, %02d:00"):format((8 + age.value) // 24 + 1, clock.value // 1) end)
world:show("pet", function() return ("%s, %s, health %d"):format(age.band, mood.state, pet.health) end)

world:goal("grown up", function() return age.band == "grown" end) -- for `ruleyard explore`
