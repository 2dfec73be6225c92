-- Five a side, with poison, slows, stuns that diminish, an aura, a shield, cooldowns and crits. Made for sweeps.
--
-- Try: select a death in Combat for its recap. Raise `poison.damage` in skirmish.yaml, and save in mid-fight. Then:
--   ruleyard sweep skirmish.lua --vary red.attack=1..1.1:0.02 --seeds 500

local cfg = tuning {
  red = { attack = 1, health = 1 },
  blue = { attack = 1, health = 1 },
  knight = { health = 220, attack = 14, speed = 3.5, reach = 1.5, swing = 1, cooldown = 4 },
  rogue = { health = 130, attack = 10, speed = 2.8, reach = 1.5, swing = 0.6, cooldown = 2 },
  captain = { health = 170, attack = 15, speed = 3, reach = 2, swing = 1, cooldown = 6 },
  mage = { health = 100, attack = 18, speed = 3, reach = 7, swing = 1.4, cooldown = 4 },
  cleric = { health = 110, attack = 10, speed = 3, reach = 7, swing = 1.2, cooldown = 5 },
  crit = { chance = 0.15, times = 2 },
  poison = { damage = 5, seconds = 4, stacks = 3 },
  slow = { pace = 0.5, seconds = 3 },
  stun = { seconds = 2, reset = 18 },
  shield = { absorbs = 30, seconds = 5, heals = 15 },
  aura = { range = 5, attack = 1.2 },
  time_limit = 55,
}

world:configure { title = "Skirmish" }

local WIDTH, HEIGHT = 30, 14
local THINK = 0.2 -- seconds between a fighter's choices
local field = world:room("field", { size = { WIDTH, HEIGHT } })
local teams = { red = {}, blue = {} }

world:effect("poison", { duration = cfg.poison.seconds, max_stacks = cfg.poison.stacks }, function(poison)
  poison:every("pulse", 1, function()
    local amount = cfg.poison.damage * poison.stacks
    poison.object:damage(amount, { type = "poison", source = poison.source, label = "poison" })
  end)
end)

world:effect("slow", { duration = cfg.slow.seconds }, function(slow) slow:modify("speed", { mul = cfg.slow.pace }) end)

local diminish = { steps = { 1, 0.5, 0.25, 0 }, reset = cfg.stun.reset }
world:effect("stun", { duration = cfg.stun.seconds, diminish = diminish }, function(stun)
  stun:modify("stunned", { add = 1 })
  stun:modify("speed", { set = 0 })
end)

world:effect("shield", { duration = cfg.shield.seconds }, function(shield)
  shield.data.left = cfg.shield.absorbs
  shield:subscribe(shield.object, "damage", function(hit)
    local absorbed = math.max(0, math.min(hit.amount, shield.data.left))
    hit.amount, shield.data.left = hit.amount - absorbed, shield.data.left - absorbed
    if shield.data.left == 0 then shield:destroy() end
  end)
end)

-- The living fighter of a team for whom `cost` is least.
local function pick(team, cost)
  local best, least = nil, math.huge
  for _, fighter in ipairs(team) do
    local own = fighter.alive and cost(fighter) or math.huge
    if own < least then best, least = fighter, own end
  end
  return best, least
end

-- An effect rides on its hit, and is applied as that lands. Applied here, a stun would stop an enemy who acts later in
-- this very tick, and the side that is declared first would win more often.
local function strike(self, target, label, effect)
  local crit = math.random() < self:get("crit").value
  local amount = self:get("attack").value * (crit and cfg.crit.times or 1)
  target:damage(amount, { source = self, label = crit and label .. " crit" or label, data = { applies = effect } })
end

local abilities = {}
function abilities.bash(self, target) strike(self, target, "bash", "stun") end
function abilities.stab(self, target) strike(self, target, "stab", "poison") end
function abilities.frost(self, target) strike(self, target, "frost", "slow") end

function abilities.cleave(self)
  for _, enemy in ipairs(teams[self.data.enemy]) do
    if enemy.alive and self:distance(enemy) <= 2 * cfg.captain.reach then strike(self, enemy, "cleave") end
  end
end

function abilities.mend(self)
  local ally = pick(teams[self.data.side], function(fighter) return fighter.health / fighter.max_health end) or self
  ally:damage(-cfg.shield.heals, { source = self, label = "mend", data = { applies = "shield" } })
end

local function give_brain(self, role)
  local stunned = self:stat("stunned")
  local swing = self:cooldown("swing", { duration = cfg[role.name].swing })
  local special = self:cooldown(role.ability, { duration = cfg[role.name].cooldown, charges = role.charges })

  -- The nearest enemy, and whether they are within reach.
  local function look()
    local enemy, distance = pick(teams[self.data.enemy], function(fighter) return self:distance(fighter) end)
    return enemy, distance <= cfg[role.name].reach
  end

  self:machine("brain", { start = "advance", states = {
    advance = function(state)
      state:when(stunned, "stunned")
      local enemy, is_near = look()
      while not is_near do
        if enemy then self:move_to(enemy.pos) end
        wait(THINK)
        enemy, is_near = look()
      end
      state:go "fight"
    end,
    fight = function(state)
      state:when(stunned, "stunned")
      self:stop()
      local enemy, is_near = look()
      while is_near do
        if swing:use() then
          if special:use() then abilities[role.ability](self, enemy) else strike(self, enemy, role.plain) end
        end
        wait(math.max(THINK, swing.remaining))
        enemy, is_near = look()
      end
      state:go "advance"
    end,
    stunned = function(state) state:when(NOT(stunned), "advance") end,
  } })
end

local function left(side)
  local count, health = 0, 0
  for _, fighter in ipairs(teams[side]) do
    if fighter.alive then count, health = count + 1, health + fighter.health end
  end
  return count, health
end

-- The side with more health left wins, so the two last deaths in one tick are a draw.
local function judge()
  if world.results then return end
  local red, red_health = left "red"
  local blue, blue_health = left "blue"
  local winner = red_health > blue_health and "red" or blue_health > red_health and "blue" or "draw"
  log("winner:", winner)
  world:finish { winner = winner, survivors = red + blue, red_lead = red_health - blue_health }
end

local function enlist(side, enemy, role, rank)
  local numbers = cfg[role.name]
  local depth = 2 + 3 * math.random()
  local self = field:object(side .. "-" .. role.name, {
    pos = { side == "red" and depth or WIDTH - depth, 2 * rank + 2 * math.random() },
    health = numbers.health * cfg[side].health,
    glyph = role.glyph,
    color = side,
    data = { side = side, enemy = enemy },
  })
  self:stat("attack", { base = numbers.attack * cfg[side].attack })
  self:stat("speed", { base = numbers.speed })
  self:stat("crit", { base = cfg.crit.chance, min = 0, max = 1 })

  -- The aura: whoever is near their captain's banner hits harder.
  if role.name == "captain" then self:tag("banner", { color = side }) end
  local banner = self:sensor("aura", { color = side, range = cfg.aura.range })
  self:modify("attack", { mul = cfg.aura.attack, input = banner })

  self:on("final_damage", function(hit)
    if hit.data and hit.data.applies then self:apply(hit.data.applies, { source = hit.source }) end
  end)
  self:on("death", function()
    if left(side) == 0 then judge() end
  end)
  give_brain(self, role)
  table.insert(teams[side], self)
end

for rank, role in ipairs {
  { name = "mage", glyph = "M", plain = "spark", ability = "frost" },
  { name = "knight", glyph = "K", plain = "slash", ability = "bash" },
  { name = "captain", glyph = "C", plain = "slash", ability = "cleave" },
  { name = "rogue", glyph = "R", plain = "cut", ability = "stab", charges = 2 },
  { name = "cleric", glyph = "+", plain = "smite", ability = "mend" },
} do
  enlist("red", "blue", role, rank)
  enlist("blue", "red", role, rank)
end

world:after("time-limit", cfg.time_limit, judge)
