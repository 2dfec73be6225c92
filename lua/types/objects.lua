---@meta _
-- Objects.

---A point in the same room, an object or a portal.
---@alias ruleyard.Target ruleyard.Vector|ruleyard.Object|ruleyard.Portal

---Why an object cannot follow its order.
---@alias ruleyard.Reason "wall"|"no_route"|"unseen"|"gone"

---@class ruleyard.ObjectSettings
---@field pos ruleyard.Vector Where it is in its room. Writing it teleports. Default: `{ 0, 0, 0 }`.
---@field x number `pos.x`, as a number that can be written. Default: `0`.
---@field y number `pos.y`, likewise. Default: `0`.
---@field z number `pos.z`, likewise. Default: `0`.
---@field vel ruleyard.Vector Metres a second. Default: `{ 0, 0, 0 }`.
---@field yaw number Radians anticlockwise from east. Default: `0`.
---@field pitch number Radians upwards. Default: `0`.
---@field forward ruleyard.Vector `yaw` and `pitch` as a direction. Default: `{ 1, 0, 0 }`.
---@field room ruleyard.Room The room that it is in. Writing it teleports. Default: `main`.
---Where a part is held, in its parent's frame: x ahead, y to the left. Default: `{ 0, 0, 0 }`.
---@field offset ruleyard.Vector
---Its size for collisions and on the map. Unless it is solid, walls take it as a point. Default: `0.5`.
---@field radius number
---One of the depth layers 1 to 7, or the span `{ 2, 4 }`, `{ 4, 6 }` or `{ 2, 6 }`. Default: `4`.
---@field layers integer|integer[]
---A player or a character: physical, with 100 health, and not destroyed by death. Default: `false`.
---@field agent boolean
---@field physical boolean Whether it falls and collides. Default: `false`.
---Whether it is a disc that keeps clear of walls and pushes other solids. It counts as physical. Default: `false`.
---@field solid boolean
---@field mass number How hard it is to push, if it is solid. `math.huge` cannot be pushed. Default: `1`.
---@field worn boolean Whether, as a part of an agent, it scans as an attachment. Default: `false`.
---Whether, as a part, it is set down when its parent is destroyed, and lives on. Default: `false`.
---@field drop boolean
---How scans class it. Armor, a listener or a scanner makes it `"active"`. Default: `"none"`.
---@field script "none"|"idle"|"active"
---@field id string A UUID in lower case. Fixed. Default: from seed and path.
---@field owner ruleyard.Object Who answers for its hits. Default: its root.
---@field description string Free text. Armor keeps its descriptor here. Default: `""`.
---@field data table A table for the script's own use. Default: `{}`.
---@field health number Makes it damageable. With armor, it is the armor's points.
---@field max_health number How far it can be healed. Default: first health.
---@field impact ruleyard.Impact Makes it a projectile.
---@field lifetime number Seconds left until it is destroyed.
---@field drag number Speed lost each second, in metres a second. Default: `0`.
---@field speed number The pace of `steer` and of orders, in metres a second. Default: `1`.
---@field glyph string Its mark on the map, up to four columns wide. A wider one is not used.
---@field color ruleyard.Paint Its colour on the map.

---@class (partial) ruleyard.ObjectOptions: ruleyard.ObjectSettings

---A thing with a place.
---@class ruleyard.Object: ruleyard.ObjectSettings, ruleyard.Mount
---@field parent ruleyard.Object What it is a part of, or nil.
---@field root ruleyard.Object Its outermost parent, or itself.
---@field rezzer ruleyard.Object The object that spawned it, or nil.
local Object = {}

---Makes a part, held at `offset` and `yaw` in this object's frame.
---@param name string
---@param options? ruleyard.ObjectOptions
---@return ruleyard.Object
---@overload fun(self: ruleyard.Object, options?: ruleyard.ObjectOptions): ruleyard.Object
function Object:object(name, options) end

---Spawns an object that is no part, with `pos`, `vel` and `yaw` read in this one's frame.
---@param prefab string
---@param options? ruleyard.SpawnOptions
---@return ruleyard.Object
function Object:spawn(prefab, options) end

---Makes it a part of `parent`, at `offset` and `yaw`, perhaps `worn` or with `drop`. Its path stays.
---@param parent ruleyard.Object
---@param options? { offset: ruleyard.Vector?, yaw: number?, worn: boolean?, drop: boolean? }
function Object:attach(parent, options) end

---Frees it, with the room, place and velocity that it has.
function Object:detach() end

---Travels at once, through portals and along walls.
---@param delta ruleyard.Vector
function Object:move(delta) end

---Heads straight for a point or an object, at `speed`, until `arrive` or `blocked`.
---@param target ruleyard.Target
---@param options? { speed: number? }
function Object:move_to(target, options) end

---Goes to a point or an object by the shortest route, at `speed`. `room` is that of a point.
---@param target ruleyard.Target
---@param options? { room: ruleyard.Room?, speed: number? }
function Object:go_to(target, options) end

---Goes from point to point. Given again after `stop`, it resumes at the same leg.
---@param points ruleyard.Target[]
---@param options? ruleyard.Patrol
function Object:patrol(points, options) end

---Lets the arrow keys drive it, for as long as they are held.
---@param options? ruleyard.Steering
function Object:steer(options) end

---Turns to a target at once, or at `rate` radians a second, tracking it until `stop`.
---@param target ruleyard.Target
---@param options? { rate: number? }
function Object:face(target, options) end

---Ends `move_to`, `go_to`, `patrol` and `face`. With none of them to end, it sets `vel` to 0.
function Object:stop() end

---The yaw that would face a target; nil if it is in another room and out of sight.
---@param target ruleyard.Target
---@return number?
function Object:bearing(target) end

---Metres to a target; `math.huge` if it is in another room and out of sight.
---@param target ruleyard.Target
---@return number
function Object:distance(target) end

---Whether a line, through portals if need be, reaches a target.
---@param target ruleyard.Target
---@return boolean
function Object:can_see(target) end

---The objects that match now, nearest first.
---@param options? ruleyard.ScanOptions
---@return ruleyard.Found[]
function Object:scan(options) end

---Sends it a hit, for the next Damage phase. A negative amount heals.
---@param amount number
---@param options? ruleyard.HitOptions
function Object:damage(amount, options) end

---Makes a stat: a number that modifiers change. One named `speed` is the pace of its orders.
---@param name string
---@param options? ruleyard.StatOptions
---@return ruleyard.Stat
function Object:stat(name, options) end

---Applies an effect, or adds a stack to it. Returns it, or nil if it was resisted.
---@param name string
---@param options? ruleyard.Application
---@return ruleyard.Effect?
function Object:apply(name, options) end

---Its oldest effect of this name or group, or nil.
---@param name string
---@return ruleyard.Effect?
function Object:has(name) end

---Its effects, oldest first.
---@return ruleyard.Effect[]
function Object:effects() end

---Destroys its effects of this name or group, and says how many there were.
---@param name string
---@return integer
function Object:dispel(name) end

---Makes armor. Combat 2 Armor: a pool of points, of 100 damage each, and rules for what hits it.
---@param name string
---@param options? ruleyard.ArmorOptions
---@return ruleyard.Armor
---@overload fun(self: ruleyard.Object, options?: ruleyard.ArmorOptions): ruleyard.Armor
function Object:armor(name, options) end

---Speaks to the room's other listeners, or only `to` one object or id, under its own name or `as` another.
---@param channel integer
---@param text string
---@param options? { to: (ruleyard.Object|string)?, as: string? }
function Object:say(channel, text, options) end

---Calls `fn` with what is said on a channel. `filter` may be left out.
---@param channel integer
---@param filter ruleyard.MessageFilter
---@param fn fun(message: ruleyard.Message)
---@return ruleyard.Listener
---@overload fun(self: ruleyard.Object, channel: integer, fn: fun(message: ruleyard.Message)): ruleyard.Listener
function Object:listen(channel, filter, fn) end

---Calls `fn` on each event of this name.
---
--- - `spawn`: It was made from a prefab.
--- - `attach`: It became a part.
--- - `detach`: It ceased to be a part.
--- - `arrive`: It reached this point of its route.
--- - `blocked`: It cannot follow its order.
--- - `wall`: It met a wall. Sliding on along it raises nothing more.
--- - `collide`: Its sphere met another.
--- - `cross`: It went through a portal.
--- - `damage`: A hit is about to land, and can be changed. This handler cannot wait.
--- - `final_damage`: A hit has landed.
--- - `death`: This hit took the last of its health.
--- - `apply`: An effect was applied to it, for the first time or again.
--- - `resist`: It resisted the effect of this name.
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.Object, event: "spawn", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "attach", fn: fun(parent: ruleyard.Object)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "detach", fn: fun(parent: ruleyard.Object)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "arrive", fn: fun(index: integer)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "blocked", fn: fun(reason: ruleyard.Reason)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "wall", fn: fun(contact: ruleyard.Contact)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "collide", fn: fun(other: ruleyard.Object)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "cross", fn: fun(crossing: ruleyard.Crossing)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "damage", fn: fun(hit: ruleyard.Hit)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "final_damage", fn: fun(hit: ruleyard.Hit)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "death", fn: fun(hit: ruleyard.Hit)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "apply", fn: fun(effect: ruleyard.Effect)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "resist", fn: fun(name: string)): ruleyard.Subscription
---@overload fun(self: ruleyard.Object, event: "destroy", fn: fun()): ruleyard.Subscription
function Object:on() end

---Like `on`, for the next such event only.
Object.once = Object.on

---@class (partial) ruleyard.SpawnOptions: ruleyard.ObjectSettings
---@field name? string A name of its own. Default: the prefab's.

---The options of `patrol`.
---@class ruleyard.Patrol
---@field speed? number Metres a second.
---@field loop? boolean Whether to start over after the last point. Default: true.
---@field pause? number Seconds to stand at each point. Default: 0.
---@field route? boolean Whether it goes by routes, so that its points may be objects in any room. Default: false.
---@field room? ruleyard.Room With `route`, the room of its points. Default: where it first gets the order.

---The options of `steer`.
---@class ruleyard.Steering
---@field speed? number Metres a second.
---Other keys than the arrows: `"wasd"`, any four in that order, or a table with `left`, `right`, `up` and `down`.
---@field keys? string|{ left: string?, right: string?, up: string?, down: string? }

---Where an object met a wall.
---@class ruleyard.Contact
---@field pos ruleyard.Vec The place.
---@field normal ruleyard.Vec The direction straight out of the wall.
---@field room ruleyard.Room The room.
---@field wall? ruleyard.Wall The wall, if `room:wall` made it.
