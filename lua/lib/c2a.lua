-- `ruleyard.c2a`: reading Combat 2 Armor from outside. It runs as a script's own module would.

---@type table<string, function>
local native = select(2, ...)

local c2a = { parse = native.parse, explain = native.explain }

local ANSWER_SECONDS = 2

---Asks armor one question, under the name of its filter.
---@param reader any
---@param target any
---@param filter string
---@param question string
---@return string?
local function ask(reader, target, filter, question)
  local answer
  local listener = reader:listen(C2A_CHANNEL, { id = target.id }, function(message)
    local subject, text = string.match(message.text, "^([^:]*):(.*)$")
    if subject == question then answer = text end
  end)
  reader:say(C2A_CHANNEL, question, { as = filter, to = target })
  wait_until(function() return answer or not reader.alive end, ANSWER_SECONDS)
  listener:destroy()
  return reader.alive and answer or nil
end

---@param reader any
---@param id string
---@param reply fun(line: string)
local function check(reader, id, reply)
  local target = native.object_with_id(id)
  if not target then return reply("no object has the id " .. id) end
  local found = c2a.parse(target.description)
  if not found then return reply(target.name .. " has no Combat 2 Armor") end
  local edition = ask(reader, target, found.filter, "c2a-type")
  if not edition then return reply(target.name .. " does not answer") end
  reply(string.format("%s: C2A %s, %s, %d of %d points", target.name, found.version, edition, found.points, found.max))
  local rules = ask(reader, target, found.filter, "c2a-rules")
  if rules and rules ~= "" then
    reply("rules: " .. rules)
    for line in string.gmatch(c2a.explain(rules), "[^\n]+") do reply("  " .. line) end
  end
  local consumables = rules and ask(reader, target, found.filter, "c2a-cons")
  if consumables and consumables ~= "" then reply("consumables: " .. consumables) end
end

---Has `reader` answer `check UUID` on channel 1, in the log and to the sender on that channel.
---@param reader any
---@return any
function c2a.reader(reader)
  return reader:listen(1, function(message)
    local id = string.match(message.text, "^%s*check%s+(%S+)%s*$")
    if not id then return end
    check(reader, string.lower(id), function(line)
      log(line)
      if message.sender and reader.alive then reader:say(1, line, { to = message.sender }) end
    end)
  end)
end

return c2a
