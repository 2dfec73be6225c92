---@meta _
-- Rooms, walls and portals.

---@class ruleyard.RoomSettings
---@field size ruleyard.Vector Walls it in, from (0, 0) to this corner.
---@field map string Its plan as text: a metre a character, `#` solid, north at the top.
---@field gravity number In metres a second, each second. Above 0, the room has a floor at z = 0. Default: `0`.
---@field light number How brightly the map draws it, from 0 to 1. Default: `1`.
---@field color ruleyard.Paint Its colour on the map.
---@field data table A table for the script's own use. Default: `{}`.

---@class (partial) ruleyard.RoomOptions: ruleyard.RoomSettings

---A space with its own coordinates, joined to others only by portals.
---@class ruleyard.Room: ruleyard.RoomSettings, ruleyard.Holder
local Room = {}

---Makes an object.
---@param name string
---@param options? ruleyard.ObjectOptions
---@return ruleyard.Object
---@overload fun(self: ruleyard.Room, options?: ruleyard.ObjectOptions): ruleyard.Object
function Room:object(name, options) end

---Makes a wall. A straight wall, or with `open` a door.
---@param name string
---@param options? ruleyard.WallOptions
---@return ruleyard.Wall
---@overload fun(self: ruleyard.Room, options?: ruleyard.WallOptions): ruleyard.Wall
function Room:wall(name, options) end

---Makes a portal. An opening that leads to another portal, in any room.
---@param name string
---@param options? ruleyard.PortalOptions
---@return ruleyard.Portal
---@overload fun(self: ruleyard.Room, options?: ruleyard.PortalOptions): ruleyard.Portal
function Room:portal(name, options) end

---Makes an area. A part of the floor that counts what is on it.
---@param name string
---@param options? ruleyard.AreaOptions
---@return ruleyard.Area
---@overload fun(self: ruleyard.Room, options?: ruleyard.AreaOptions): ruleyard.Area
function Room:area(name, options) end

---Makes an object from a prefab, in this room.
---@param prefab string
---@param options? ruleyard.SpawnOptions
---@return ruleyard.Object
function Room:spawn(prefab, options) end

---Its living objects, or those of one name, oldest first.
---@param name? string
---@return ruleyard.Object[]
function Room:objects(name) end

---Its portals, oldest first.
---@return ruleyard.Portal[]
function Room:portals() end

---Its walls and doors, oldest first.
---@return ruleyard.Wall[]
function Room:walls() end

---The centres of the cells of `map` that hold this character.
---@param character string
---@return ruleyard.Vec[]
function Room:find(character) end

---Whether a point is inside a wall or outside the room.
---@param pos ruleyard.Vector
---@return boolean
function Room:solid_at(pos) end

---@class ruleyard.WallSettings
---@field from ruleyard.Vector One end. Required.
---@field to ruleyard.Vector The other end. Required.
---@field open ruleyard.Wire While it is on, the wall is not there.

---@class (partial) ruleyard.WallOptions: ruleyard.WallSettings

---A straight wall, or with `open` a door.
---@class ruleyard.Wall: ruleyard.WallSettings, ruleyard.Component
---@field room ruleyard.Room The room that it is in.

---@class ruleyard.PortalSettings
---@field pos ruleyard.Vector The middle of the opening. Default: `{ 0, 0, 0 }`.
---@field vel ruleyard.Vector Metres a second. What its front passes over crosses it. Default: `{ 0, 0, 0 }`.
---@field yaw number The way that it faces. It is entered from that side only. Default: `0`.
---@field pitch number `math.pi / 2` is a hole in the floor, and `-math.pi / 2` one in the ceiling. Default: `0`.
---@field width number Metres across. Default: `2`.
---@field height number Metres up. Without it, an upright portal has no limit and a hole is square.
---@field to ruleyard.Portal|string The far portal, or its path.
---@field one_way boolean Whether the far portal does not lead back. Default: `false`.
---@field vanish boolean Whether both ends go once an agent has passed. Default: `false`.
---@field open ruleyard.Wire While it is off, nothing passes and nothing is seen through it. Default: `true`.
---@field snap boolean Puts it on the nearest wall, facing away. Default: `false`.
---@field room ruleyard.Room The room that it is in. Its path stays when it is moved. Default: its maker.
---@field data table A table for the script's own use. Default: `{}`.

---@class (partial) ruleyard.PortalOptions: ruleyard.PortalSettings

---An opening that leads to another portal, in any room.
---@class ruleyard.Portal: ruleyard.PortalSettings, ruleyard.Component
local Portal = {}

---Calls `fn` on each event of this name.
---
--- - `cross`: An object went in.
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.Portal, event: "cross", fn: fun(crossing: ruleyard.Crossing)): ruleyard.Subscription
---@overload fun(self: ruleyard.Portal, event: "destroy", fn: fun()): ruleyard.Subscription
function Portal:on() end

---Like `on`, for the next such event only.
Portal.once = Portal.on

---An object's passage through a portal.
---@class ruleyard.Crossing
---@field object ruleyard.Object What crossed.
---@field portal ruleyard.Portal The portal that it went into.
---@field from ruleyard.Room The room that it left.
---@field to ruleyard.Room The room that it came to.

---The options of `raycast`.
---@class ruleyard.Ray
---@field from ruleyard.Vector Where it starts.
---@field direction ruleyard.Vector Which way it goes.
---@field room? ruleyard.Room The room of `from`. Default: `main`.
---@field range? number How far it goes. Default: without end.
---@field portals? integer How many portals it may pass. Default: 8.
---@field ignore? ruleyard.Object|ruleyard.Object[] What it passes through.

---What a ray met.
---@class ruleyard.RayHit
---@field object? ruleyard.Object The object; nil for a wall.
---@field room ruleyard.Room The room in which it ended.
---@field pos ruleyard.Vec The place, in that room.
---@field normal ruleyard.Vec The direction straight out of the surface.
---@field distance number Metres along the ray.

---The options of `route`.
---@class ruleyard.Trip
---@field from ruleyard.Target Where it starts: a point, an object or a portal.
---@field to ruleyard.Target Where it ends.
---@field room? ruleyard.Room The room of a point `from`. Default: `main`.
---@field to_room? ruleyard.Room The room of a point `to`. Default: the room of `from`.
---@field radius? number How far it keeps from walls. Default: 0.

---A way on the floor.
---@class ruleyard.Route
---@field length number Metres in all.
---@field steps ruleyard.RouteStep[] Each bend, each portal that is entered, and the end.

---Where a straight step of a route ends.
---@class ruleyard.RouteStep
---@field room ruleyard.Room The room.
---@field pos ruleyard.Vec The place, in that room.
---@field portal? ruleyard.Portal The portal that is entered there.
