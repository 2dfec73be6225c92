# These override the defaults in arena.lua. Save this file to change the running fight.
turret:
  range: 9      # metres
  reload: 0.5   # seconds between shots
shield:
  delay: 1.5    # seconds of quiet before it regenerates
  rate: 60      # a second
raider:
  every: 3      # seconds between raiders
  armor: 6      # points; 100 damage is one
