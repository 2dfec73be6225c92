# These override the defaults in tower-defence.lua. Towers that are already built take the new numbers.
gold: 100
lives: 10
gun:    { cost: 30, range: 5,   reload: 0.5, damage: 60 }   # piercing, one target
flamer: { cost: 50, range: 3.5, reload: 0.4, damage: 40 }   # fire, up to six targets
frost:  { cost: 40, range: 4,   reload: 1,   damage: 30 }   # cold, up to three targets, which it slows
