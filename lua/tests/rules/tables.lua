-- `pairs`, `next` and `table.sort`, against slow and obvious versions of each.

-- Keys of every type, in their order.
local KEYS = { math.mininteger, -2.5 }
for i = -1, 40 do KEYS[#KEYS + 1] = i end
for _, key in ipairs { 40.5, 2 ^ 53 // 1 | 0, math.maxinteger, 2.0 ^ 63, math.huge,
                      false, true, "", "\0", "10", "9", "Z" } do
  KEYS[#KEYS + 1] = key
end
for i = 10, 30 do KEYS[#KEYS + 1] = "a" .. i end
for i = 10, 15 do KEYS[#KEYS + 1] = ("long"):rep(20) .. i end
KEYS[#KEYS + 1] = "é"
for i = 1, 6 do
  KEYS[#KEYS + 1] = {}
  KEYS[#KEYS + 1] = function() return i end
  KEYS[#KEYS + 1] = world:object()
  KEYS[#KEYS + 1] = coroutine.create(print)
  KEYS[#KEYS + 1] = vec(1, 2)
end

local function first_after(t, position)
  for later = position + 1, #KEYS do
    if t[KEYS[later]] ~= nil then return KEYS[later] end
  end
end

-- Each way in which a table can gain or lose a key.
local WRITES = {
  function(t, key, value) t[key] = value end,
  rawset,
  function(t, key, value) t[math.type(key) and math.abs(key + 0.0) < 99 and key + 0.0 or key] = value end,
  function(t, _, value) table.move({ value, value }, 1, 2, math.random(39), t) end,
  function(t, _, value) t.a20 = value end,
  function(t, _, value) t[7] = value end,
}

local function assert_walks(t, ...)
  local position = 0
  for key in ... do
    repeat position = position + 1 until position > #KEYS or t[KEYS[position]] ~= nil
    assert(rawequal(KEYS[position], key), position)
    if math.random(8) == 1 then t[KEYS[math.random(#KEYS)]] = nil end
  end
  assert.is_nil(first_after(t, position))
end

test("keys come in their order, whatever the table has gained and lost", function()
  for round = 1, 60 do
    local t, filling = {}, round % 10 / 10 + 0.05
    for _ = 1, 400 do
      local position, choice = math.random(#KEYS), math.random(40)
      if choice <= 28 then
        WRITES[math.random(#WRITES)](t, KEYS[position], math.random() < filling or nil)
      elseif choice <= 36 then
        local first = next(t)
        assert(rawequal(first_after(t, 0), first))
        if first ~= nil and choice == 36 then t[first] = nil end
      elseif choice <= 38 then
        next(t)
        assert(rawequal(first_after(t, position), (next(t, KEYS[position]))))
      elseif choice == 39 then
        assert_walks(t, pairs(t))
      else
        assert_walks(t, next, t)
      end
    end
    step()
  end
end)

test("two traversals of one table do not disturb each other", function()
  local t, count = {}, 0
  for _, key in ipairs(KEYS) do t[key] = true end
  for _ in next, t do
    for _ in next, t do count = count + 1 end
  end
  assert.equal(#KEYS * #KEYS, count)
end)

local function insertion_sort(list, before)
  local sorted = {}
  for _, item in ipairs(list) do
    local at = #sorted + 1
    while at > 1 and before(item, sorted[at - 1]) do at = at - 1 end
    table.insert(sorted, at, item)
  end
  return sorted
end

test("a sort gives what inserting one by one gives", function()
  local boxed = { __lt = function(a, b) return a[1] < b[1] end }
  local makers = {
    function() return math.random(9) / ({ 1, 2 })[math.random(2)] end,
    function() return math.random(2) == 1 and math.random(5) or math.random(5) + 0.0 end,
    function() return ("ab\0\200"):sub(math.random(4), math.random(4)) end,
    function() return setmetatable({ math.random(5) }, boxed) end,
  }
  for count = 0, 70 do
    for _, make in ipairs(makers) do
      for _, before in ipairs { false, function(a, b) return b < a end } do
        local list = {}
        for i = 1, count do list[i] = make() end
        local expected = insertion_sort(list, before or function(a, b) return a < b end)
        local proxy = setmetatable({}, { __index = list, __newindex = list, __len = function() return count end })
        table.sort(count % 3 == 0 and proxy or list, before or nil)
        for i = 1, count do assert(rawequal(expected[i], list[i]) and math.type(expected[i]) == math.type(list[i])) end
      end
    end
  end
end)

test("a comparison that fails or lies loses no item", function()
  for _, before in ipairs {
    function() return true end,
    function() return math.random(2) == 1 end,
    function(a, b) return assert(math.random(40) > 1) and a < b end,
  } do
    local list, sum = {}, 0
    for i = 1, 50 do list[i] = 1 << i end
    pcall(table.sort, list, before)
    for i = 1, 50 do sum = sum + list[i] end
    assert.equal((1 << 51) - 2, sum)
  end
end)
