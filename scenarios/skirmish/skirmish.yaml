# These override the defaults in skirmish.lua, and `--set red.attack=1.1` overrides these.
red:  { attack: 1, health: 1 }   # what a whole side's numbers are multiplied by
blue: { attack: 1, health: 1 }

# Speeds are metres a second. `swing` and `cooldown` are the seconds between blows, and between uses of the ability.
knight:  { health: 220, attack: 14, speed: 3.5, reach: 1.5, swing: 1,   cooldown: 4 }   # bash stuns
rogue:   { health: 130, attack: 10, speed: 2.8, reach: 1.5, swing: 0.6, cooldown: 2 }   # stab poisons
captain: { health: 170, attack: 15, speed: 3,   reach: 2,   swing: 1,   cooldown: 6 }   # cleave hits all who are near
mage:    { health: 100, attack: 18, speed: 3,   reach: 7,   swing: 1.4, cooldown: 4 }   # frost slows
cleric:  { health: 110, attack: 10, speed: 3,   reach: 7,   swing: 1.2, cooldown: 5 }   # mend heals and shields

crit:   { chance: 0.15, times: 2 }
poison: { damage: 5, seconds: 4, stacks: 3 }   # damage is for each stack and second
slow:   { pace: 0.5, seconds: 3 }
stun:   { seconds: 2, reset: 18 }              # each further stun is half as long, and the fourth is resisted
shield: { absorbs: 30, seconds: 5, heals: 15 }
aura:   { range: 5, attack: 1.2 }              # around each captain
