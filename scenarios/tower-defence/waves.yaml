rest: 8   # seconds before each wave; n calls it early

# `armor` is in points, of 100 damage each. `bite` is the lives lost if the creep gets through.
creeps:
  grunt:  { glyph: g, color: green,  armor: 4,  speed: 3,   bounty: 6,  bite: 1, rules: "" }
  beetle: { glyph: b, color: brown,  armor: 4,  speed: 2.5, bounty: 10, bite: 2, rules: "piercing|*0.1|fire|*2" }
  imp:    { glyph: m, color: red,    armor: 4,  speed: 5,   bounty: 8,  bite: 1, rules: "fire|*0|cold|*3" }
  ogre:   { glyph: O, color: purple, armor: 40, speed: 1.8, bounty: 50, bite: 6, rules: "fire|*0.5|?|C0.5" }

# A wave is a list of groups. `gap` is the seconds between one creep and the next.
waves:
  - - { creep: grunt, count: 6, gap: 1.2 }
  - - { creep: grunt, count: 4, gap: 0.8 }
    - { creep: beetle, count: 4, gap: 1.2 }
  - - { creep: imp, count: 10, gap: 0.7 }
  - - { creep: beetle, count: 8, gap: 0.7 }
    - { creep: imp, count: 8, gap: 0.5 }
  - - { creep: ogre, count: 2, gap: 3 }
    - { creep: grunt, count: 10, gap: 0.4 }
    - { creep: beetle, count: 6, gap: 0.5 }
