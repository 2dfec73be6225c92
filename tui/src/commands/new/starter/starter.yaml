# These override the defaults that starter.lua gives to `tuning`. Save this file to apply them to a running game.
speed: 4 # metres a second
turret:
  range: 6 # metres
  damage: 10 # for each shot; the player has 100 health
  period: 0.5 # seconds between shots
shield:
  max: 30
  regrowth: 10 # each second, from 2 s after the last hit
