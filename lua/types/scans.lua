---@meta _
-- Scans and scanners.

---In a scan's `type`: players and characters.
AGENT = 1

---In a scan's `type`: objects that are physical and moving, or have an active script.
ACTIVE = 2

---In a scan's `type`: the other objects.
PASSIVE = 4

---In a scan's `type`: objects with a script. It leaves out agents, whatever it is joined to.
SCRIPTED = 8

---In a scan's `type`: narrows the rest of the mask to what can be hurt.
DAMAGEABLE = 32

---What a scan looks for.
---@class ruleyard.ScanOptions
---@field range? number The farthest, in metres, up to the world's `scan_range`, which is the default.
---@field named? string Only objects of exactly this name.
---@field id? string Only the object with this id.
---@field type? integer A mask. Default: `AGENT | ACTIVE | PASSIVE`.
---@field arc? number Radians to each side of forward. Default: `math.pi`, which is all round.
---@field line_of_sight? boolean Whether walls hide objects. Default: false.
---@field portals? integer How many portals in a row it sees through. Default: 0.

---@class ruleyard.ScannerSettings
---@field every number Seconds between scans. The first comes after one period. Default: `1`.
---@field range number The farthest, in metres, up to the world's `scan_range`. Default: the most.
---@field named string Only objects of exactly this name. Default: `""`.
---@field id string Only the object with this id. Default: `""`.
---@field type integer A mask. Default: `AGENT | ACTIVE | PASSIVE`.
---@field arc number Radians to each side of forward. Default: `math.pi`.
---@field line_of_sight boolean Whether walls hide objects. Default: `false`.
---@field portals integer How many portals in a row it sees through. Default: `1`.

---@class (partial) ruleyard.ScannerOptions: ruleyard.ScannerSettings

---Scans again and again. It is on while its last scan found something.
---@class ruleyard.Scanner: ruleyard.ScannerSettings, ruleyard.Signal
---@field count integer How many objects its last scan found.
local Scanner = {}

---The results of its last scan.
---@return ruleyard.Found[]
function Scanner:detected() end

---The names of the conditions that an object fails; none if it would be found.
---@param object ruleyard.Object
---@return string[]
function Scanner:why(object) end

---Calls `fn` on each event of this name.
---
--- - `sensor`: A scan found these.
--- - `no_sensor`: A scan found nothing.
--- - `rise`: It came on.
--- - `fall`: It went off.
--- - `change`: Its value changed.
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.Scanner, event: "sensor", fn: fun(results: ruleyard.Found[])): ruleyard.Subscription
---@overload fun(self: ruleyard.Scanner, event: "no_sensor", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Scanner, event: "rise", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Scanner, event: "fall", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Scanner, event: "change", fn: fun(value: number)): ruleyard.Subscription
---@overload fun(self: ruleyard.Scanner, event: "destroy", fn: fun()): ruleyard.Subscription
function Scanner:on() end

---Like `on`, for the next such event only.
Scanner.once = Scanner.on

---An object that a scan found.
---@class ruleyard.Found
---@field object ruleyard.Object The object.
---@field name string Its name.
---@field id string Its id.
---@field pos ruleyard.Vec Where it was; through a portal, where it seemed to be from the scan's room.
---@field distance number Metres along the line of sight.
---@field type integer What it is, as a mask.
