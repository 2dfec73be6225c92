---@meta _
-- The world, and the globals that every script has.

---A key: one of these, or a character such as `"a"`.
---@alias ruleyard.KeyName "left"|"right"|"up"|"down"|"space"|"enter"|string

---@class ruleyard.WorldSettings
---@field title string What the dashboard calls the scenario.
---@field rate number Ticks in a second. Default: `30`.
---@field seed integer The seed of every random number, unless `--seed` gives one. Fixed. Default: drawn.
---@field scan_range number The longest range of a scan. Default: `96`.
---@field scan_results integer The most results of a scan. Default: `32`.
---@field max_impact number The most damage that a projectile deals. Default: `100`.

---@class (partial) ruleyard.WorldOptions: ruleyard.WorldSettings

---The root of everything.
---@class ruleyard.World: ruleyard.WorldSettings, ruleyard.Holder
---@field tick integer The number of this tick; 0 before the first.
---@field time number Simulated seconds so far.
---@field results table<string, any> What was passed to `finish`; nil until then.
local World = {}

---Sets the world's options.
---@param options ruleyard.WorldOptions
function World:configure(options) end

---Makes an object.
---@param name string
---@param options? ruleyard.ObjectOptions
---@return ruleyard.Object
---@overload fun(self: ruleyard.World, options?: ruleyard.ObjectOptions): ruleyard.Object
function World:object(name, options) end

---Makes a room. A space with its own coordinates, joined to others only by portals.
---@param name string
---@param options? ruleyard.RoomOptions
---@return ruleyard.Room
---@overload fun(self: ruleyard.World, options?: ruleyard.RoomOptions): ruleyard.Room
function World:room(name, options) end

---The living objects, or those of one name, oldest first. Those made as parts are left out.
---@param name? string
---@return ruleyard.Object[]
function World:objects(name) end

---Defines a kind of object to spawn: its options, and a function that equips each one.
---@param name string
---@param options? ruleyard.ObjectOptions
---@param build? fun(self: ruleyard.Object)
---@overload fun(self: ruleyard.World, name: string, build: fun(self: ruleyard.Object))
function World:prefab(name, options, build) end

---Defines an effect: its options, and a function that declares what each one holds.
---@param name string
---@param options? ruleyard.EffectTypeOptions
---@param build? fun(effect: ruleyard.Effect)
---@return ruleyard.EffectType
---@overload fun(self: ruleyard.World, name: string, build: fun(effect: ruleyard.Effect)): ruleyard.EffectType
function World:effect(name, options, build) end

---Makes an object from a prefab, with `options` laid over the prefab's.
---@param prefab string
---@param options? ruleyard.SpawnOptions
---@return ruleyard.Object
function World:spawn(prefab, options) end

---The signal of a key. `fn` runs on each press, and the dashboard's footer shows `label`.
---@param key ruleyard.KeyName
---@param fn? fun()
---@param label? string
---@return ruleyard.Key
function World:key(key, fn, label) end

---Puts what `fn` returns on the dashboard, afresh each tick.
---@param name string
---@param fn fun(): any
---@return ruleyard.Readout
function World:show(name, fn) end

---A rule that is asked after every tick. If `fn` gives false, that is an error, raised once until it holds again.
---@param name string
---@param fn fun(): any
---@return ruleyard.Rule
function World:always(name, fn) end

---Something that a player should be able to bring about. Only `ruleyard explore` asks it.
---@param name string
---@param fn fun(): any
---@return ruleyard.Rule
function World:goal(name, fn) end

---A hint for `ruleyard explore`: states for which `fn` gives different values are worth telling apart.
---@param fn fun(): any
---@return ruleyard.Rule
---@overload fun(self: ruleyard.World, name: string, fn: fun(): any): ruleyard.Rule
function World:progress(fn) end

---Ends the run after this tick. Only the first call counts.
---@param results? table<string, number|string|boolean>
function World:finish(results) end

---Opens the whole edge between two sized rooms, with `b` on that side of `a`.
---@param a ruleyard.Room
---@param b ruleyard.Room
---@param side "north"|"south"|"east"|"west"
function World:adjoin(a, b, side) end

---Makes rooms from a Tiled map or world. It takes `walls`, `areas`, `project` and `shapes`.
---@param path string
---@param options? { walls: string[]?, areas: string[]?, project: string?, shapes: boolean? }
---@return ruleyard.Room[]
function World:tiled(path, options) end

---Makes an area in the room `main`.
---@param name string
---@param options? ruleyard.AreaOptions
---@return ruleyard.Area
---@overload fun(self: ruleyard.World, options?: ruleyard.AreaOptions): ruleyard.Area
function World:area(name, options) end

---The first wall or object along a ray, or nil.
---@param ray ruleyard.Ray
---@return ruleyard.RayHit?
function World:raycast(ray) end

---The shortest way on the floor; or nil, and the shut doors and portals that are in the way.
---@param trip ruleyard.Trip
---@return ruleyard.Route?
---@return (ruleyard.Wall|ruleyard.Portal)[]?
function World:route(trip) end

---Watches how much damage each owner deals to each target.
---@param options ruleyard.Moderation
function World:moderate(options) end

---Drops this owner's hits from now on.
---@param owner ruleyard.Object
function World:block(owner) end

---Lets this owner's hits land again.
---@param owner ruleyard.Object
function World:unblock(owner) end

---Calls `fn` on each event of this name.
---
--- - `start`: Once, before the first tick. Not after a reload.
--- - `tick`: Each tick, in the Time phase.
--- - `reload`: After a save has taken effect.
--- - `finish`: Once, however the run ends.
--- - `click`: The map was clicked.
--- - `combat`: An entry went into the combat log.
--- - `flag`: An owner passed the limit of `moderate`.
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.World, event: "start", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.World, event: "tick", fn: fun(dt: number)): ruleyard.Subscription
---@overload fun(self: ruleyard.World, event: "reload", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.World, event: "finish", fn: fun()): ruleyard.Subscription
---@overload fun(self, event: "click", fn: fun(point: ruleyard.Vec, room: ruleyard.Room)): ruleyard.Subscription
---@overload fun(self: ruleyard.World, event: "combat", fn: fun(entry: ruleyard.CombatEntry)): ruleyard.Subscription
---@overload fun(self: ruleyard.World, event: "flag", fn: fun(flag: ruleyard.Flag)): ruleyard.Subscription
---@overload fun(self: ruleyard.World, event: "destroy", fn: fun()): ruleyard.Subscription
function World:on() end

---Like `on`, for the next such event only.
World.once = World.on

---The root of everything.
---@type ruleyard.World
world = nil

---@class ruleyard.KeySettings
---@field label string What the dashboard's footer calls it.

---A key. It is on for the tick of a press.
---@class ruleyard.Key: ruleyard.KeySettings, ruleyard.Signal
---@field held boolean Whether the key is down. Read-only.
local Key = {}

---Unbinds it.
function Key:cancel() end

---Calls `fn` on each event of this name.
---
--- - `press`: Once for each press, even if several fall in one tick.
--- - `release`: It ceased to be held.
--- - `rise`: It came on.
--- - `fall`: It went off.
--- - `change`: Its value changed.
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.Key, event: "press", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Key, event: "release", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Key, event: "rise", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Key, event: "fall", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Key, event: "change", fn: fun(value: number)): ruleyard.Subscription
---@overload fun(self: ruleyard.Key, event: "destroy", fn: fun()): ruleyard.Subscription
function Key:on() end

---Like `on`, for the next such event only.
Key.once = Key.on

---A value on the dashboard.
---@class ruleyard.Readout: ruleyard.Component
---@field text string What it now shows.

---What `always`, `goal` and `progress` make.
---@class ruleyard.Rule: ruleyard.Component
local Rule = {}

---It is asked no more.
function Rule:cancel() end

---Writes a line in the event log. Tables are written out readably. `print` does the same.
---@param ... any
function log(...) end

---`defaults`, overridden by the YAML file named after the script, and then by `--set`.
---@generic T: table
---@param defaults T
---@return T
function tuning(defaults) end

---A YAML, JSON or CSV file as a table. Saving the file reloads the scenario.
---@param path string
---@return any
function data(path) end

---JSON.
json = {}

---A value as JSON text.
---@param value any
---@return string
function json.encode(value) end

---JSON text as a value.
---@param text string
---@return any
function json.decode(text) end
