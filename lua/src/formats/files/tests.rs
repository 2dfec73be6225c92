use std::fs;

use tempfile::TempDir;

use super::*;
use crate::diagnostic::Fault;

/// A folder with `secret.yaml`, and a script one level below it.
fn level() -> (TempDir, Files) {
    let dir = TempDir::new().unwrap();
    fs::create_dir(dir.path().join("level")).unwrap();
    fs::write(dir.path().join("level/main.lua"), "return 1").unwrap();
    fs::write(dir.path().join("secret.yaml"), "hidden").unwrap();
    let files = Files::on_disk(&dir.path().join("level/main.lua"), None).unwrap();
    (dir, files)
}

fn text(files: &Files, name: &str) -> String {
    files.read(name).unwrap().unwrap().to_string()
}

#[test]
fn every_way_of_saving_gives_the_same_text() {
    let utf16 = |unit: fn(u16) -> [u8; 2]| "\u{feff}café\r\n🍎\r\n".encode_utf16().flat_map(unit).collect::<Vec<u8>>();
    let utf8 = ["café\n🍎\n", "\u{feff}café\r\n🍎\r\n", "café\r🍎\r", "café\r\r\n🍎\n\u{1a}"].map(Vec::from);
    for bytes in utf8.into_iter().chain([utf16(u16::to_le_bytes), utf16(u16::to_be_bytes)]) {
        assert_eq!(decode::text(&bytes, "a.yaml", false).unwrap(), "café\n🍎\n");
    }
}

#[test]
fn an_encoding_that_would_be_a_guess_is_refused_with_its_cause() {
    let cases: [(&[u8], &str); 6] = [
        (b"a\ncaf\xe9", "0xE9"),
        (b"a\0b\0", "without a byte-order mark"),
        (b"\xff\xfea\0b", "cut short"),
        (b"\xff\xfe\0\0a\0\0\0", "UTF-32"),
        (b"\x1bLuaT\0", "binary"),
        (b"PK\x03\x04", "workbook"),
    ];
    for (bytes, cause) in cases {
        let error = decode::text(bytes, "a.csv", false).unwrap_err();
        assert!(error.message.contains(cause), "{error}");
        assert_eq!(error.file.as_deref(), Some("a.csv"));
    }
    assert_eq!(decode::text(cases[0].0, "a.csv", false).unwrap_err().line, Some(2));
}

#[test]
fn a_shebang_becomes_a_comment_in_lua_alone() {
    let files = Files::in_memory("a.lua", ["a.lua", "a.yaml"].map(|name| (name.into(), "#!/bin/x\nb".into())));
    assert_eq!(text(&files, "a.lua"), "--#!/bin/x\nb");
    assert_eq!(text(&files, "a.yaml"), "#!/bin/x\nb");
}

#[test]
fn a_text_stays_as_it_was_first_read_until_a_fresh_load() {
    let (dir, files) = level();
    assert_eq!(text(&files, "main.lua"), "return 1");
    fs::write(dir.path().join("level/main.lua"), "return 2").unwrap();
    assert_eq!(text(&files.clone(), "./sub\\..\\main.lua"), "return 1");
    assert_eq!(text(&files.fresh(), "main.lua"), "return 2");
    assert_eq!(text(&files.with_text("main.lua", "return 3".into()), "main.lua"), "return 3");
}

#[test]
fn nothing_outside_the_root_is_read_or_even_found_missing() {
    let (dir, files) = level();
    let absolute = dir.path().join("secret.yaml");
    for name in ["../secret.yaml", "../absent.yaml", "sub/../../secret.yaml", absolute.to_str().unwrap()] {
        assert!(files.read(name).unwrap_err().message.contains("outside"), "{name}");
    }
    assert!(files.list("..").is_err());
    let wider = Files::on_disk(&dir.path().join("level/main.lua"), Some(dir.path())).unwrap();
    assert_eq!(text(&wider, "../secret.yaml"), "hidden");
}

#[cfg(unix)]
#[test]
fn a_link_does_not_lead_out_of_the_root() {
    let (dir, files) = level();
    std::os::unix::fs::symlink(dir.path().join("secret.yaml"), dir.path().join("level/link.yaml")).unwrap();
    std::os::unix::fs::symlink(dir.path(), dir.path().join("level/up")).unwrap();
    assert!(files.read("link.yaml").is_err());
    assert!(files.read("up/secret.yaml").is_err());
    assert_eq!(text(&files, "up/level/main.lua"), "return 1");
}

#[test]
fn a_file_that_the_user_names_may_lie_anywhere() {
    let (dir, mut files) = level();
    let name = files.allow(&dir.path().join("secret.yaml")).unwrap();
    assert_eq!(name, "../secret.yaml");
    assert_eq!(text(&files.fresh(), &name), "hidden");
}

#[test]
fn a_file_past_the_size_limit_is_refused() {
    let (dir, files) = level();
    fs::File::create(dir.path().join("level/big.csv")).unwrap().set_len(LARGEST_FILE + 1).unwrap();
    assert!(files.read("big.csv").unwrap_err().message.contains("64 MiB"));
}

#[test]
fn a_script_cannot_ask_for_files_without_end() {
    let files = Files::in_memory("a.lua", []);
    assert!((0..MAX_READS).all(|n| files.read(&n.to_string()).is_ok()));
    assert!(files.read("one more").unwrap_err().message.contains("at most"));
}

#[test]
fn what_is_loaded_is_known_under_any_name() {
    let (dir, files) = level();
    files.read("main.lua").unwrap();
    files.read("main.yaml").unwrap();
    fs::hard_link(dir.path().join("level/main.lua"), dir.path().join("twin")).unwrap();
    assert!(files.loads(&dir.path().join("twin")));
    assert!(files.loads(&dir.path().join("level/../level/main.yaml")));
    assert!(!files.loads(&dir.path().join("secret.yaml")));
}

#[test]
fn a_file_that_the_script_only_names_may_yet_be_loaded() {
    let (dir, files) = level();
    fs::write(
        dir.path().join("level/main.lua"),
        "world:after(9, function() data 'waves.csv'; require(\"lib.boss\"); data [[it's.csv]] end) -- 'old.csv'",
    )
    .unwrap();
    files.read("main.lua").unwrap();
    let loads = |name| files.loads(&dir.path().join(name));
    assert_eq!(["level/waves.csv", "level/lib/boss.lua", "waves.csv"].map(loads), [true, true, false]);
    assert_eq!(["level/it's.csv", "level/old.csv"].map(loads), [true, false]);
}

#[test]
fn a_missing_script_is_a_wrong_call_with_the_nearest_name() {
    let (dir, _) = level();
    let error = Files::on_disk(&dir.path().join("level/mian.lua"), None).unwrap_err();
    assert_eq!(error.fault, Fault::Usage);
    assert!(error.help.unwrap().contains("main.lua"));
}

#[test]
fn a_folder_lists_its_own_files_in_order() {
    let (dir, files) = level();
    for name in ["b.tmx", "a.tmx", ".a.tmx.swp", "a.tmx~"] {
        fs::write(dir.path().join("level").join(name), "").unwrap();
    }
    assert_eq!(files.list(".").unwrap(), ["a.tmx", "b.tmx", "main.lua"]);
    let stored = Files::in_memory("m.lua", ["x/b", "x/a", "x/y/c", "d"].map(|name| (name.into(), String::new())));
    assert_eq!(stored.list("x/").unwrap(), ["a", "b"]);
}
