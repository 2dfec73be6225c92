---@meta _
-- Vectors.

---A `vec`, or a table such as `{ 1, 2 }` or `{ x = 1, y = 2 }`. Read back, it is a `vec`.
---@alias ruleyard.Vector ruleyard.Vec|number[]|{ x: number, y: number, z: number? }

---A point or a direction, in metres. It never changes: make a new one.
---@class ruleyard.Vec
---@field x number East.
---@field y number North.
---@field z number Up.
---@operator add(ruleyard.Vector): ruleyard.Vec
---@operator sub(ruleyard.Vector): ruleyard.Vec
---@operator mul(number): ruleyard.Vec
---@operator div(number): ruleyard.Vec
---@operator unm: ruleyard.Vec
local Vec = {}

---How long it is.
---@return number
function Vec:length() end

---How far it is to another point.
---@param other ruleyard.Vector
---@return number
function Vec:distance(other) end

---The same direction, one metre long.
---@return ruleyard.Vec
function Vec:unit() end

---The dot product.
---@param other ruleyard.Vector
---@return number
function Vec:dot(other) end

---The cross product.
---@param other ruleyard.Vector
---@return ruleyard.Vec
function Vec:cross(other) end

---It, bounced off a surface that faces along `normal`.
---@param normal ruleyard.Vector
---@return ruleyard.Vec
function Vec:reflect(normal) end

---It, turned anticlockwise about z by `yaw` radians.
---@param yaw number
---@return ruleyard.Vec
function Vec:rotate(yaw) end

---Makes a vector. What is left out is 0.
---@param x? number
---@param y? number
---@param z? number
---@return ruleyard.Vec
function vec(x, y, z) end
