---@meta _
-- Tags and sensors.

---@class ruleyard.TagSettings
---@field color ruleyard.Color One of the eight colours. Fixed. Default: `"green"`.
---@field label string Any text. Letter case matters, and `""` is no label. Fixed.
---@field input ruleyard.Wire It can be detected only while this is on. The value is its strength. Default: `true`.
---@field offset ruleyard.Vector Where it sits on its object. Default: `{ 0, 0, 0 }`.

---@class (partial) ruleyard.TagOptions: ruleyard.TagSettings

---Marks its object for sensors of the same colour and label.
---@class ruleyard.Tag: ruleyard.TagSettings, ruleyard.Component

---@class ruleyard.SensorSettings
---@field color ruleyard.Color The colour of the tags that it detects. Fixed. Default: `"green"`.
---@field label string Their label. With none, it detects only tags that have none. Fixed.
---@field range number The farthest, in metres. `math.huge` covers the room. Default: `5`.
---@field min_range number The nearest. Default: `0`.
---@field arc number Radians to each side of its facing, so `math.pi` is all round. Default: `math.pi`.
---@field yaw number Its facing, from its object's. Default: `0`.
---@field offset ruleyard.Vector Where it sits on its object. Default: `{ 0, 0, 0 }`.
---@field same_layer boolean Whether the two objects must share a layer. Default: `false`.
---@field required integer How many tags turn it on. Default: `1`.
---What its `value` means. Default: `"strength"`.
---@field output "strength"|"range"|"closeness"|"count"
---@field line_of_sight boolean Whether walls hide tags. Default: `false`.
---@field portals integer How many portals in a row it sees through. Default: `0`.
---@field route boolean Whether it hears: distance is the length of the route. Default: `false`.
---@field swept boolean Whether it also detects what passed within range between two ticks. Default: `false`.

---@class (partial) ruleyard.SensorOptions: ruleyard.SensorSettings

---Detects tags. It is on while it detects at least `required`.
---@class ruleyard.Sensor: ruleyard.SensorSettings, ruleyard.Signal
---@field count integer How many tags it detects.
local Sensor = {}

---What it detects, nearest first.
---@return ruleyard.Detection[]
function Sensor:detected() end

---The names of the conditions that a tag fails; none if it is detected.
---@param tag ruleyard.Tag
---@return string[]
function Sensor:why(tag) end

---Calls `fn` on each event of this name.
---
--- - `enter`: It began to detect a tag.
--- - `leave`: It ceased to, for whatever reason. Each `enter` gets exactly one.
--- - `rise`: It came on.
--- - `fall`: It went off.
--- - `change`: Its value changed.
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.Sensor, event: "enter", fn: fun(seen: ruleyard.Detection)): ruleyard.Subscription
---@overload fun(self: ruleyard.Sensor, event: "leave", fn: fun(seen: ruleyard.Detection)): ruleyard.Subscription
---@overload fun(self: ruleyard.Sensor, event: "rise", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Sensor, event: "fall", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Sensor, event: "change", fn: fun(value: number)): ruleyard.Subscription
---@overload fun(self: ruleyard.Sensor, event: "destroy", fn: fun()): ruleyard.Subscription
function Sensor:on() end

---Like `on`, for the next such event only.
Sensor.once = Sensor.on

---A tag that a sensor detects.
---@class ruleyard.Detection
---@field tag ruleyard.Tag The tag.
---@field object ruleyard.Object The tag's object.
---@field distance number Metres along the line of sight, or the route.
---@field pos ruleyard.Vec Where the tag is; through a portal, where it seems to be from the sensor's room.
---@field strength number The value of the tag's input.

---@class ruleyard.AreaSettings
---@field rect number[] Two opposite corners: `{ x1, y1, x2, y2 }`.
---@field circle number[] `{ x, y, radius }`.
---@field polygon ruleyard.Vector[] Its corners, in order round its edge.
---@field required integer How many objects turn it on. Default: `1`.
---@field tag { color: ruleyard.Color?, label: string? } Has it count only the objects that have such a tag on.
---@field color ruleyard.Paint Its colour on the map.
---@field data table A table for the script's own use. Default: `{}`.

---@class (partial) ruleyard.AreaOptions: ruleyard.AreaSettings

---A part of a room's floor. It is on while at least `required` objects are on it.
---@class ruleyard.Area: ruleyard.AreaSettings, ruleyard.Signal
---@field count integer How many objects it counts. This is also its `value`.
---@field room ruleyard.Room The room that it is in.
local Area = {}

---What it counts, oldest first.
---@return ruleyard.Object[]
function Area:objects() end

---Whether a point of its room, or an object of any sort, is in it now.
---@param target ruleyard.Target
---@return boolean
function Area:contains(target) end

---The names of the conditions that an object fails; none if it counts.
---@param object ruleyard.Object
---@return string[]
function Area:why(object) end

---Calls `fn` on each event of this name.
---
--- - `enter`: It began to count an object.
--- - `leave`: It ceased to, for whatever reason. Each `enter` gets exactly one.
--- - `rise`: It came on.
--- - `fall`: It went off.
--- - `change`: Its value changed.
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.Area, event: "enter", fn: fun(object: ruleyard.Object)): ruleyard.Subscription
---@overload fun(self: ruleyard.Area, event: "leave", fn: fun(object: ruleyard.Object)): ruleyard.Subscription
---@overload fun(self: ruleyard.Area, event: "rise", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Area, event: "fall", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Area, event: "change", fn: fun(value: number)): ruleyard.Subscription
---@overload fun(self: ruleyard.Area, event: "destroy", fn: fun()): ruleyard.Subscription
function Area:on() end

---Like `on`, for the next such event only.
Area.once = Area.on
