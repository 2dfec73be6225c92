---@meta _
-- State machines.

---@class ruleyard.MachineSettings
---@field start string The state that it starts in.
---The function of each state, which runs as a task. Fixed.
---@field states table<string, fun(state: ruleyard.State)>

---@class (partial) ruleyard.MachineOptions: ruleyard.MachineSettings

---Is in one of its states at a time.
---@class ruleyard.Machine: ruleyard.MachineSettings, ruleyard.Component
---@field state string The name of the state that it is in.
local Machine = {}

---Enters a state at once, afresh if it is there already.
---@param name string
function Machine:go(name) end

---A signal that is on while it is in this state.
---@param name string
---@return ruleyard.InState
function Machine:is(name) end

---Calls `fn` on each event of this name.
---
--- - `state`: It entered a state, or its first.
--- - `destroy`: It is about to go.
---@overload fun(self: ruleyard.Machine, event: "state", fn: fun(new: string, old: string?)): ruleyard.Subscription
---@overload fun(self: ruleyard.Machine, event: "destroy", fn: fun()): ruleyard.Subscription
function Machine:on() end

---Like `on`, for the next such event only.
Machine.once = Machine.on

---One stay in a state. It goes, with all that it holds, as that state is left.
---@class ruleyard.State: ruleyard.Mount, ruleyard.Component
local State = {}

---Has its machine enter a state. Once this state has been left, it does nothing.
---@param name string
function State:go(name) end

---Goes to a state in the first Logic phase in which a signal is on.
---@param signal ruleyard.Wire
---@param name string
---@return ruleyard.Transition
function State:when(signal, name) end

---Calls `fn` with what is said on a channel. `filter` may be left out.
---@param channel integer
---@param filter ruleyard.MessageFilter
---@param fn fun(message: ruleyard.Message)
---@return ruleyard.Listener
---@overload fun(self: ruleyard.State, channel: integer, fn: fun(message: ruleyard.Message)): ruleyard.Listener
function State:listen(channel, filter, fn) end

---@class ruleyard.TransitionSettings
---@field input ruleyard.Wire What it waits for.
---@field to string The state that it leads to.

---What `when` returns.
---@class ruleyard.Transition: ruleyard.TransitionSettings, ruleyard.Component

---@class ruleyard.InStateSettings
---@field state string The state. Fixed.

---On while a machine is in one state.
---@class ruleyard.InState: ruleyard.InStateSettings, ruleyard.Signal
