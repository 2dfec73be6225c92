-- An exploit that must be repeated: one round of four trades gains two coins, and every other trade loses.
local coins, wood, planks, chairs = 20, 0, 0, 0
world:key("1", function() if coins >= 6 then coins, wood = coins - 6, wood + 1 end end)
world:key("2", function() if wood > 0 then wood, planks = wood - 1, planks + 1 end end)
world:key("3", function()
  if planks > 0 and coins > 0 then planks, chairs, coins = planks - 1, chairs + 1, coins - 1 end
end)
world:key("4", function() if chairs > 0 then chairs, coins = chairs - 1, coins + 9 end end)
world:key("5", function() if wood > 0 then wood, coins = wood - 1, coins + 2 end end)
world:key("6", function() if planks > 0 then planks, coins = planks - 1, coins + 3 end end)
world:key("7", function() coins = coins // 2 end)
world:goal("win", function() return coins >= 100 end)
