//! Asking why. A chain is written as its links, each with its tick, its event, and its line or else its path.

mod effects;
mod faithful;
mod scripts;
mod space;
mod world;

use super::*;
use crate::engine::trace::question::Question;
use crate::host::Link;

/// Five seconds of a script, with `inputs`.
fn run(text: &str, inputs: &str) -> Session {
    let mut plan = plan(text);
    plan.inputs = Inputs::parse(&format!("[{inputs}]"), Path::new("")).unwrap();
    let mut session = started(plan);
    session.run_to(150);
    session
}

impl Session {
    fn answer(&mut self, question: Question, until: u64) -> Answer {
        let mut inquiry = self.ask_why(question, until);
        std::iter::repeat_with(|| inquiry.work(self, Duration::ZERO))
            .flatten()
            .find(|answer| !answer.is_partial)
            .unwrap()
    }

    fn links(&mut self, what: &str, until: u64) -> Result<Vec<Link>, Diagnostic> {
        let answer = self.answer(Question::parse(what)?, until);
        assert_eq!(answer.differs_at, None);
        answer.chain
    }

    fn why_until(&mut self, what: &str, until: u64) -> String {
        let brief = |link: &Link| {
            let place = link.line.as_ref().map(|(_, line)| line.to_string()).or(link.path.clone()).unwrap_or_default();
            format!("{} {} {place}", link.tick, link.event).trim_end().to_owned()
        };
        self.links(what, until).unwrap().iter().map(brief).collect::<Vec<_>>().join(", ")
    }

    fn why(&mut self, what: &str) -> String {
        self.why_until(what, u64::MAX)
    }

    fn why_in_words(&mut self, what: &str) -> Vec<String> {
        self.links(what, u64::MAX).unwrap().iter().map(Link::text).collect()
    }

    fn refusal(&mut self, what: &str) -> String {
        self.links(what, u64::MAX).unwrap_err().summary()
    }
}

const TRAP: &str = r#"local lever = world:switch("lever")
local victim = world:object("victim", { health = 10, data = { gold = 1 } })
world:key("a", function() lever.active = true end)
local fuse = world:delay("fuse", { input = lever, by = 1 })
fuse:on("rise", function()
  wait(0.5)
  victim:damage(50)
end)
world:every(0.1, function() world:object("noise", { lifetime = 0.2 }) end)
victim:sensor("nose", { color = "red" })
"#;

#[test]
fn a_death_is_traced_to_the_key_and_to_nothing_else() {
    let mut session = run(TRAP, "{at: 1, key: a}");
    assert_eq!(
        session.why("victim:death"),
        "75 death victim, 75 call 7, 60 rise fuse, 30 rise lever, 30 write 3, 30 key"
    );
    assert_eq!(
        session.why_in_words("victim:death"),
        [
            "victim died of 50 damage",
            "game.lua:7 victim:damage(50)",
            "fuse rose 1 s after lever",
            "lever rose",
            "game.lua:3 lever.active = true",
            "key a was pressed"
        ]
    );
    assert!(
        session.why("victim/nose:destroy").starts_with("75 destroy victim/nose, 75 destroy victim, 75 death victim")
    );
    assert!(session.why("victim").starts_with("75 destroy victim, 75 death victim"));
    assert!(session.why("vic*:damage").starts_with("75 final_damage victim, 75 call 7"));
}

#[test]
fn what_has_no_chain_is_said_with_the_nearest_name() {
    let mut session = run(TRAP, "");
    for (what, said) in [
        ("victim:death", "`victim:death` never happened in the first 5 s"),
        ("victm:death", "no thing `victm`; did you mean `victim`?"),
        ("victim:deth", "no event `deth`; did you mean `death`?"),
        ("lever:death", "switch \"lever\" has no such event; use one of: destroy, rise, fall, change"),
        ("nose", "did you mean `victim/nose`?"),
        ("victim.helth", "`victim` has no field `helth`; did you mean `health`?"),
        ("victim.data.glod", "`victim.data` has no field `glod`; did you mean `gold`?"),
        ("victim.data.gold", "`victim.data.gold` never changed in the first 5 s: it is 1, as declared"),
        ("log:boom", "`log:boom` never happened"),
    ] {
        let refusal = session.refusal(what);
        assert!(refusal.contains(said), "{refusal}");
    }
    for what in ["", ":death", "a..b", "a.", "a[", "a[x]", "[1]"] {
        assert!(session.refusal(what).starts_with("cannot ask why"), "{what}");
    }
}

#[test]
fn of_several_in_one_tick_any_can_be_asked_for() {
    let mut session = run("world:after(1, function() log('a')\nlog('a') end)", "");
    let mut line = |question| session.answer(question, 150).chain.unwrap()[0].line.clone().unwrap().1;
    let question = Question::parse("log:a").unwrap();
    assert_eq!([line(question.clone().reported_in(30, 1)), line(question.clone())], [1, 2]);
    assert!(session.answer(question.reported_in(31, 0), 150).chain.is_err());
}

#[test]
fn what_a_load_a_save_or_the_end_has_logged_leads_back_to_that() {
    let text = "log 'loading'\nworld:on('finish', function() log 'bye' end)";
    let mut session = run(text, "");
    assert_eq!(session.why("log:loading"), "0 log 1, 0 declared");
    session.save(ReloadMode::Keep, &format!("{text}\nlog 'new'"));
    assert_eq!(session.why("log:new"), "150 log 3, 150 reload");
    session.finish();
    assert_eq!(session.why("log:bye"), "150 log 2, 150 end");
}
