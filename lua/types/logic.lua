---@meta _
-- Gates and gadgets.

---@class ruleyard.GateSettings
---@field inputs ruleyard.Wire[] What it reads.

---What `AND`, `OR`, `XOR` and `NOT` return.
---@class ruleyard.Gate: ruleyard.GateSettings, ruleyard.Signal

---On while all are. Its value is the one nearest to 0.
---@param ... ruleyard.Wire
---@return ruleyard.Gate
function AND(...) end

---On while any is. Its value is the one farthest from 0.
---@param ... ruleyard.Wire
---@return ruleyard.Gate
function OR(...) end

---On while exactly one is, with that one's value.
---@param ... ruleyard.Wire
---@return ruleyard.Gate
function XOR(...) end

---On while `input` is off. Its value is 1 less the size of the input's.
---@param input ruleyard.Wire
---@return ruleyard.Gate
function NOT(input) end

---@class ruleyard.SwitchSettings
---@field active boolean Whether it is on. Default: `false`.
---@field value number Its analog value. Default: 1 or 0.
---@field toggle_on ruleyard.Wire Each rise flips it.

---@class (partial) ruleyard.SwitchOptions: ruleyard.SwitchSettings

---A signal that the script sets.
---@class ruleyard.Switch: ruleyard.SwitchSettings, ruleyard.Signal
local Switch = {}

---Flips it.
function Switch:toggle() end

---@class ruleyard.CounterSettings
---@field input ruleyard.Wire Each rise counts up.
---@field down ruleyard.Wire Each rise counts down.
---@field reset_on ruleyard.Wire Each rise empties it.
---@field target integer The count at which it is full. Default: `1`.
---@field count integer The count, from 0 to `target`. Default: `0`.

---@class (partial) ruleyard.CounterOptions: ruleyard.CounterSettings

---Counts rises. It is on when full, and its value is `count / target`.
---@class ruleyard.Counter: ruleyard.CounterSettings, ruleyard.Signal
local Counter = {}

---Empties it.
function Counter:reset() end

---@class ruleyard.TimerSettings
---@field input ruleyard.Wire What runs it. Default: `true`.
---@field reset_on ruleyard.Wire Each rise empties it.
---@field duration number Seconds to fill. Default: `1`.
---How it follows `input`. Default: `"on_off"`.
---@field mode "on_off"|"forwards_backwards"|"start"|"speed"
---@field elapsed number The seconds counted, from 0 to `duration`. Default: `0`.

---@class (partial) ruleyard.TimerOptions: ruleyard.TimerSettings

---Fills with time. It is on when full, and its value is the fraction.
---@class ruleyard.Timer: ruleyard.TimerSettings, ruleyard.Signal
local Timer = {}

---Empties it.
function Timer:reset() end

---@class ruleyard.DelaySettings
---@field input ruleyard.Wire What it repeats.
---@field by number Seconds of delay. Default: `1`.

---@class (partial) ruleyard.DelayOptions: ruleyard.DelaySettings

---Repeats its input later, however short the pulse.
---@class ruleyard.Delay: ruleyard.DelaySettings, ruleyard.Signal

---@class ruleyard.SelectorSettings
---@field outputs integer How many outputs it has. Default: 2, or one for each input.
---@field cycle ruleyard.Wire Each rise selects the next, and the first after the last.
---@field inputs ruleyard.Wire[] A rise of one selects the output of its number.
---@field selected integer The output that is on. Default: `1`.

---@class (partial) ruleyard.SelectorOptions: ruleyard.SelectorSettings

---Keeps one of its outputs on, chosen by wire. Its value is that one's number.
---@class ruleyard.Selector: ruleyard.SelectorSettings, ruleyard.Signal
local Selector = {}

---The signal of one output.
---@param index integer
---@return ruleyard.Output
function Selector:output(index) end

---@class ruleyard.RandomizerSettings
---@field outputs integer How many outputs it has. Default: `2`.
---@field every number Seconds between draws. Without it, each rise of `input` is a draw.
---@field input ruleyard.Wire It draws only while this is on. Default: `true`.

---@class (partial) ruleyard.RandomizerOptions: ruleyard.RandomizerSettings

---Keeps one of its outputs on, chosen by chance. Its value is that one's number.
---@class ruleyard.Randomizer: ruleyard.RandomizerSettings, ruleyard.Signal
---@field selected integer The output that is on.
local Randomizer = {}

---The signal of one output.
---@param index integer
---@return ruleyard.Output
function Randomizer:output(index) end

---@class ruleyard.OutputSettings
---@field index integer Its number, from 1. Fixed.

---One output of a selector or a randomizer.
---@class ruleyard.Output: ruleyard.OutputSettings, ruleyard.Signal

---@class ruleyard.EmitterSettings
---@field prefab string What it spawns. Required.
---@field input ruleyard.Wire It emits at once when this comes on. Default: `true`.
---@field every number Seconds between objects. Without it, there is one for each rise.
---@field pos ruleyard.Vector Where they start, in its object's frame. Default: the prefab's.
---@field vel ruleyard.Vector Their velocity, in its object's frame. Default: the prefab's.
---@field lifetime number Seconds that they live. Default: the prefab's.
---@field max_alive integer It skips its turn while this many are alive.
---@field total integer It stops once it has made this many.

---@class (partial) ruleyard.EmitterOptions: ruleyard.EmitterSettings

---Spawns objects from its object while its input is on.
---@class ruleyard.Emitter: ruleyard.EmitterSettings, ruleyard.Signal
---@field made integer How many it has made.
local Emitter = {}

---Calls `fn` on each event of this name.
---
--- - `emit`: It spawned this object.
--- - `rise`: It came on.
--- - `fall`: It went off.
--- - `change`: Its value changed.
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.Emitter, event: "emit", fn: fun(object: ruleyard.Object)): ruleyard.Subscription
---@overload fun(self: ruleyard.Emitter, event: "rise", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Emitter, event: "fall", fn: fun()): ruleyard.Subscription
---@overload fun(self: ruleyard.Emitter, event: "change", fn: fun(value: number)): ruleyard.Subscription
---@overload fun(self: ruleyard.Emitter, event: "destroy", fn: fun()): ruleyard.Subscription
function Emitter:on() end

---Like `on`, for the next such event only.
Emitter.once = Emitter.on

---@class ruleyard.DestroyerSettings
---@field input ruleyard.Wire The trigger.

---@class (partial) ruleyard.DestroyerOptions: ruleyard.DestroyerSettings

---Destroys its object when its input is on.
---@class ruleyard.Destroyer: ruleyard.DestroyerSettings, ruleyard.Signal

---@class ruleyard.ChipSettings
---While it is off, its tags and sensors are off and its gadgets are frozen. Default: `true`.
---@field enable ruleyard.Wire
---@field offset ruleyard.Vector Where it sits on its object. All that it holds is there. Default: `{ 0, 0, 0 }`.

---@class (partial) ruleyard.ChipOptions: ruleyard.ChipSettings

---Holds components, and turns them on and off together.
---@class ruleyard.Chip: ruleyard.ChipSettings, ruleyard.Mount, ruleyard.Signal
local Chip = {}

---Makes armor. Combat 2 Armor: a pool of points, of 100 damage each, and rules for what hits it.
---@param name string
---@param options? ruleyard.ArmorOptions
---@return ruleyard.Armor
---@overload fun(self: ruleyard.Chip, options?: ruleyard.ArmorOptions): ruleyard.Armor
function Chip:armor(name, options) end

---As an object's `listen`.
---@param channel integer
---@param filter ruleyard.MessageFilter
---@param fn fun(message: ruleyard.Message)
---@return ruleyard.Listener
---@overload fun(self: ruleyard.Chip, channel: integer, fn: fun(message: ruleyard.Message)): ruleyard.Listener
function Chip:listen(channel, filter, fn) end
