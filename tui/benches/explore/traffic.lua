-- Timing: ten lanes of cars to cross, and one touch ends the game.
local WIDTH, LANES = 12, 10
local road = world:room("road", { size = { WIDTH, LANES + 4 } })
local frog = road:object("frog", { agent = true, radius = 0.3, pos = { 6, 0.5 } })
frog:steer { speed = 3 }

local cars = {}
for lane = 1, LANES do
  for i = 1, 3 do
    local car = road:object("car", { pos = { (i * 4 + lane * 1.3) % WIDTH, lane + 1.5 }, radius = 0.55 })
    cars[#cars + 1] = { object = car, speed = (lane % 2 * 2 - 1) * (2.5 + lane % 3) }
  end
end
world:on("tick", function(dt)
  for _, car in ipairs(cars) do car.object.x = (car.object.x + car.speed * dt) % WIDTH end
end)
frog:on("collide", function() world:finish { won = false } end)
world:goal("win", function() return frog.y > LANES + 3 end)
