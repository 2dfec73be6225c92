stds.ruleyard = {
  read_globals = {
    assert = { fields = { "equal", "same", "near", "is_true", "is_false", "is_nil", "has_error" } },
    math = { fields = { "cosh", "frexp", "ldexp", "log10", "pow", "sinh", "tanh" } },
    json = { fields = { "encode", "decode" } },
    world = { other_fields = true, fields = { rate = { read_only = false } } },
    "vec", "tuning", "data", "log", "warn",
    "wait", "wait_for", "wait_until",
    "AND", "OR", "XOR", "NOT",
    "AGENT", "ACTIVE", "PASSIVE", "SCRIPTED", "DAMAGEABLE",
    "C2A_CHANNEL", "COMBAT_CHANNEL", "COMBAT_LOG_ID",
    "test", "step", "press", "click", "play",
  },
}

std = "lua54+ruleyard"
exclude_files = { "target" }

-- Definitions declare the globals, and their functions have no bodies.
files["lua/types"] = { std = { globals = stds.ruleyard.read_globals }, unused = false }
files["lua/types/system.lua"] = { globals = { "debug", "io", "os", "package", "require" } }
files["lua/lib/native.lua"] = { unused_args = false }
