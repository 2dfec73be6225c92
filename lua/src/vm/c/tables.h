/* Two things happen as a table gains a key. */

/* A bit of `flags` that Lua does not use: `key_list.rs` keeps this table's keys in order. */
#define HAS_KEY_LIST (1 << 6)

/* The slots of a key list that are written here, as in `key_list.rs`. */
#define ADDED_COUNT 1
#define FIRST_ADDED 7

/* Notes a new key in the table's key list. Once there are more than the table has room for, sorting afresh is cheaper,
 * and the count becomes -1. */
static void note_key(lua_State *L, Table *t, const TValue *key) {
  TValue table, copy;
  const TValue *found;
  TValue *count;
  Table *list;
  lua_Integer added;
  sethvalue(L, &table, t);
  found = luaH_get(hvalue(registry_slot(G(L), KEY_LISTS)), &table);
  if (!ttistable(found) || ttisnil(key) || (ttisfloat(key) && luai_numisnan(fltvalue(key)))) return;
  list = hvalue(found);
  count = &list->array[ADDED_COUNT - 1];
  added = ivalue(count);
  setivalue(count, -1); /* Also if memory runs out below. */
  if (added < 0 || added > (lua_Integer)luaH_realasize(t) + sizenode(t)) return;
  setobj(L, &copy, key);
  luaH_setint(L, list, FIRST_ADDED + added, &copy);
  luaC_barrierback(L, obj2gco(list), key);
  setivalue(&list->array[ADDED_COUNT - 1], added + 1);
}

/* What `#t` gives for a table with holes depends on the size of its array part, which Lua chooses anew when the hash
 * part has no unused node. Whether the node of a removed key is used again depends on addresses and on the collector.
 * So such nodes are cleared out here, with the sizes kept, and sizes change only when every node holds a value. */
static void clear_removed_keys(lua_State *L, Table *t) {
  int i;
  if (isdummy(t)) return;
  for (; t->lastfree > t->node; t->lastfree--) {
    if (keyisnil(t->lastfree - 1)) return;
  }
  for (i = 0; i < sizenode(t); i++) {
    if (isempty(gval(gnode(t, i)))) {
      /* These two hold where `#t` last found its answer, and it looks there first. */
      unsigned int limit = t->alimit;
      lu_byte flags = t->flags;
      luaH_resize(L, t, luaH_realasize(t), sizenode(t));
      t->alimit = limit;
      t->flags = flags;
      return;
    }
  }
}

static inline void finish_set(lua_State *L, Table *t, const TValue *key, const TValue *slot, TValue *value) {
  if (isempty(slot) && !ttisnil(value)) {
    if (l_unlikely(t->flags & HAS_KEY_LIST)) {
      note_key(L, t, key);
      slot = luaH_get(t, key); /* The collector may have run. */
    }
    if (isabstkey(slot)) {
      /* A table that has only had numbers and booleans as keys is the same in every run, so it stays as in any Lua. */
      if (!ttisnumber(key) && !ttisboolean(key)) t->marked |= SPARE_MARK;
      if (t->marked & SPARE_MARK) clear_removed_keys(L, t);
    }
  }
  if (isabstkey(slot)) {
    luaH_finishset(L, t, key, slot, value);
  } else {
    setobj2t(L, cast(TValue *, slot), value);
  }
}

static inline void set_key(lua_State *L, Table *t, const TValue *key, TValue *value) {
  finish_set(L, t, key, luaH_get(t, key), value);
}

static inline void set_index(lua_State *L, Table *t, lua_Integer index, TValue *value) {
  TValue key;
  setivalue(&key, index);
  finish_set(L, t, &key, luaH_getint(t, index), value);
}

#define luaH_finishset finish_set
#define luaH_set set_key
#define luaH_setint set_index
