//! Lua's values as Rust holds them.

use std::borrow::Cow;
use std::ffi::CString;

use mlua_sys as ffi;

use super::anchor::Ref;
use super::raw::{self, Raw, tag};
use super::{Lua, Table};

/// A value of one state, which keeps it alive.
#[derive(Clone, Default)]
#[repr(usize)]
pub(crate) enum Value<'a> {
    #[default]
    Nil,
    Boolean(bool),
    Integer(i64),
    Number(f64),
    String(Text<'a>),
    Table(Table<'a>),
    Function(Function<'a>),
    Thread(Thread<'a>),
    /// A vector, a handle or a hit. Our own library also has the ids of upvalues.
    Userdata(Userdata<'a>),
}

/// A Lua string, which may hold any bytes.
#[derive(Clone)]
pub(crate) struct Text<'a>(pub(super) Ref<'a>);

#[derive(Clone)]
pub(crate) struct Function<'a>(pub(super) Ref<'a>);

#[derive(Clone)]
pub(crate) struct Thread<'a>(pub(super) Ref<'a>);

#[derive(Clone)]
pub(crate) struct Userdata<'a>(pub(super) Ref<'a>);

/// What can be stored in a table, passed to a function or returned from one.
pub(crate) trait ToLua {
    /// It may allocate, but never runs the collector.
    fn raw(&self, lua: &Lua) -> Raw;
}

macro_rules! to_lua {
    ($($ty:ty: |$value:ident, $lua:pat_param| $raw:expr;)*) => {$(
        impl ToLua for $ty {
            #[inline(always)]
            fn raw(&self, $lua: &Lua) -> Raw {
                let $value = self;
                $raw
            }
        }
    )*};
}

to_lua! {
    bool: |value, _| Raw::bare(if *value { tag::TRUE } else { tag::FALSE });
    i64: |value, _| Raw::integer(*value);
    u32: |value, _| Raw::integer((*value).into());
    usize: |value, _| Raw::integer(*value as i64);
    f64: |value, _| Raw::number(*value);
    str: |value, lua| value.as_bytes().raw(lua);
    String: |value, lua| value.as_bytes().raw(lua);
    Text<'_>: |value, lua| value.0.raw(lua);
    Table<'_>: |value, lua| value.0.raw(lua);
    Function<'_>: |value, lua| value.0.raw(lua);
    Thread<'_>: |value, lua| value.0.raw(lua);
}

impl ToLua for [u8] {
    #[inline(always)]
    fn raw(&self, lua: &Lua) -> Raw {
        // SAFETY: the bytes are copied, and the allocator refuses nothing while Rust runs.
        unsafe {
            let string = raw::ruleyard_new_string(lua.main.get(), self.as_ptr(), self.len());
            let is_long = (*string.cast::<raw::StringObject>()).short_length == 0xff;
            Raw::object(string, if is_long { tag::LONG_STRING } else { tag::SHORT_STRING })
        }
    }
}

impl ToLua for Value<'_> {
    #[inline(always)]
    fn raw(&self, lua: &Lua) -> Raw {
        match self {
            Self::Nil => Raw::NIL,
            Self::Boolean(value) => value.raw(lua),
            Self::Integer(value) => value.raw(lua),
            Self::Number(value) => value.raw(lua),
            Self::String(Text(object))
            | Self::Table(Table(object))
            | Self::Function(Function(object))
            | Self::Thread(Thread(object))
            | Self::Userdata(Userdata(object)) => object.raw(lua),
        }
    }
}

impl<T: ToLua + ?Sized> ToLua for &T {
    #[inline(always)]
    fn raw(&self, lua: &Lua) -> Raw {
        (**self).raw(lua)
    }
}

impl<T: ToLua> ToLua for Option<T> {
    #[inline(always)]
    fn raw(&self, lua: &Lua) -> Raw {
        self.as_ref().map_or(Raw::NIL, |value| value.raw(lua))
    }
}

impl Lua {
    /// The caller passes a live value of this state. Unless it is `anchored`, the caller also keeps it alive.
    #[inline(always)]
    pub(super) unsafe fn wrap(&self, value: Raw, anchored: bool) -> Value<'_> {
        // SAFETY: the tag says which field was written.
        unsafe {
            let object = || Ref::new(self, value, anchored);
            match value.tag {
                tag::FALSE | tag::TRUE => Value::Boolean(value.tag == tag::TRUE),
                tag::INTEGER => Value::Integer(value.payload.integer),
                tag::NUMBER => Value::Number(value.payload.number),
                tag::SHORT_STRING | tag::LONG_STRING => Value::String(Text(object())),
                tag::TABLE => Value::Table(Table(object())),
                tag::LUA_CLOSURE | tag::C_FUNCTION | tag::C_CLOSURE => Value::Function(Function(object())),
                tag::THREAD => Value::Thread(Thread(object())),
                tag::USERDATA | tag::POINTER => Value::Userdata(Userdata(object())),
                _ => Value::Nil,
            }
        }
    }

    /// Takes the top value off a stack of this state, which the caller knows to have one.
    pub(super) unsafe fn pop(&self, state: *mut ffi::lua_State) -> Value<'_> {
        let state = state.cast::<raw::State>();
        // SAFETY: the value is anchored before the collector can run.
        unsafe {
            (*state).top = (*state).top.sub(1);
            self.wrap(*(*state).top, true)
        }
    }

    #[inline(always)]
    pub fn value(&self, value: impl ToLua) -> Value<'_> {
        // SAFETY: it has just been made, or is held by the caller.
        unsafe { self.wrap(value.raw(self), true) }
    }

    /// A number, or a string that reads as one, as Lua's own library takes them.
    pub fn coerce_number<'a>(&'a self, value: &Value) -> Option<Value<'a>> {
        match *value {
            Value::Integer(whole) => Some(Value::Integer(whole)),
            Value::Number(number) => Some(Value::Number(number)),
            Value::String(ref text) => {
                let (text, state) = (CString::new(text.as_bytes()).ok()?, self.current.get());
                self.make_room(state, 1).ok()?;
                // SAFETY: it pushes one number, or nothing, and cannot fail.
                unsafe { (ffi::lua_stringtonumber(state, text.as_ptr()) != 0).then(|| self.pop(state)) }
            }
            _ => None,
        }
    }

    /// A string, or a number as Lua writes it.
    pub fn coerce_string<'a>(&'a self, value: Value<'a>) -> Option<Text<'a>> {
        match value {
            Value::String(text) => Some(text),
            Value::Integer(_) | Value::Number(_) => {
                let state = self.current.get();
                self.push(state, &value).ok()?;
                // SAFETY: it turns the top value into a string, and the allocator refuses nothing while Rust runs.
                unsafe {
                    ffi::lua_tolstring(state, -1, std::ptr::null_mut());
                    self.pop(state).into_string()
                }
            }
            _ => None,
        }
    }
}

impl Text<'_> {
    #[inline]
    pub fn as_bytes(&self) -> &[u8] {
        // SAFETY: it is a string, and `self` keeps it alive.
        unsafe { raw::string_bytes(self.0.pointer) }
    }

    pub fn to_string_lossy(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(self.as_bytes())
    }
}

impl<'a> Value<'a> {
    pub fn is_nil(&self) -> bool {
        matches!(self, Self::Nil)
    }

    /// Whether `if` would take it.
    pub fn is_truthy(&self) -> bool {
        !matches!(self, Self::Nil | Self::Boolean(false))
    }

    pub fn as_integer(&self) -> Option<i64> {
        if let Self::Integer(whole) = *self { Some(whole) } else { None }
    }

    /// An integer or a float, as a float.
    #[inline(always)]
    pub fn as_number(&self) -> Option<f64> {
        match *self {
            Self::Integer(whole) => Some(whole as f64),
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    pub fn as_string(&self) -> Option<&Text<'a>> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    pub fn as_table(&self) -> Option<&Table<'a>> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    pub fn as_function(&self) -> Option<&Function<'a>> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }

    pub fn into_string(self) -> Option<Text<'a>> {
        if let Self::String(text) = self { Some(text) } else { None }
    }

    #[inline(always)]
    pub fn into_table(self) -> Option<Table<'a>> {
        if let Self::Table(table) = self { Some(table) } else { None }
    }

    #[inline(always)]
    pub fn into_function(self) -> Option<Function<'a>> {
        if let Self::Function(function) = self { Some(function) } else { None }
    }

    pub fn into_thread(self) -> Option<Thread<'a>> {
        if let Self::Thread(thread) = self { Some(thread) } else { None }
    }

    /// A key as a message names it: a string or a number as it is, and anything else by its type, never its address.
    #[inline]
    pub fn as_name(&self) -> Cow<'_, str> {
        match self {
            Self::String(text) => text.to_string_lossy(),
            Self::Integer(whole) => whole.to_string().into(),
            Self::Number(number) => number.to_string().into(),
            other => other.type_name().into(),
        }
    }

    /// What Lua's `type` gives.
    pub fn type_name(&self) -> &'static str {
        match self {
            Self::Nil => "nil",
            Self::Boolean(_) => "boolean",
            Self::Integer(_) | Self::Number(_) => "number",
            Self::String(_) => "string",
            Self::Table(_) => "table",
            Self::Function(_) => "function",
            Self::Thread(_) => "thread",
            Self::Userdata(_) => "userdata",
        }
    }
}
