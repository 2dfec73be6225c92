---@meta _
-- Effects, stats and cooldowns.

---@class ruleyard.EffectTypeSettings
---@field duration number Seconds. Without it, an effect lasts until it is destroyed.
---@field max_stacks integer Each further `apply` adds a stack, up to this. Default: `1`.
---What a further `apply` does to the time left. Default: `"reset"`.
---@field refresh "reset"|"extend"|"keep"|"pandemic"
---@field per_source boolean Whether each source has an effect of its own. Default: `false`.
---@field group string What `has`, `dispel`, `immune` and `diminish` know it by, beside its name. Default: its name.
---@field immune string[] The names and groups that the object resists while this lasts.
---@field diminish ruleyard.Diminish Shortens a group's successive applications to one object.

---@class (partial) ruleyard.EffectTypeOptions: ruleyard.EffectTypeSettings

---The definition of the effects of one name.
---@class ruleyard.EffectType: ruleyard.EffectTypeSettings, ruleyard.Component

---Diminishing returns.
---@class ruleyard.Diminish
---What each duration is multiplied by. The last repeats, and 0 is resisted. Default: `{ 1, 0.5, 0.25, 0 }`.
---@field steps? number[]
---@field reset? number The count starts afresh this many seconds after the last one ended. Default: 18.

---The options of `apply`.
---@class ruleyard.Application
---@field source? ruleyard.Object What applies it.
---@field duration? number Seconds, in place of the definition's.

---@class ruleyard.EffectSettings
---@field stacks integer How many stacks it has.
---@field remaining number Seconds left; nil if it has no end.
---@field source ruleyard.Object What applied it last, or nil.
---@field data table A table for the script's own use.

---An effect on its object. What it holds goes when it ends.
---@class ruleyard.Effect: ruleyard.EffectSettings, ruleyard.Mount, ruleyard.Component
---@field group string Its group, or else its name.
local Effect = {}

---Calls `fn` with what is said on a channel. `filter` may be left out.
---@param channel integer
---@param filter ruleyard.MessageFilter
---@param fn fun(message: ruleyard.Message)
---@return ruleyard.Listener
---@overload fun(self: ruleyard.Effect, channel: integer, fn: fun(message: ruleyard.Message)): ruleyard.Listener
function Effect:listen(channel, filter, fn) end

---@class ruleyard.StatSettings
---@field base number Its value with no modifier. Default: `0`.
---@field min number The least value.
---@field max number The greatest value.

---@class (partial) ruleyard.StatOptions: ruleyard.StatSettings

---A number that is worked out from a base and its modifiers. It is on unless it is 0.
---@class ruleyard.Stat: ruleyard.StatSettings, ruleyard.Signal
local Stat = {}

---The modifiers that count, oldest first.
---@return ruleyard.Modifier[]
function Stat:why() end

---A signal that is on while the value is from `low` to `high`.
---@param low number
---@param high number
---@return ruleyard.Within
function Stat:within(low, high) end

---@class ruleyard.ModifierSettings
---@field add number What it adds to the base. Default: `0`.
---@field mul number What it multiplies the sum by. Default: `1`.
---@field set number The value that it gives the stat outright.
---@field input ruleyard.Wire It counts while this is on. Default: `true`.

---@class (partial) ruleyard.ModifierOptions: ruleyard.ModifierSettings

---A change to the stat whose name it has.
---@class ruleyard.Modifier: ruleyard.ModifierSettings, ruleyard.Component
---@field stat ruleyard.Stat The stat that it changes, or nil.
---@field holder any What it was made on.

---@class ruleyard.CooldownSettings
---@field duration number The seconds that one charge takes to come back.
---@field charges integer The most charges that it holds. Default: `1`.
---@field ready integer How many are ready. Default: `charges`.
---@field remaining number Seconds until the next comes back, or 0. Writing 0 brings one back at once.

---@class (partial) ruleyard.CooldownOptions: ruleyard.CooldownSettings

---Charges that come back one at a time. It is on while one is ready, and its value is how many are.
---@class ruleyard.Cooldown: ruleyard.CooldownSettings, ruleyard.Signal
local Cooldown = {}

---Spends a charge, and says whether there was one.
---@return boolean
function Cooldown:use() end
