---@meta _
-- Hits, armor, messages and moderation.

---A kind of damage: a name, any integer, or `"L"` for LBA.
---@alias ruleyard.DamageType
---| integer
---| "L" # LBA
---| "impact" # -1
---| "generic" # 0
---| "default" # 0
---| "acid" # 1
---| "bludgeoning" # 2
---| "blunt" # 2
---| "cold" # 3
---| "electric" # 4
---| "fire" # 5
---| "force" # 6
---| "necrotic" # 7
---| "piercing" # 8
---| "poison" # 9
---| "psychic" # 10
---| "radiant" # 11
---| "slashing" # 12
---| "slash" # 12
---| "sonic" # 13
---| "emotional" # 14
---| "medical" # 100
---| "repair" # 101
---| "explosive" # 102
---| "crushing" # 103
---| "anti_armor" # 104

---Where armor answers questions.
C2A_CHANNEL = -2453997

---Where each tick's combat log goes out, as a JSON array.
COMBAT_CHANNEL = 2147483646

---The id that the combat log speaks under.
COMBAT_LOG_ID = "45e0fcfa-2268-4490-a51c-3e51bdfe80d1"

---The options of `damage`.
---@class ruleyard.HitOptions
---@field type? ruleyard.DamageType Its kind. Default: 0, generic.
---@field source? ruleyard.Object What dealt it.
---@field owner? ruleyard.Object Who answers for it. Default: the source's owner.
---@field from? ruleyard.Vector Where it came from, which picks the armor's zone.
---@field zone? integer The zone itself.
---@field label? string Its name, for handlers and the dashboard.
---@field data? table A table for its handlers.

---What a projectile does to the first damageable object that it meets.
---@class ruleyard.Impact
---@field amount number The damage.
---@field type? ruleyard.DamageType Its kind. Default: 0, generic.
---@field label? string The name of its hit.

---One hit.
---@class ruleyard.Hit
---@field amount number The damage as it now stands. A `damage` handler may write it.
---@field initial number The damage as it was sent.
---@field points? number `amount` in points, on armor.
---Its kind.
---@field type integer|"L"
---@field type_name? string The name of its kind.
---@field zone? integer The zone of the armor that it struck.
---@field source? ruleyard.Object What dealt it.
---@field owner? ruleyard.Object Who answers for it.
---@field target ruleyard.Object What it struck.
---@field label? string Its name, if it was given one.
---@field data? table The table that it was sent with, if any.
local Hit = {}

---Drops it, in a `damage` handler.
function Hit:cancel() end

---@class ruleyard.ArmorSettings
---@field max number The most points, which is also the most that one hit takes or gives. Default: `100`.
---@field points number The points left. Default: `max`.
---@field rules string What becomes of each kind of hit.
---@field persistent boolean Whether its object stays at 0 points, to be repaired. Default: `false`.
---@field lifetime number Seconds until its object is destroyed, at most 60.
---@field lba boolean Whether it takes LBA messages, and says so in its descriptor. Default: `true`.
---@field consumables integer[] The stock of each thing that `$i` spends.
---@field size ruleyard.Vector The length, width and height of a box with a zone on each face.
---@field volumes ruleyard.Volume[] Spheres, each with a zone.

---@class (partial) ruleyard.ArmorOptions: ruleyard.ArmorSettings

---Combat 2 Armor: a pool of points, of 100 damage each, and rules for what hits it.
---@class ruleyard.Armor: ruleyard.ArmorSettings, ruleyard.Component
---What its options make it.
---@field edition "simple"|"basic"|"cuboid"|"component"
---@field filter string Eight random capitals: the only name that it answers to.
---@field consumables_left integer[] The stocks that are left.
---@field lba_channel integer Where it listens for LBA hits.
local Armor = {}

---The points that a hit would take, after the rules. It changes nothing.
---@param points number
---@param hit? { type: ruleyard.DamageType?, zone: integer? }
---@return number
function Armor:preview(points, hit) end

---One part of component armor.
---@class ruleyard.Volume
---@field zone integer Its zone.
---@field offset? ruleyard.Vector Its centre, in the object's frame.
---@field radius? number Its size.

---@class ruleyard.ListenerSettings
---@field channel integer The channel.
---@field named string Only messages under this name.
---@field id string Only those from this id.
---@field text string Only this very text.

---What `listen` returns.
---@class ruleyard.Listener: ruleyard.ListenerSettings, ruleyard.Component
local Listener = {}

---Stops listening.
function Listener:cancel() end

---Which messages a listener hears.
---@class ruleyard.MessageFilter
---@field named? string Only those under this name.
---@field id? string Only those from this id.
---@field text? string Only this very text.

---Something said.
---@class ruleyard.Message
---@field channel integer Its channel.
---@field text string What was said.
---@field name string The name that it was said under.
---@field id string The sender's id.
---@field sender? ruleyard.Object The sender; nil for the combat log.

---An entry of the combat log.
---@class ruleyard.CombatEntry
---A hit, an agent's death, or an object's.
---@field event "DAMAGE"|"DEATH"|"OBJECT_DEATH"
---@field damage number For a hit, the damage after handlers and rules.
---@field initial number For a hit, the damage as it was sent.
---@field modifications? table[] For a hit, what changed it: each has `task_id`, `new_damage` and `script`.
---The kind of damage.
---@field type integer|"L"
---@field source string The id of what dealt it.
---@field target string The id of what it struck.
---@field owner string The id of who answers for it.
---@field rezzer string The id of what spawned the source.
---@field source_pos? any For a death, where the source was.
---@field target_pos? any For a death, where the target was.

---The options of `moderate`.
---@class ruleyard.Moderation
---@field limit number The most damage that one owner may deal one target.
---@field window number In how many seconds.
---@field block? boolean Whether to drop the hit that passes the limit, and block its owner.
---@field refund? boolean Whether to give back the damage of the window.

---An owner who passed the limit.
---@class ruleyard.Flag
---@field owner ruleyard.Object Who.
---@field target ruleyard.Object Against what.
---@field damage number The damage within the window.
