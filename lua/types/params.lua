---@meta _
-- Params.

---@class ruleyard.ParamSettings
---@field min number The lower bound. Default: `0`.
---@field max number The upper bound.
---@field value number The number. Writing it clamps, and does not restart the delay. Default: `min`.
---@field step number What a plain `bump` adds. Default: `1`.
---@field decay ruleyard.Decay How it moves when left alone.
---@field speed number Scales the decay; 0 holds it. Default: `1`.
---@field bands table<string, number> Names for stretches of its range, each with its lower edge.
---@field hysteresis number How far under an edge it must go to leave a band downwards. Default: `0`.
---Computes its value each tick, after decay.
---@field from fun():number

---@class (partial) ruleyard.ParamOptions: ruleyard.ParamSettings

---A number with bounds, decay and named bands. It is on above `min`.
---@class ruleyard.Param: ruleyard.ParamSettings, ruleyard.Signal
---Where it is in its decay.
---@field state "idle"|"waiting"|"decaying"|"resting"
---@field band string The name of its band; nil under the lowest edge.
local Param = {}

---Adds `amount`, of either sign, or else `step`, and restarts the delay.
---@param amount? number
function Param:bump(amount) end

---A signal that is on while the value is from `low` to `high`.
---@param low number
---@param high number
---@return ruleyard.Within
function Param:within(low, high) end

---A signal that is on while it is in this band.
---@param band string
---@return ruleyard.Within
function Param:in_band(band) end

---Calls `fn` on each event of this name.
---
--- - `band`: It is in another band, or in its first.
--- - `min`: It arrived at `min`.
--- - `max`: It arrived at `max`.
--- - `rise`: It came on.
--- - `fall`: It went off.
--- - `change`: Its value changed.
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.Param, event: "band", fn: fun(new: string, old: string?)): ruleyard.Subscription
---@overload fun(self: ruleyard.Param, event: "min", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Param, event: "max", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Param, event: "rise", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Param, event: "fall", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Param, event: "change", fn: fun(value: number)): ruleyard.Subscription
---@overload fun(self: ruleyard.Param, event: "destroy", fn: fun()): ruleyard.Subscription
function Param:on() end

---Like `on`, for the next such event only.
Param.once = Param.on

---@class ruleyard.WithinSettings
---@field low number The least value.
---@field high number The greatest.
---@field band string The band, if `in_band` made it. Fixed.

---On while a param or a stat is within a range, or in a band.
---@class ruleyard.Within: ruleyard.WithinSettings, ruleyard.Signal

---How a param moves when left alone. Give `amount` with `every`, or `rate`, or `half_life`.
---@class ruleyard.Decay
---@field delay? number Seconds from the last bump until it starts. Default: 2.
---@field toward? number Where it comes to rest, from either side. Default: the param's `min`.
---@field amount? number How far each pulse moves it.
---@field every? number Seconds between pulses.
---@field rate? number How far it moves in a second.
---@field half_life? number Seconds in which it goes half of the way.
---@field autostart? boolean Whether to decay without a first bump. Default: false.
