//! Random Lua programs give the same output in two processes, whose addresses, locales and collectors differ.

use std::fmt::Write;

use ruleyard_runtime::Random;

use super::*;

/// `T` stands for one of a few tables, `K` for a key, `V` for a value and `N` for a small number.
const STATEMENTS: [&str; 26] = [
    "T[K] = V",
    "T[K] = V",
    "T[K] = nil",
    "T[N] = V",
    "T[N] = nil",
    "rawset(T, K, V)",
    "for i = N, N * 3 do T[i] = V end",
    "for _ = 1, N do T[K] = V T[K] = nil end",
    "for key in pairs(T) do if math.random(3) == 1 then T[key] = nil end end",
    "T = { V, nil, V, nil, [K] = V }",
    "T = table.pack(table.unpack(T, 1, N))",
    "table.insert(T, V)",
    "table.remove(T)",
    "table.move(T, 1, N, N, T)",
    "table.sort(T, function(a, b) return tostring(a) < tostring(b) end)",
    "setmetatable(T, { __mode = 'kv', __index = N > 6 and function() return nil end or nil })",
    "for _ = 1, N * 300 do local _ = { V } end collectgarbage()",
    "log(#T, rawlen(T), select('#', table.unpack(T)))",
    "log(next(T), next(T, K))",
    "log(T)",
    "log(tostring(V), ('%p %s %q'):format(V, V, N / 3), collectgarbage('count'))",
    "log(V + V)",
    "log(V < V, vec(1, 2)[V], world[V])",
    "log(select(2, coroutine.resume(coroutine.create(error), V)), debug.traceback(V))",
    "log(N ^ 0.3, math.log(N, N), math.sinh(N), ('%5.2f'):format(N), ('é' .. N):upper(), 'a' < 'B', os.date(), os.clock())",
    "log(json.encode(T))",
];

const KEYS: [&str; 9] =
    ["N", "N", "N + 0.5", "'k' .. N", "('long'):rep(20) .. N", "pool[N]", "pool[N + N]", "{}", "function() end"];

const PRELUDE: &str = "
local t, pool = { {}, {}, {} }, { print, math.sin, ipairs {}, pairs, world, true, string.find }
for i = 1, 5 do
  for _, value in ipairs { {}, function() return i end, world:object(), vec(i, 0), coroutine.create(print) } do
    pool[#pool + 1] = value
  end
end
local function try(...) for _, action in ipairs { ... } do log(select(2, pcall(action))) end end
";

fn expand(template: &str, random: &mut Random) -> String {
    let mut text = String::new();
    for letter in template.chars() {
        match letter {
            'T' => write!(text, "t[{}]", random.up_to(2) + 1).unwrap(),
            'N' => text += "math.random(12)",
            'K' | 'V' => write!(text, "({})", expand(KEYS[random.up_to(8) as usize], random)).unwrap(),
            _ => text.push(letter),
        }
    }
    text
}

/// Its `ballast` only takes memory, so that all else lies at other addresses and is collected at other times.
fn program(seed: u64) -> String {
    let mut random = Random::new(seed);
    let mut text = format!("local _ = ('x'):rep(tuning {{ ballast = 0 }}.ballast){PRELUDE}");
    for _ in 0..60 {
        let statement = expand(STATEMENTS[random.up_to(STATEMENTS.len() as u64 - 1) as usize], &mut random);
        writeln!(text, "world:every(0.1, function() try(function() {statement} end) log(#t[1], #t[2], #t[3]) end)")
            .unwrap();
    }
    text
}

#[test]
fn a_random_program_runs_alike_in_two_processes() {
    let cases = std::env::var("PROPTEST_CASES").map_or(12, |cases| cases.parse().unwrap());
    for seed in 0..cases {
        let yard = Yard::with(&[("a.lua", &program(seed))]);
        let [one, other] = [("C", 0), ("de_DE.UTF-8", 777_777)].map(|(locale, ballast)| {
            let call =
                format!("run a.lua --for 2 --seed {seed} --set ballast={ballast} --format json --time-limit 600");
            Done::of(&call, yard.command(&call).env("LC_ALL", locale).env("TZ", &locale[..1])).exits(0)
        });
        let difference = one.logs().into_iter().zip(other.logs()).find(|(one, other)| one != other);
        assert_eq!(difference, None, "\n{}", yard.read("a.lua"));
        assert!(one.logs().len() > 2000 && one.hash() == other.hash());
    }
}
