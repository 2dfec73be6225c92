local lab, vault = world:get "lab", world:get "vault"
local player, gun, cube, target = world:get "player", world:get "player/gun", world:get "cube", world:get "target"

local function tap(key, times)
  for _ = 1, times or 1 do
    press(key)
    wait(0.2)
  end
end

local function drop_the_screen()
  cube.room, cube.pos = vault, world:get("plate").pos
  step(3)
end

test("the cube is carried through, and the target is shot from the other room", function()
  tap("right", 4)
  tap("up")
  tap("e")
  tap("down")
  tap("right", 12)
  assert.same({ vault, vault }, { player.room, cube.room })
  tap("down", 2)
  tap("e")
  tap("up", 2)
  tap("left", 9)
  tap("right")
  assert.equal(lab, player.room)
  assert.is_true(player:get("sights").active)
  tap("f", 2)
  wait(1)
  assert.is_false(target.alive)
end)

test("the screen stops bullets", function()
  tap("f")
  wait(2)
  assert.same({ 100, 0 }, { target.health, #world:objects("bullet") })
end)

test("a gun that pokes through fires from the far side", function()
  drop_the_screen()
  player.pos = { 13.5, 4.5 }
  step()
  assert.same({ lab, vault }, { player.room, gun.room })
  tap("f")
  assert.equal(vault, world:objects("bullet")[1].room)
  wait(1)
  assert.equal(50, target.health)
end)

test("a portal moved to the north wall turns a shot through a right angle", function()
  drop_the_screen()
  tap("up")
  tap("b")
  assert.near({ 3.5, 9 }, world:get("lab/blue").pos, 1e-3)
  tap("f")
  wait(1)
  assert.equal(50, target.health)
end)

test("r undoes a move that cut off the vault", function()
  tap("down")
  tap("o")
  tap("r")
  tap("up")
  tap("right", 12)
  assert.equal(vault, player.room)
end)
