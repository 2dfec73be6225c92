---@meta ruleyard.c2a
-- Reading Combat 2 Armor from outside.

local c2a = {}

---What armor says of itself in its object's description.
---@class ruleyard.Descriptor
---@field version string The version of C2A.
---@field filter string The name that it answers to.
---@field lba boolean Whether it takes LBA messages.
---@field points integer Its points, rounded down.
---@field max integer Its most points, rounded.

---The descriptor anywhere in a text, or nil.
---@param description string
---@return ruleyard.Descriptor?
function c2a.parse(description) end

---Rules in plain English, a line for each row.
---@param rules string
---@return string
function c2a.explain(rules) end

---Makes an object answer `check UUID` on channel 1, by asking that armor. The answer goes to the log, and back to the
---sender.
---@param object ruleyard.Object
---@return ruleyard.Listener
function c2a.reader(object) end

return c2a
