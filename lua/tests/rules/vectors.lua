-- The interpreter does sums of vectors itself. A table in a vector's place takes the way of the metamethods.

local NUMBERS = { 0.0, -0.0, 1, -3, 0.1, 1e308, -5e-324, math.huge, -math.huge, 0 / 0, math.maxinteger }

local function any() return NUMBERS[math.random(#NUMBERS)] end

local function bits(...)
  local parts = { ... }
  for i, part in ipairs(parts) do parts[i] = part ~= part and "nan" or ("%a"):format(part) end
  return table.concat(parts, " ")
end

local function assert_same_bits(slow, fast)
  assert.equal(bits(slow[1], slow[2], slow[3]), bits(fast.x, fast.y, fast.z))
end

test("both ways give the same bits", function()
  for _ = 1, 2000 do
    local a, parts, n = vec(any(), any(), any()), { any(), any(), any() }, any()
    local b, all = vec(table.unpack(parts)), { n, n, n }
    assert_same_bits(a + parts, a + b)
    assert_same_bits(parts - a, b - a)
    assert_same_bits(a * parts, a * b)
    assert_same_bits(parts / a, b / a)
    assert_same_bits(a * all, a * n)
    assert_same_bits(all * a, n * a)
    assert_same_bits(a / all, a / n)
    assert_same_bits(all / a, n / a)
    assert_same_bits({ 2, 2, 2 } / a, 2 / a)
    assert_same_bits(a * { 0.5, 0.5, 0.5 }, 0.5 * a)
  end
end)

test("a sum is part by part, and a product has no negative zero", function()
  assert.equal(vec(4, 6, -1), vec(1, 2) + vec(3, 4, -1))
  assert.equal(bits(0.0), bits((vec(1, 0) * -1).y))
end)

test("a number cannot be added, and only x, y and z are parts", function()
  local v = vec(1, 2)
  assert.has_error(function() return v + 1 end, "not a vector")
  assert.has_error(function() return 1.5 - v end, "not a vector")
  assert.has_error(function() return v * "2" end, "not a vector")
  assert.has_error(function() return v % 2 end, "arithmetic")
  for _, name in ipairs { "w", "{", "xx", "" } do
    assert.has_error(function() return v[name] end, "no field")
  end
  assert.equal(2, setmetatable({}, { __index = v }).y)
end)
