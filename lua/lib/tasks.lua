-- Running handlers so that they can wait, and catching errors so that a limit cannot be swallowed.

local native = require "lib.native"

local raw_xpcall, raw_resume, raw_yield, raw_close = xpcall, coroutine.resume, coroutine.yield, coroutine.close
local as_text, halted, switching = native.as_text, native.halted, native.switching

local tasks = {}

---What `wait` yields. A script's own coroutine passes it up to the handler that resumed it.
local WAITING = {}

---The coroutines on which the host runs handlers.
---@type table<thread, boolean>
local workers = native.workers

---@param ok boolean
---@param ... any
---@return boolean, any ...
local function unless_halted(ok, ...)
  if not ok and halted((...)) then error((...), 0) end
  return ok, ...
end

---@param fn function
---@param ... any
---@return boolean, any ...
function tasks.pcall(fn, ...) return unless_halted(raw_xpcall(fn, as_text, ...)) end

-- A wrong argument is passed to Lua's own function of the same name, to have its error.

---@param ... any A function, a message handler and the arguments.
---@return boolean, any ...
function tasks.xpcall(...)
  local fn, handler = ...
  if type(handler) ~= "function" then xpcall(...) end
  return unless_halted(raw_xpcall(fn, function(problem)
    problem = as_text(problem)
    if halted(problem) then return problem end
    return handler(problem)
  end, select(3, ...)))
end

---@param thread thread
---@param ok boolean
---@param ... any
---@return boolean, any ...
local function resumed(thread, ok, ...)
  if not ok then return unless_halted(false, as_text((...))) end
  if rawequal(..., WAITING) then return resumed(thread, switching(raw_resume, thread, raw_yield(WAITING))) end
  return true, ...
end

---@param thread thread
local function check_own(thread)
  if workers[thread] then error("that is a handler's own coroutine; use wait, or make one with coroutine.create", 3) end
end

---@param ... any A coroutine, and what it is to be given.
---@return boolean, any ...
local function resume(...)
  local thread = ...
  if type(thread) ~= "thread" then coroutine.resume(...) end
  check_own(thread)
  return resumed(thread, switching(raw_resume, ...))
end

tasks.coroutine = {
  create = coroutine.create,
  running = coroutine.running,
  status = coroutine.status,
  isyieldable = coroutine.isyieldable,
  resume = resume,
}

---@param thread thread
---@return boolean, any
local function close(thread)
  local ok, problem = switching(raw_close, thread)
  if ok then return true end
  return unless_halted(false, as_text(problem))
end

---Passes on what a wrapped coroutine gave. An error that ended it first closes its variables, which may raise another.
---@param thread thread
---@param ok boolean
---@param ... any
---@return any ...
local function unwrapped(thread, ok, ...)
  if ok then return ... end
  if coroutine.status(thread) == "dead" then
    local closed, problem = close(thread)
    if not closed then error(problem, 0) end
  end
  error((...), 0)
end

---@param ... function
---@return function
function tasks.coroutine.wrap(...)
  ---@diagnostic disable-next-line: discard-returns
  if type((...)) ~= "function" then coroutine.wrap(...) end
  local thread = coroutine.create(...)
  return function(...) return unwrapped(thread, resume(thread, ...)) end
end

---@param ... any
---@return any ...
function tasks.coroutine.yield(...)
  check_own((coroutine.running()))
  return raw_yield(...)
end

---The main thread seems dead while a handler runs, but closing it would spoil Lua's count of nested calls.
local MAIN_THREAD_AGE = native.age((coroutine.running()))

---@param ... thread
---@return boolean, any
function tasks.coroutine.close(...)
  local thread = ...
  if type(thread) ~= "thread" then coroutine.close(...) end
  check_own(thread)
  local status = coroutine.status(thread)
  if status ~= "running" and native.age(thread) == MAIN_THREAD_AGE then status = "normal" end
  if status == "running" or status == "normal" then error("cannot close a " .. status .. " coroutine", 2) end
  return close(thread)
end

---@param name string
local function check_yieldable(name)
  if not coroutine.isyieldable() then
    error("`" .. name .. "` cannot be used here; move it to a handler or a task", 3)
  end
end

---@param seconds? number
function tasks.wait(seconds)
  native.deadline(nil, "wait")
  check_yieldable("wait")
  native.sleep(seconds)
  raw_yield(WAITING)
end

---@param ticks? integer
function tasks.step(ticks)
  check_yieldable("step")
  native.step(ticks)
  raw_yield(WAITING)
end

---@param path string
function tasks.play(path)
  check_yieldable("play")
  native.play(path)
  raw_yield(WAITING)
end

---@param deadline number
---@param ask fun(): any
---@return boolean, any ...
local function poll(deadline, ask)
  while true do
    local answer = table.pack(ask())
    if answer[1] == true then return table.unpack(answer, 1, answer.n) end
    if answer[1] then return true, table.unpack(answer, 1, answer.n) end
    if native.has_passed(deadline) then return false end
    native.sleep(0)
    raw_yield(WAITING)
  end
end

---@param ask fun(): any
---@param timeout? number
---@return boolean, any ...
function tasks.wait_until(ask, timeout)
  local deadline = native.deadline(timeout, "wait_until")
  if type(ask) ~= "function" then
    error("`wait_until` needs a function; write wait_until(function() return … end)", 2)
  end
  check_yieldable("wait_until")
  return poll(deadline, ask)
end

---@param thing any
---@param event string
---@param timeout? number
---@return boolean, any ...
function tasks.wait_for(thing, event, timeout)
  local deadline = native.deadline(timeout, "wait_for")
  check_yieldable("wait_for")
  if native.await(thing, event, timeout) then return raw_yield(WAITING) end
  local payload
  local subscription = thing:once(event, function(...) payload = table.pack(...) end)
  local happened = poll(deadline, function() return payload end)
  subscription:cancel()
  if not happened then return false end
  return true, table.unpack(payload, 1, payload.n)
end

return tasks
