---@meta _
-- What every thing, holder and signal has.

---The colour of a tag or a sensor.
---@alias ruleyard.Color "blue"|"purple"|"pink"|"red"|"orange"|"yellow"|"green"|"cyan"

---The colour of an object or a room on the map.
---@alias ruleyard.Paint ruleyard.Color|"white"|"grey"|"brown"|"black"

---A signal, or a constant: a number is on unless it is 0. Read back, it is a boolean.
---@alias ruleyard.Wire ruleyard.Signal|boolean|number

---A thing in the world. One thing has one handle, so handles work as table keys.
---@class ruleyard.Handle
---@field name string What it was called, or else its kind.
---@field kind string Such as `"sensor"`.
---@field path string Its unique address, such as `"door/lock"`.
---@field alive boolean False from the moment that it is destroyed.
local Handle = {}

---Ends it and all that it holds. Its fields stay readable.
function Handle:destroy() end

---Calls `fn` on each event of this name.
---
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.Handle, event: "destroy", fn: fun()): ruleyard.Subscription
function Handle:on() end

---Like `on`, for the next such event only.
Handle.once = Handle.on

---A thing that sits on a holder.
---@class ruleyard.Component: ruleyard.Handle
---@field object ruleyard.Object The object that it is on, through any chips. Nil on the world or a room.

---A thing that can be wired to an input.
---@class ruleyard.Signal: ruleyard.Component
---@field active boolean Whether it is on.
---@field value number Its analog value.
local Signal = {}

---Calls `fn` on each event of this name.
---
--- - `rise`: It came on.
--- - `fall`: It went off.
--- - `change`: Its value changed.
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.Signal, event: "rise", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Signal, event: "fall", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Signal, event: "change", fn: fun(value: number)): ruleyard.Subscription
---@overload fun(self: ruleyard.Signal, event: "destroy", fn: fun()): ruleyard.Subscription
function Signal:on() end

---Like `on`, for the next such event only.
Signal.once = Signal.on

---A handler, as `on` and `once` return it.
---@class ruleyard.Subscription: ruleyard.Component
---@field event string The event that it is for.
local Subscription = {}

---Removes the handler.
function Subscription:cancel() end

---The world, a room, an object, a chip, an effect or a state.
---@class ruleyard.Holder: ruleyard.Handle
local Holder = {}

---The thing at this path below it, or nil.
---@param path string
---@return any
function Holder:get(path) end

---Runs `fn` once, `seconds` from now.
---@param name string
---@param seconds number
---@param fn fun()
---@return ruleyard.Schedule
---@overload fun(self: ruleyard.Holder, seconds: number, fn: fun()): ruleyard.Schedule
function Holder:after(name, seconds, fn) end

---Runs `fn` each `seconds`, without drift, first after one period.
---@param name string
---@param seconds number
---@param fn fun()
---@return ruleyard.Schedule
---@overload fun(self: ruleyard.Holder, seconds: number, fn: fun()): ruleyard.Schedule
function Holder:every(name, seconds, fn) end

---Starts `fn` in the next Time phase.
---@param name string
---@param fn fun()
---@return ruleyard.Task
---@overload fun(self: ruleyard.Holder, fn: fun()): ruleyard.Task
function Holder:task(name, fn) end

---Makes a param. A number with bounds, decay and named bands. It is on above `min`.
---@param name string
---@param options? ruleyard.ParamOptions
---@return ruleyard.Param
---@overload fun(self: ruleyard.Holder, options?: ruleyard.ParamOptions): ruleyard.Param
function Holder:param(name, options) end

---Makes a switch. A signal that the script sets.
---@param name string
---@param options? ruleyard.SwitchOptions
---@return ruleyard.Switch
---@overload fun(self: ruleyard.Holder, options?: ruleyard.SwitchOptions): ruleyard.Switch
function Holder:switch(name, options) end

---Makes a counter. Counts rises. It is on when full, and its value is `count / target`.
---@param name string
---@param options? ruleyard.CounterOptions
---@return ruleyard.Counter
---@overload fun(self: ruleyard.Holder, options?: ruleyard.CounterOptions): ruleyard.Counter
function Holder:counter(name, options) end

---Makes a timer. Fills with time. It is on when full, and its value is the fraction.
---@param name string
---@param options? ruleyard.TimerOptions
---@return ruleyard.Timer
---@overload fun(self: ruleyard.Holder, options?: ruleyard.TimerOptions): ruleyard.Timer
function Holder:timer(name, options) end

---Makes a delay. Repeats its input later, however short the pulse.
---@param name string
---@param options? ruleyard.DelayOptions
---@return ruleyard.Delay
---@overload fun(self: ruleyard.Holder, options?: ruleyard.DelayOptions): ruleyard.Delay
function Holder:delay(name, options) end

---Makes a selector. Keeps one of its outputs on, chosen by wire. Its value is that one's number.
---@param name string
---@param options? ruleyard.SelectorOptions
---@return ruleyard.Selector
---@overload fun(self: ruleyard.Holder, options?: ruleyard.SelectorOptions): ruleyard.Selector
function Holder:selector(name, options) end

---Makes a randomizer. Keeps one of its outputs on, chosen by chance. Its value is that one's number.
---@param name string
---@param options? ruleyard.RandomizerOptions
---@return ruleyard.Randomizer
---@overload fun(self: ruleyard.Holder, options?: ruleyard.RandomizerOptions): ruleyard.Randomizer
function Holder:randomizer(name, options) end

---Makes a chip. Holds components, and turns them on and off together.
---@param name string
---@param options? ruleyard.ChipOptions
---@return ruleyard.Chip
---@overload fun(self: ruleyard.Holder, options?: ruleyard.ChipOptions): ruleyard.Chip
function Holder:chip(name, options) end

---Makes a cooldown. Charges that come back one at a time. It is on while one is ready.
---@param name string
---@param options ruleyard.CooldownOptions
---@return ruleyard.Cooldown
---@overload fun(self: ruleyard.Holder, options: ruleyard.CooldownOptions): ruleyard.Cooldown
function Holder:cooldown(name, options) end

---Makes a state machine.
---@param name string
---@param options ruleyard.MachineOptions
---@return ruleyard.Machine
---@overload fun(self: ruleyard.Holder, options: ruleyard.MachineOptions): ruleyard.Machine
function Holder:machine(name, options) end

---Changes the stat of this name on its object, or else on the nearest parent that has one.
---@param stat string
---@param options? ruleyard.ModifierOptions
---@return ruleyard.Modifier
function Holder:modify(stat, options) end

---Like `thing:on(event, fn)`, but it ends with this holder.
---@param thing ruleyard.Handle
---@param event string
---@param fn fun(...: any)
---@return ruleyard.Subscription
function Holder:subscribe(thing, event, fn) end

---An object, or a chip, an effect or a state on one: a holder that has a place.
---@class ruleyard.Mount: ruleyard.Holder
local Mount = {}

---Makes a tag. Marks its object for sensors of the same colour and label.
---@param name string
---@param options? ruleyard.TagOptions
---@return ruleyard.Tag
---@overload fun(self: ruleyard.Mount, options?: ruleyard.TagOptions): ruleyard.Tag
function Mount:tag(name, options) end

---Makes a sensor. Detects tags. It is on while it detects at least `required`.
---@param name string
---@param options? ruleyard.SensorOptions
---@return ruleyard.Sensor
---@overload fun(self: ruleyard.Mount, options?: ruleyard.SensorOptions): ruleyard.Sensor
function Mount:sensor(name, options) end

---Makes a scanner. Scans again and again. It is on while its last scan found something.
---@param name string
---@param options? ruleyard.ScannerOptions
---@return ruleyard.Scanner
---@overload fun(self: ruleyard.Mount, options?: ruleyard.ScannerOptions): ruleyard.Scanner
function Mount:scanner(name, options) end

---Makes an emitter. Spawns objects from its object while its input is on.
---@param name string
---@param options? ruleyard.EmitterOptions
---@return ruleyard.Emitter
---@overload fun(self: ruleyard.Mount, options?: ruleyard.EmitterOptions): ruleyard.Emitter
function Mount:emitter(name, options) end

---Makes a destroyer. Destroys its object when its input is on.
---@param name string
---@param options? ruleyard.DestroyerOptions
---@return ruleyard.Destroyer
---@overload fun(self: ruleyard.Mount, options?: ruleyard.DestroyerOptions): ruleyard.Destroyer
function Mount:destroyer(name, options) end
