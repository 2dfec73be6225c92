-- Each tick spawns moving objects with a tag and a sensor, and destroys those that were spawned a second before.
local cfg = tuning { per_tick = 200 }
local side = math.sqrt(cfg.per_tick * 450)

world:prefab("spark", function(spark)
  spark:tag()
  spark:sensor()
end)

local living, spawned = {}, 0
world:on("tick", function()
  for _ = 1, cfg.per_tick do
    local slot = spawned % math.floor(cfg.per_tick * 30) + 1
    if living[slot] then living[slot]:destroy() end
    living[slot] = world:spawn("spark", {
      pos = { math.random() * side, math.random() * side },
      vel = { math.random() * 6 - 3, math.random() * 6 - 3 },
    })
    spawned = spawned + 1
  end
end)

world:on("finish", function() log(spawned) end)
