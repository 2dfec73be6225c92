-- Held keys and momentum: fly over a ridge on limited fuel, and touch down gently on the pad.
local ship = world:object("ship", { pos = { 2, 12 } })
world:object("pad", { pos = { 30, 0 } })
local left, right, up, fuel = world:key("a"), world:key("d"), world:key("w"), 12
world:on("tick", function(dt)
  local push = vec((right.held and 3 or 0) - (left.held and 3 or 0), -2)
  if up.held and fuel > 0 then push, fuel = push + vec(0, 5), fuel - dt end
  ship.vel = ship.vel + push * dt
  local ground = math.abs(ship.x - 16) < 3 and 15 or 0
  if ship.y <= ground then
    world:finish { won = math.abs(ship.x - 30) < 1.5 and math.abs(ship.vel.x) < 1.5 and ship.vel.y > -1.5 }
  end
end)
world:goal("win", function() return world.results and world.results.won end)
