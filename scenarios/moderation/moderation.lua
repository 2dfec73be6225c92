-- A griefer among fair players is flagged, blocked and refunded, while a monitor reads the combat log as JSON.
--
-- Try: hold f to fire as fast as the griefer does. Then lower `limit` until the fair players are caught as well.

local cfg = tuning { limit = 600, window = 4, ban = 6 }

world:configure { title = "Moderation" }
world:moderate { limit = cfg.limit, window = cfg.window, block = true, refund = true }

local range = world:room("range", { size = { 28, 12 } })

local bunker = range:object("bunker", { pos = { 22, 6 }, radius = 1.5, glyph = "B", color = "grey" })
bunker:armor { max = 50, persistent = true }
bunker:on("death", function()
  wait(2)
  bunker:damage(-5000, { type = "repair" })
end)

-- A bullet belongs to whoever fired it, and moderation judges owners.
world:prefab("bullet", { radius = 0.1, glyph = "*", impact = { amount = 100, type = "piercing" } })

local function shooter(name, y, gun)
  local self = range:object(name, { agent = true, pos = { 3, y }, glyph = name:sub(1, 1):upper(), color = "green" })
  self:face(bunker)
  self:param("strikes", { max = 5, decay = { delay = 30, amount = 1, every = 10 } })
  gun.prefab, gun.vel = "bullet", { 30, 0 }
  self:emitter("gun", gun)
  return self
end

local burst = world:switch("burst")
world:every("tantrum", 4, function()
  burst.active = true
  wait(1.5)
  burst.active = false
end)

shooter("ada", 10.5, { every = 1 })
shooter("ben", 7.5, { every = 1.3 })
shooter("griefer", 4.5, { every = 0.1, input = burst })
shooter("you", 1.5, { input = world:key("f", nil, "fire") })

-- The ban grows with each strike.
world:on("flag", function(flag)
  local strikes = flag.owner:get "strikes"
  strikes:bump()
  local seconds = cfg.ban * strikes.value
  log(("%s dealt %g to %s: blocked for %g s"):format(flag.owner.name, flag.damage, flag.target.name, seconds))
  flag.owner.color = "red"
  wait(seconds)
  world:unblock(flag.owner)
  flag.owner.color = "green"
end)

-- The monitor knows only what goes out on the combat channel, as a region's own tools would.
local monitor = range:object("monitor", { pos = { 27, 11 }, glyph = "M", color = "cyan" })
monitor:listen(COMBAT_CHANNEL, { id = COMBAT_LOG_ID }, function(message)
  for _, entry in ipairs(json.decode(message.text)) do
    if entry.event == "DAMAGE" and entry.damage > 0 then
      monitor.data[entry.owner] = (monitor.data[entry.owner] or 0) + entry.damage
    end
  end
end)
for _, name in ipairs { "ada", "ben", "griefer", "you" } do
  local id = world:get(name).id
  world:show(name, function() return monitor.data[id] or 0 end)
end
