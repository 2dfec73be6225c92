//! Values and their places in words. No script runs to make them.

use ruleyard_runtime::Kind;

use super::Heap;
use crate::engine::Root;
use crate::formats::syntax::is_name;
use crate::vm::pool::{Item, Type};

/// How many steps a name has at most.
const MAX_STEPS: usize = 8;

/// How a value is reached.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(in crate::host::reload) enum AccessPath {
    #[default]
    Unseen,
    Globals,
    Modules,
    Strings,
    Prefabs,
    /// A handler that waits.
    Waiting,
    /// These two have a handle.
    Data(Item),
    Code(Item),
    /// A variable, or its value. The second is its name.
    Variable(Item, Item),
    /// The others have what holds the value.
    Field(Item, Item),
    Key(Item),
    Metatable(Item),
    Within(Item),
}

impl AccessPath {
    pub fn holder(self) -> Option<Item> {
        match self {
            Self::Field(holder, _) | Self::Key(holder) | Self::Metatable(holder) | Self::Within(holder) => Some(holder),
            _ => None,
        }
    }

    pub fn map(self, mut to: impl FnMut(Item) -> Item) -> Self {
        match self {
            Self::Data(handle) => Self::Data(to(handle)),
            Self::Code(handle) => Self::Code(to(handle)),
            Self::Variable(variable, name) => Self::Variable(to(variable), to(name)),
            Self::Field(holder, key) => Self::Field(to(holder), to(key)),
            Self::Key(holder) => Self::Key(to(holder)),
            Self::Metatable(holder) => Self::Metatable(to(holder)),
            Self::Within(holder) => Self::Within(to(holder)),
            root => root,
        }
    }
}

impl Heap<'_> {
    pub(super) fn sandbox_roots(&self) -> [(Item, AccessPath); 4] {
        [
            ("env", AccessPath::Globals),
            ("prefabs", AccessPath::Prefabs),
            ("modules", AccessPath::Modules),
            ("strings", AccessPath::Strings),
        ]
        .map(|(name, path)| (self.sandbox_table(name), path))
    }

    fn thing_path(&self, handle: Item) -> String {
        self.pool.value(handle).id().map(|id| self.engine.world().path(id)).unwrap_or_default()
    }

    fn is_machine(&self, handle: Item) -> bool {
        self.pool.value(handle).id().is_some_and(|id| self.engine.world().kind(id) == Some(Kind::Machine))
    }

    /// A key that could follow a dot.
    fn identifier(&self, key: Item) -> Option<String> {
        (self.pool.type_of(key) == Type::String).then(|| self.text(key)).filter(|text| is_name(text))
    }

    /// Whether the name that `path_of` gives a value leads to it in the live heap.
    pub fn name_holds(&self, item: Item, path_of: &dyn Fn(Item) -> AccessPath) -> bool {
        let pool = &self.pool;
        let holds = |item: Item| match path_of(item) {
            AccessPath::Globals | AccessPath::Modules | AccessPath::Strings | AccessPath::Prefabs => true,
            AccessPath::Data(handle) => pool.value(handle).id().is_some_and(|id| self.stored(Root::Data, id) == item),
            AccessPath::Variable(variable, _) => variable == item || pool.read(variable) == item,
            AccessPath::Field(holder, key) => pool.get(holder, key) == item,
            AccessPath::Key(holder) => !pool.get(holder, item).is_nil(),
            AccessPath::Metatable(holder) => pool.metatable(holder) == item,
            AccessPath::Unseen | AccessPath::Waiting | AccessPath::Code(_) | AccessPath::Within(_) => false,
        };
        std::iter::successors(Some(item), |&item| path_of(item).holder()).take(MAX_STEPS).all(holds)
    }

    /// The name of what `path` leads to, such as `stats.hero.speed`. `path_of` gives those of its holders.
    pub fn name(&self, path: AccessPath, path_of: &dyn Fn(Item) -> AccessPath) -> String {
        let paths = std::iter::successors(Some(path), |path| path.holder().map(path_of));
        let paths: Vec<AccessPath> = paths.take(MAX_STEPS + 1).collect();
        let mut name = "…".to_owned();
        let mut outer = AccessPath::Unseen;
        for &path in paths.iter().rev() {
            name = match (outer, path) {
                (_, AccessPath::Unseen) => name,
                (_, AccessPath::Globals) => "_G".to_owned(),
                (_, AccessPath::Modules) => "package.loaded".to_owned(),
                (_, AccessPath::Strings) => "getmetatable(\"\")".to_owned(),
                (_, AccessPath::Prefabs) => "the prefabs".to_owned(),
                (_, AccessPath::Waiting) => "a waiting handler".to_owned(),
                (_, AccessPath::Data(handle)) => format!("{}.data", self.thing_path(handle)),
                (_, AccessPath::Code(handle)) if self.is_machine(handle) => {
                    format!("{}.states", self.thing_path(handle))
                }
                (_, AccessPath::Code(handle)) => format!("the function of {}", self.thing_path(handle)),
                (_, AccessPath::Variable(_, variable)) => self.text(variable),
                (AccessPath::Prefabs, AccessPath::Field(_, key)) => format!("the prefab {}", self.text(key)),
                (_, AccessPath::Field(_, key)) => match self.identifier(key) {
                    Some(field) if outer == AccessPath::Globals => field,
                    Some(field) => format!("{name}.{field}"),
                    None => format!("{name}[{}]", self.show(key)),
                },
                (_, AccessPath::Key(_)) => format!("(a key of {name})"),
                (_, AccessPath::Metatable(_)) => format!("getmetatable({name})"),
                (_, AccessPath::Within(_)) => format!("(a value in {name})"),
            };
            outer = path;
        }
        name
    }

    /// A value as it would be written in a script, cut short. A function is shown by its name.
    pub fn show(&self, value: Item) -> String {
        const MAX_ENTRIES: usize = 6;
        let mut left = MAX_ENTRIES;
        self.show_within(value, 2, &mut left)
    }

    fn show_within(&self, value: Item, depth: usize, left: &mut usize) -> String {
        const MAX_LETTERS: usize = 120;
        match self.pool.type_of(value) {
            Type::Table if depth == 0 => "{…}".to_owned(),
            Type::Table => self.show_table(self.unfrozen(value), depth, left),
            Type::String => {
                let text = self.text(value);
                let shown: String = text.chars().take(MAX_LETTERS).collect();
                let rest = if shown.len() < text.len() { "…" } else { "" };
                format!("\"{}{rest}\"", shown.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n"))
            }
            Type::Closure => {
                self.function_name(self.pool.prototype_of(value)).map_or("function", |name| name).to_owned()
            }
            Type::Number => {
                let text = self.engine.lua().coerce_string(self.pool.value(value));
                text.map(|text| text.to_string_lossy().into_owned()).unwrap_or_default()
            }
            Type::Boolean => self.pool.value(value).is_truthy().to_string(),
            Type::Handle => self.thing_path(self.resolve(value)),
            Type::Vector => format!("vec{}", self.engine.val(&self.pool.value(value)).display(&self.engine.world()))
                .replace('{', "(")
                .replace('}', ")"),
            _ => self.pool.value(value).type_name().to_owned(),
        }
    }

    fn show_table(&self, table: Item, depth: usize, left: &mut usize) -> String {
        let mut entries = Vec::new();
        self.pool.entries(table, &mut entries);
        let mut pieces = Vec::new();
        for (position, (key, value)) in (1..).zip(entries) {
            let Some(fewer) = left.checked_sub(1) else {
                pieces.push("…".to_owned());
                break;
            };
            *left = fewer;
            let label = match self.identifier(key) {
                _ if key.as_position() == Some(position) => String::new(),
                Some(field) => format!("{field} = "),
                None => format!("[{}] = ", self.show_within(key, depth - 1, left)),
            };
            pieces.push(label + &self.show_within(value, depth - 1, left));
        }
        if pieces.is_empty() { "{}".to_owned() } else { format!("{{ {} }}", pieces.join(", ")) }
    }
}
