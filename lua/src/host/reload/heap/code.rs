//! Which function of the new text is which of the old, and bringing live closures up to the new.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Heap;
use super::snapshot::HeapSnapshot;
use crate::engine::{FunctionHeader, Sources};
use crate::host::reload::align::{Alignment, Side, signature};
use crate::vm::Table;
use crate::vm::pool::{Item, Prototype, Type};

pub(in crate::host::reload) struct Definition {
    pub compiled: Prototype,
    /// Of all its code, the functions within it included. Lines, comments and spacing do not change it.
    pub hash: u64,
    /// `None` for what `load` compiled, and for our own library.
    pub file: Option<Arc<str>>,
    pub is_library: bool,
}

/// Where a function stands in the old text or the new.
struct Written {
    parent: Option<Item>,
    header: FunctionHeader,
}

/// What a save has made of a function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::host::reload) enum CodeStatus {
    /// It is in no file.
    NoSource,
    /// Each has the prototype in the new text.
    Same(Item),
    Edited(Item),
    Removed,
}

/// A local of a chunk: the chunk, its register there, and its name.
type TopLevelLocal = (Item, usize, Item);

#[derive(Default)]
pub(in crate::host::reload) struct Code {
    definitions: RefCell<FxHashMap<Item, Rc<Definition>>>,
    written: FxHashMap<Item, Written>,
    /// For the prototypes of still earlier texts, their counterparts in the old one.
    earlier: FxHashMap<Item, Item>,
    /// For each old prototype, its counterpart in the new text. Each new one is its own.
    counterparts: FxHashMap<Item, Item>,
    /// The new prototypes that are the counterpart of an old one.
    continued: FxHashSet<Item>,
    by_hash: FxHashMap<u64, Item>,
    statuses: RefCell<FxHashMap<Item, CodeStatus>>,
    /// The variable of each that the new declaration has captured; nil if a loop has made several.
    top_level: RefCell<FxHashMap<TopLevelLocal, Item>>,
    /// The live prototypes that have been given their new lines.
    updated: RefCell<FxHashSet<Item>>,
    /// The closures that have been made in the place of play's own.
    upgraded: RefCell<Vec<Item>>,
    /// Whether any function has been edited, added or removed.
    pub differs: bool,
}

/// The functions of one load.
pub(in crate::host::reload) struct Text<'a, 'b> {
    pub chunks: &'b Table<'a>,
    pub sources: &'b Sources,
}

impl Heap<'_> {
    pub fn definition(&self, prototype: Item) -> Rc<Definition> {
        if let Some(known) = self.code.definitions.borrow().get(&prototype) {
            return known.clone();
        }
        let compiled = self.pool.read_prototype(prototype);
        let children: Vec<_> = compiled.children.iter().map(|&child| self.definition(child)).collect();
        let within: Vec<_> = children.iter().map(|child| (child.hash, &child.compiled.captures)).collect();
        let captured: Vec<_> = compiled.captures.iter().map(|capture| capture.name).collect();
        let hash = signature((compiled.instructions, captured, &compiled.locals, within));
        let source = self.text(compiled.source);
        let file = source.strip_prefix('@').map(Into::into);
        let definition = Rc::new(Definition { compiled, hash, file, is_library: source == "=ruleyard" });
        self.code.definitions.borrow_mut().insert(prototype, definition.clone());
        definition
    }

    /// `None` unless it is a function that is written in Lua.
    pub fn definition_of(&self, value: Item) -> Option<Rc<Definition>> {
        (self.pool.type_of(value) == Type::Closure).then(|| self.definition(self.pool.prototype_of(value)))
    }

    /// Whether two functions run the same code.
    pub fn same_code(&self, a: Item, b: Item) -> bool {
        a == b || self.definition_of(a).zip(self.definition_of(b)).is_some_and(|(a, b)| a.hash == b.hash)
    }

    fn written(&self, prototype: Item) -> Option<&Written> {
        self.code.written.get(self.code.earlier.get(&prototype).unwrap_or(&prototype))
    }

    pub fn function_name(&self, prototype: Item) -> Option<&Arc<str>> {
        self.written(prototype)?.header.name.as_ref()
    }

    /// The function that this one is written in, the one that that is written in, and so on.
    pub fn enclosing(&self, prototype: Item) -> impl Iterator<Item = Item> {
        std::iter::successors(self.written(prototype).and_then(|it| it.parent), |&it| self.written(it)?.parent)
    }

    /// The chunk of each file, and all their functions, outer ones first.
    fn read_text(&mut self, text: &Text) -> (Vec<Item>, Vec<Item>) {
        let mut files = Vec::new();
        self.pool.entries(self.pool.add(text.chunks), &mut files);
        let mut all = Vec::new();
        for (file, chunk) in &mut files {
            *chunk = self.pool.prototype_of(*chunk);
            self.read_function(*chunk, None, &mut text.sources.headers(&self.text(*file)).iter(), &mut all);
        }
        (files.into_iter().map(|(_, chunk)| chunk).collect(), all)
    }

    fn read_function(
        &mut self,
        prototype: Item,
        parent: Option<Item>,
        headers: &mut std::slice::Iter<FunctionHeader>,
        all: &mut Vec<Item>,
    ) {
        all.push(prototype);
        for &child in &self.definition(prototype).compiled.children {
            self.read_function(child, Some(prototype), headers, all);
        }
        self.code.written.insert(prototype, Written { parent, header: headers.next().cloned().unwrap_or_default() });
    }

    /// Matches the functions of two texts. `earlier` is what [`live_prototypes`](Self::live_prototypes) last gave.
    pub fn compare_code(&mut self, old: &Text, new: &Text, earlier: &[(Item, Item)]) {
        let (old_chunks, olds) = self.read_text(old);
        let (new_chunks, news) = self.read_text(new);
        let mut files = Alignment::new(old_chunks.len(), new_chunks.len());
        files.anywhere(|side, at| {
            Some(signature(self.definition(side.pick(&old_chunks, &new_chunks)[at]).compiled.source))
        });
        let same =
            |(old, new): (usize, usize)| self.definition(old_chunks[old]).hash == self.definition(new_chunks[new]).hash;
        self.code.differs = files.unmatched() > 0 || !files.pairs().all(same);
        files.pairs().for_each(|(old, new)| self.match_functions(old_chunks[old], new_chunks[new]));

        // What has moved into another function or file is known by a name or by code that no other has.
        let olds: Vec<_> = olds.into_iter().filter(|old| !self.code.counterparts.contains_key(old)).collect();
        let added: Vec<_> = news.iter().copied().filter(|new| !self.code.continued.contains(new)).collect();
        let mut moved = Alignment::new(olds.len(), added.len());
        let features = |side: Side, at: usize| {
            let prototype = side.pick(&olds, &added)[at];
            self.function_name(prototype).map(signature).into_iter().chain([self.definition(prototype).hash]).collect()
        };
        moved.by_features(features, |old, new| self.are_similar(olds[old], added[new]));
        moved.pairs().for_each(|(old, new)| self.match_functions(olds[old], added[new]));

        for new in news {
            self.code.counterparts.insert(new, new);
            let hash = self.definition(new).hash;
            self.code.by_hash.entry(hash).or_insert(new);
        }
        self.code.earlier = earlier.iter().copied().collect();
    }

    fn match_functions(&mut self, old: Item, new: Item) {
        if self.code.counterparts.contains_key(&old) || !self.code.continued.insert(new) {
            return;
        }
        self.code.counterparts.insert(old, new);
        let [old, new] = [old, new].map(|prototype| self.definition(prototype));
        let [olds, news] = [&old.compiled.children, &new.compiled.children];
        let child = |side: Side, at: usize| side.pick(olds, news)[at];
        let header = |side, at| &self.code.written[&child(side, at)].header;
        let hash = |side, at| self.definition(child(side, at)).hash;
        let unnamed_prefix = |side, at| Some(&header(side, at).prefix).filter(|_| header(side, at).name.is_none());
        let mut children = Alignment::new(olds.len(), news.len());
        if old.hash == new.hash {
            children.by_position();
        }
        children
            .by_signature(|side, at| {
                Some(signature((hash(side, at), &header(side, at).name, &header(side, at).prefix)))
            })
            .by_features(|side, at| header(side, at).name.iter().map(signature).collect(), |_, _| true)
            .by_signature(|side, at| Some(hash(side, at)))
            .by_features(
                |side, at| self.tokens(child(side, at)).chain(unnamed_prefix(side, at).map(signature)).collect(),
                |old, new| {
                    let same_prefix =
                        unnamed_prefix(Side::Old, old).is_some_and(|it| Some(it) == unnamed_prefix(Side::New, new));
                    same_prefix || self.are_similar(olds[old], news[new])
                },
            )
            .by_signature(|side, at| Some(signature((&header(side, at).name, unnamed_prefix(side, at)))))
            .by_place(|old, new| {
                let is_unnamed = |side, at| header(side, at).name.is_none();
                is_unnamed(Side::Old, old) && is_unnamed(Side::New, new) && self.are_similar(olds[old], news[new])
            });
        children.pairs().for_each(|(old, new)| self.match_functions(olds[old], news[new]));
    }

    /// The names and constants that a function has, and the tokens that lead up to it.
    fn tokens(&self, prototype: Item) -> impl Iterator<Item = u64> + use<> {
        let compiled = &self.definition(prototype).compiled;
        let captured = compiled.captures.iter().map(|capture| &capture.name);
        let own = compiled.constants.iter().chain(&compiled.locals).chain(captured).map(signature);
        own.chain(self.code.written[&prototype].header.prefix.iter().copied()).collect::<Vec<_>>().into_iter()
    }

    /// Whether most of the words of two functions are in both.
    fn are_similar(&self, a: Item, b: Item) -> bool {
        let [ours, theirs] = [a, b].map(|prototype| self.tokens(prototype).collect::<FxHashSet<_>>());
        self.definition(a).hash == self.definition(b).hash
            || 2 * ours.intersection(&theirs).count() > ours.len().max(theirs.len())
    }

    pub fn code_status(&self, prototype: Item) -> CodeStatus {
        if let Some(&code_status) = self.code.statuses.borrow().get(&prototype) {
            return code_status;
        }
        let definition = self.definition(prototype);
        let counterpart = self.code.counterparts.get(self.code.earlier.get(&prototype).unwrap_or(&prototype));
        let code_status = match counterpart.or(self.code.by_hash.get(&definition.hash)) {
            _ if definition.file.is_none() => CodeStatus::NoSource,
            Some(&new) if self.definition(new).hash == definition.hash => CodeStatus::Same(new),
            Some(&new) => CodeStatus::Edited(new),
            None => CodeStatus::Removed,
        };
        self.code.statuses.borrow_mut().insert(prototype, code_status);
        code_status
    }

    /// A number that the prototypes of one function share, whatever a save has done to its code.
    pub fn code_identity(&self, prototype: Item) -> u64 {
        match self.code_status(prototype) {
            CodeStatus::Same(new) | CodeStatus::Edited(new) => signature(new),
            CodeStatus::NoSource | CodeStatus::Removed => self.definition(prototype).hash,
        }
    }

    /// Whether a closure of `new` may be the next version of a closure of `old`.
    pub fn may_continue(&self, old: Item, new: Item) -> bool {
        match self.code_status(old) {
            CodeStatus::Same(counterpart) | CodeStatus::Edited(counterpart) => counterpart == new,
            _ => !self.code.continued.contains(&new) && self.function_name(old) == self.function_name(new),
        }
    }

    /// Gives unedited code its new lines, so that errors and origins point into the text as it now is.
    pub fn update_lines(&self, prototype: Item) {
        if self.code.updated.borrow_mut().insert(prototype) {
            if let CodeStatus::Same(new) = self.code_status(prototype) {
                self.pool.copy_lines(prototype, new);
            }
            self.definition(prototype).compiled.children.iter().for_each(|&child| self.update_lines(child));
        }
    }

    /// Each prototype of an earlier text that is still in use, with its counterpart in the new one.
    pub fn live_prototypes(&self) -> Vec<(Item, Item)> {
        let counterpart = |&prototype: &Item| match self.code_status(prototype) {
            CodeStatus::Same(new) | CodeStatus::Edited(new) if new != prototype => Some((prototype, new)),
            _ => None,
        };
        self.code.updated.borrow().iter().filter_map(counterpart).collect()
    }

    /// Which local of its chunk a function's capture is, if it is one, or the chunk's `_ENV`.
    fn top_level_local(&self, prototype: Item, index: usize) -> Option<TopLevelLocal> {
        let capture = self.definition(prototype).compiled.captures[index];
        let Some(parent) = self.code.written.get(&prototype)?.parent else {
            return Some((prototype, usize::MAX, capture.name));
        };
        if !capture.is_local {
            return self.top_level_local(parent, capture.index);
        }
        self.code.written[&parent].parent.is_none().then_some((parent, capture.index, capture.name))
    }

    /// Learns the top-level variables of a new declaration, which an edited closure of play's may have come to use.
    pub fn note_top_level(&self, snapshot: &HeapSnapshot) {
        let mut known = self.code.top_level.borrow_mut();
        for node in snapshot.nodes().iter().filter(|node| self.code.differs && node.is_function()) {
            for (index, &(_, variable)) in snapshot.entries(node).iter().enumerate() {
                if let Some(local) = self.top_level_local(node.tag, index) {
                    known
                        .entry(local)
                        .and_modify(|one| *one = if *one == variable { variable } else { Item::NIL })
                        .or_insert(variable);
                }
            }
        }
    }

    /// The variables for a closure of `new` that is to take the place of `closure`, or the name of one that is lacking.
    pub fn variables_for(&self, closure: Item, new: Item) -> Result<Vec<Item>, Item> {
        let old = self.pool.prototype_of(closure);
        let (definition, variables) = (self.definition(old), self.pool.variables(closure));
        let written = *self.code.earlier.get(&old).unwrap_or(&old);
        let index_in =
            |definition: &Definition, name| definition.compiled.captures.iter().position(|it| it.name == name);
        let find = |index: usize, name: Item| {
            let local = self.top_level_local(new, index);
            let was_top_level =
                index_in(&self.definition(written), name).map(|at| self.top_level_local(written, at).is_some());
            let own = index_in(&definition, name).filter(|_| was_top_level.is_none_or(|was| was == local.is_some()));
            let shared = || self.code.top_level.borrow().get(&local?).copied().filter(|variable| !variable.is_nil());
            own.map(|at| variables[at]).or_else(shared).map(|variable| self.resolve(variable)).ok_or(name)
        };
        self.definition(new).compiled.captures.iter().enumerate().map(|(index, it)| find(index, it.name)).collect()
    }

    /// What [stands for](Self::resolve) a value. For a closure of edited code, that is one of the new code if it can be.
    pub fn current(&self, item: Item) -> Item {
        let item = self.resolve(item);
        if self.pool.type_of(item) == Type::Closure
            && let CodeStatus::Edited(new) = self.code_status(self.pool.prototype_of(item))
            && let Ok(variables) = self.variables_for(item, new)
        {
            let replacement = self.pool.closure(new, &variables);
            self.replace_function(item, replacement);
            self.code.upgraded.borrow_mut().push(replacement);
            return replacement;
        }
        item
    }

    /// The closures that [`current`](Self::current) has made.
    pub fn upgraded(&self) -> Vec<Item> {
        self.code.upgraded.borrow().clone()
    }
}
