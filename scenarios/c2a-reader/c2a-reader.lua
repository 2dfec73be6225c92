-- Find Combat 2 Armor by scan, then ask it for its type and rules over the wire, as a Second Life weapon would.
--
-- Try: walk past the objects, and press f to fire at the nearest. In the console (:), `/1 check` and an id asks too.

local c2a = require "ruleyard.c2a"

world:configure { title = "C2A reader" }

local range = world:room("range", { size = { 36, 12 } })

local function exhibit(name, x, armor)
  range:object(name, { pos = { x, 8 }, glyph = name:sub(1, 1):upper(), color = "orange" }):armor(armor)
end
exhibit("barrel", 4, { max = 3 })
exhibit("tank", 12, { max = 50, rules = "acid|*2,F5|cold,poison,psychic|*0|L|C300|?|C100" })
exhibit("wall", 20, { max = 200, rules = "explosive|*3|?|D2", persistent = true })
exhibit("mech", 28, { max = 80, size = { 2, 2, 4 }, rules = "Z|0|*|$0,*0.1|Z|1|*|*2", consumables = { 3 } })

-- This one can be hurt, so the scan finds it, but it has no descriptor.
range:object("dummy", { pos = { 8, 8 }, glyph = "D", color = "grey", health = 100 })

local player = range:object("player", { agent = true, pos = { 8, 5 }, glyph = "@" })
player:steer { speed = 6 }

-- The ready-made reader, for `/1 check`. The rest of this file does the same by hand.
c2a.reader(range:object("kiosk", { pos = { 1, 1 }, glyph = "?", color = "cyan" }))

local scanner = player:scanner("finder", { every = 0.5, range = 6, type = PASSIVE | SCRIPTED | DAMAGEABLE })
local notes = player.data -- what each object has told us, by its name

scanner:on("sensor", function(results)
  for _, found in ipairs(results) do
    local descriptor = c2a.parse(found.object.description)
    if descriptor and not notes[found.name] then
      notes[found.name] = {}
      log(("found %s, %d of %d points, id %s"):format(found.name, descriptor.points, descriptor.max, found.id))
      -- Armor only answers a sender whose name is the filter in its descriptor.
      player:say(C2A_CHANNEL, "c2a-type", { to = found.object, as = descriptor.filter })
      player:say(C2A_CHANNEL, "c2a-rules", { to = found.object, as = descriptor.filter })
    end
  end
end)

player:listen(C2A_CHANNEL, function(message)
  local topic, answer = message.text:match("^c2a%-(%a+):(.*)")
  if not notes[message.name] or not topic then return end
  notes[message.name][topic] = answer
  if topic == "type" then
    log(message.name, "is", answer)
  else
    for line in c2a.explain(answer):gmatch("[^\n]+") do log(message.name, "-", line) end
  end
end)

world:key("f", function()
  local nearest = scanner:detected()[1]
  if nearest then nearest.object:damage(100, { type = "acid", source = player, from = player.pos }) end
end, "fire acid")
