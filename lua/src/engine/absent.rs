//! The parts of Lua's library that the sandbox lacks, or that Lua 5.4 has dropped, and what to use instead.

const READ_FILES: &str = "a scenario cannot open files; read one with data(\"name.yaml\"), or require a module";
const NO_FILES: &str = "a scenario cannot change files; write with `log`, or give results to world:finish";
const NO_PROGRAMS: &str = "a scenario cannot run programs; pass values in with `tuning` or `data`";
const NO_DEBUG: &str = "use `debug.traceback` or `debug.getinfo`, or look inside a run with the dashboard's inspector";
const NO_ENVIRONMENTS: &str = "Lua 5.4 has none; use a local `_ENV`, or the last argument of `load`";

const ABSENT: [(&[&str], &str); 16] = [
    (&["dofile", "loadfile"], "load a file with `require`"),
    (&["loadstring"], "Lua 5.4 calls it `load`"),
    (&["unpack"], "Lua 5.4 calls it `table.unpack`"),
    (&["table.getn", "table.maxn"], "Lua 5.4 has none; use the operator #"),
    (&["setfenv", "getfenv"], NO_ENVIRONMENTS),
    (&["module", "package.seeall"], "Lua 5.4 has none; have the file return a table"),
    (&["math.atan2"], "Lua 5.4 calls it `math.atan`, with two arguments"),
    (&["os.exit"], "end a run with world:finish"),
    (&["os.execute", "io.popen"], NO_PROGRAMS),
    (&["os.remove", "os.rename", "os.tmpname", "io.tmpfile", "io.output", "io.close"], NO_FILES),
    (&["os.setlocale"], "a scenario has no locale, so that it runs alike everywhere; leave the call out"),
    (&["io.lines", "io.input"], READ_FILES),
    (&["io.read"], "a scenario has no standard input; use world:key, or the console"),
    (&["package.loadlib"], "a scenario cannot load C code; use a library that is written in Lua"),
    (&["string.dump"], "binary chunks are never loaded; keep the function, or its source"),
    (
        &[
            "debug.debug",
            "debug.gethook",
            "debug.getlocal",
            "debug.getregistry",
            "debug.getupvalue",
            "debug.getuservalue",
            "debug.sethook",
            "debug.setlocal",
            "debug.setupvalue",
            "debug.setuservalue",
            "debug.upvalueid",
            "debug.upvaluejoin",
        ],
        NO_DEBUG,
    ),
];

fn all() -> impl Iterator<Item = (&'static str, &'static str)> {
    ABSENT.into_iter().flat_map(|(names, instead)| names.iter().map(move |&name| (name, instead)))
}

/// What to use in place of a name such as `os.exit`, if it is one of these.
pub(crate) fn instead_of(name: &str) -> Option<&'static str> {
    all().find(|absent| absent.0 == name).map(|absent| absent.1)
}

/// The fix, if `message` is Lua's for calling one of these. `source` is the line that did so.
pub(super) fn advice(message: &str, source: Option<&str>) -> Option<&'static str> {
    let (_, called) = message.split_once("attempt to call a nil value (")?;
    let (how, name) = called.strip_suffix("')")?.split_once(" '")?;
    let fits = |&(absent, _): &(&str, &str)| match (absent.rsplit_once('.'), how) {
        // Lua names only the field, which any table may have.
        (Some((_, field)), "field") => field == name && source.is_none_or(|source| source.contains(absent)),
        // A library often keeps it in a local of the same name.
        (Some((_, field)), "local" | "upvalue") => field == name && absent.starts_with("debug."),
        (Some(_), _) => false,
        (None, _) => absent == name && how != "field" && how != "method",
    };
    all().find(fits).map(|absent| absent.1)
}

/// Whether `message` is Lua's for calling one of these.
pub(crate) fn is_called(message: &str) -> bool {
    advice(message, None).is_some()
}
