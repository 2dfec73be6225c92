//! Vectors, handles and hits, each as plain bytes within its userdata.

use ruleyard_runtime::{DVec3, Hit, Id};

use super::anchor::Own;
use super::raw::{self, Raw, UserdataObject, tag};
use super::{Lua, Table, ToLua, Value};

/// What a script holds for a thing. There is one for each, so they work as table keys.
#[derive(Clone, Copy)]
pub(crate) struct Handle(pub Id);

/// A hit as a script holds it.
#[derive(Clone, Copy)]
pub(crate) struct HeldHit {
    pub hit: Hit,
    /// Whether it can still be changed.
    pub open: bool,
    pub cancelled: bool,
}

/// `Copy` makes sure that it owns nothing outside the heap. The trait cannot be named outside `vm`.
pub trait Plain: Copy + 'static {
    /// Which of the state's metatables marks it.
    const METATABLE: usize;
}

macro_rules! plain {
    ($($ty:ty = $metatable:literal),*) => {$(
        impl Plain for $ty {
            const METATABLE: usize = $metatable;
        }

        impl ToLua for $ty {
            #[inline]
            fn raw(&self, lua: &Lua) -> Raw {
                lua.new_userdata(*self)
            }
        }
    )*};
}

plain!(DVec3 = 0, Handle = 1, HeldHit = 2);

impl Lua {
    pub(super) fn make_userdata_metatables(&self) {
        // Lua's own errors name a userdata by `__name`.
        let metatables = ["Vector", "Handle", "HeldHit"].map(|name| {
            let metatable = self.table();
            metatable.set_field("__name", name);
            metatable.set_field("__metatable", false);
            metatable
        });
        self.metatables.set(metatables.each_ref().map(|metatable| metatable.0.pointer));
        self.set_own(Own::Metatables, self.list(metatables));
    }

    /// The metatable that all userdata of a type share.
    pub fn metatable_of<T: Plain>(&self) -> Table<'_> {
        // SAFETY: it is kept under a root.
        unsafe { self.wrap_table(self.metatables.get()[T::METATABLE]) }
    }

    /// A list of every userdata of a type, garbage included. It looks at each object in the heap.
    pub fn all_userdata<T: Plain>(&self) -> Table<'_> {
        let list = self.table();
        let mut found = std::ptr::null_mut();
        for index in 1.. {
            // SAFETY: the collector does not run here, so the last one found is still among Lua's objects. Garbage
            // that no sweep has claimed is whole, and may be used again.
            unsafe {
                found = raw::ruleyard_next_userdata(self.main.get(), found, self.metatables.get()[T::METATABLE]);
                if found.is_null() {
                    break;
                }
                list.set_index_raw(index, Raw::object(found, tag::USERDATA));
            }
        }
        list
    }

    #[inline(always)]
    fn new_userdata<T: Plain>(&self, value: T) -> Raw {
        const { assert!(align_of::<T>() <= align_of::<f64>()) };
        let metatable = self.metatables.get()[T::METATABLE];
        let is_vector = T::METATABLE == DVec3::METATABLE;
        // SAFETY: the userdata has the size and alignment of a `T`, and the allocator refuses nothing while Rust runs.
        unsafe {
            let userdata = raw::ruleyard_new_userdata(self.main.get(), size_of::<T>(), metatable, is_vector.into());
            (&raw mut (*userdata).bytes).cast::<T>().write(value);
            Raw::object(userdata.cast(), tag::USERDATA)
        }
    }
}

impl Value<'_> {
    #[inline(always)]
    fn contents<T: Plain>(&self) -> Option<*mut T> {
        let Self::Userdata(userdata) = self else { return None };
        let lua = userdata.0.lua;
        let object = userdata.0.raw(lua).as_object(tag::USERDATA)?.cast::<UserdataObject>();
        // SAFETY: `self` keeps it alive, and only `new_userdata` and `c/vectors.h` give out these metatables.
        unsafe {
            ((*object).metatable == lua.metatables.get()[T::METATABLE]).then(|| (&raw mut (*object).bytes).cast())
        }
    }

    /// What it holds, if it is a userdata of this type.
    #[inline(always)]
    pub fn read<T: Plain>(&self) -> Option<T> {
        // SAFETY: it holds a `T`.
        self.contents::<T>().map(|contents| unsafe { contents.read() })
    }

    /// Changes what it holds, if it is a userdata of this type.
    pub fn write<T: Plain>(&self, value: T) {
        if let Some(contents) = self.contents::<T>() {
            // SAFETY: it holds a `T`, to which there is no reference.
            unsafe { contents.write(value) };
        }
    }

    /// The thing that it is the handle of.
    #[inline(always)]
    pub fn id(&self) -> Option<Id> {
        self.read::<Handle>().map(|handle| handle.0)
    }
}
