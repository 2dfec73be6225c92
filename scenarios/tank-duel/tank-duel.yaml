# These override the defaults in tank-duel.lua, and `--set red.damage=150` overrides these.
red:            # quick and light, with shells that set fire
  damage: 100   # a shell; 100 damage is one point of armor
  reload: 0.8   # seconds
  speed: 4      # metres a second
  armor: 16     # points
blue:           # slow and heavy
  damage: 300
  reload: 1.6
  speed: 2.5
  armor: 20
