-- The steps of a reload that Rust calls, between its own on the world.

local merge = require "lib.merge"
local survey = require "lib.survey"

local reload = {}

---What is kept for each thing, by its place.
---@class ruleyard.SideTables
---@field handles table<integer, any>
---@field code table<integer, function>
---@field data table<integer, table>

---A declaration that has just run.
---@class ruleyard.Declared
---@field handles any[] One for each of its things, in order.
---@field survey ruleyard.Survey

---@param side_tables ruleyard.SideTables
---@param places integer[] 0 for a thing that has none.
---@return any[], table<any, function>, table<any, table>
local function gather(side_tables, places)
  local handles, code, data = {}, {}, {}
  for i, place in ipairs(places) do
    local handle = side_tables.handles[place]
    handles[i] = handle or false
    if side_tables.code[place] then code[handle] = side_tables.code[place] end
    if side_tables.data[place] then data[handle] = side_tables.data[place] end
  end
  return handles, code, data
end

---@param side_tables ruleyard.SideTables
---@param places integer[]
---@param born integer
---@param realm? ruleyard.Realm
---@return ruleyard.Declared
function reload.take_stock(side_tables, places, born, realm)
  local handles, code, data = gather(side_tables, places)
  return { handles = handles, survey = survey.take(born, handles, code, data, realm) }
end

---@return ruleyard.Outcome
function reload.outcome() return { successors = {}, changed = {}, dropped = {} } end

---The baseline of a live instance: `rerun`, its prefab's second run under the old text, in live values.
---@param rerun ruleyard.Declared
---@param side_tables ruleyard.SideTables
---@param places integer[] Of the live thing for each of the rerun's.
---@param outcome ruleyard.Outcome
---@return ruleyard.Survey
function reload.baseline_of(rerun, side_tables, places, outcome)
  local handles, code, data = gather(side_tables, places)
  local ties = { live = {}, replaced = {}, links = {} }
  for i, handle in ipairs(rerun.handles) do
    local live = handles[i]
    if live then ties.live[handle], ties.links[#ties.links + 1] = live, { new = handle, old = live, live = live } end
  end
  return merge.apply(rerun.survey, survey.live(code, data), ties, outcome, false)
end

---`data` is made when it is first read, so one side may have none. Pairing needs a table on both.
---@param new ruleyard.Survey
---@param old ruleyard.Survey
---@param link ruleyard.Link
---@param live? table
local function even_out_data(new, old, link, live)
  if link.old ~= link.live then return end
  if new.data[link.new] and not old.data[link.old] and live and not old.tables[live] then
    old.data[link.old], old.tables[live] = live, {}
  elseif old.tables[old.data[link.old]] and not new.data[link.new] then
    local empty = {}
    new.data[link.new], new.tables[empty], new.uses[empty] = empty, {}, 1
  end
end

---Merges a declaration into the live heap, and returns the next baseline.
---@param new ruleyard.Declared
---@param old ruleyard.Survey
---@param side_tables ruleyard.SideTables The live ones.
---@param old_places integer[] For each new thing, the place of the one that it matched, or 0.
---@param live_places integer[] For each new thing, the place of the one that stands for it.
---@param outcome ruleyard.Outcome
---@return ruleyard.Survey
function reload.merge(new, old, side_tables, old_places, live_places, outcome)
  local links, places, declared = {}, {}, new.survey
  local ties = { live = {}, replaced = {}, links = links }
  for i, handle in ipairs(new.handles) do
    local before, live = side_tables.handles[old_places[i]], side_tables.handles[live_places[i]]
    if live then
      ties.live[handle] = live
      if before and not rawequal(before, live) then ties.replaced[handle], outcome.successors[before] = before, live end
      if declared.data[handle] or declared.code[handle] or old.data[before] or old.code[before] then
        links[#links + 1], places[#links + 1] = { new = handle, old = before, live = live }, live_places[i]
        even_out_data(declared, old, links[#links], side_tables.data[live_places[i]])
      end
    end
  end
  local baseline = merge.apply(declared, old, ties, outcome, true)
  for i, link in ipairs(links) do
    local place, code, data = places[i], baseline.code[link.live], baseline.data[link.live]
    if code or old.code[link.old] then side_tables.code[place] = code end
    if data and (link.old ~= link.live or data ~= old.data[link.old]) then side_tables.data[place] = data end
  end
  return baseline
end

return reload
