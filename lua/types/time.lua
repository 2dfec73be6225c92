---@meta _
-- Schedules, tasks and waiting.

---@class ruleyard.ScheduleSettings
---@field seconds number The wait, or the period.
---@field paused boolean Whether its clock is stopped. Default: `false`.

---A call that `after` or `every` has booked.
---@class ruleyard.Schedule: ruleyard.ScheduleSettings, ruleyard.Component
---@field remaining number Seconds until it next fires.
local Schedule = {}

---Stops it for good, even if it is due later in this tick.
function Schedule:cancel() end

---Stops its clock. Nothing is caught up afterwards.
function Schedule:pause() end

---Starts its clock again.
function Schedule:resume() end

---Starts the wait afresh, also for an `after` that has fired.
function Schedule:restart() end

---A function that runs over many ticks.
---@class ruleyard.Task: ruleyard.Component
local Task = {}

---Stops it, wherever it is waiting.
function Task:cancel() end

---Goes on after this long. In a test, it lets whole ticks pass.
---@param seconds number
function wait(seconds) end

---Waits for an event. Returns true and the event's arguments, or false once `timeout` seconds have passed.
---@param thing ruleyard.Handle
---@param event string
---@param timeout? number
---@return boolean
---@return any ...
function wait_for(thing, event, timeout) end

---Asks `fn` each tick until it holds. Returns true, or false once `timeout` seconds have passed.
---@param fn fun(): any
---@param timeout? number
---@return boolean
---@return any ...
function wait_until(fn, timeout) end
