/* What `raw.rs` declares: making and reading values with no stack between. None of it runs the collector, but for
 * `ruleyard_collect`, and none of it fails while the allocator refuses nothing. */

#include <stddef.h>

#include "lfunc.h"

/* `raw.rs` checks its copies of Lua's structures against these. */
const size_t ruleyard_layout[] = {
  sizeof(TValue), sizeof(StackValue), offsetof(TValue, tt_),
  offsetof(lua_State, top), offsetof(lua_State, ci), offsetof(lua_State, stack),
  offsetof(CallInfo, func), offsetof(CallInfo, top),
  offsetof(TString, shrlen), offsetof(TString, u), offsetof(TString, contents),
  offsetof(Udata, metatable), udatamemoffset(0),
  offsetof(CClosure, nupvalues), offsetof(CClosure, upvalue), LUA_EXTRASPACE,
};

Table *ruleyard_new_table(lua_State *L, unsigned int items, unsigned int fields) {
  Table *t = luaH_new(L);
  if (items > 0 || fields > 0) luaH_resize(L, t, items, fields);
  return t;
}

/* A table with the keys of `shape`, where each holds the position of its own value among `values`. Copying the nodes
 * saves hashing the keys. */
Table *ruleyard_new_record(lua_State *L, const Table *shape, const TValue *values, size_t count) {
  Table *t = luaH_new(L);
  int i;
  if (isdummy(shape)) return t;
  t->node = luaM_newvector(L, sizenode(shape), Node);
  t->lsizenode = shape->lsizenode;
  t->lastfree = t->node + (shape->lastfree - shape->node);
  t->marked |= SPARE_MARK;
  invalidateTMcache(t);
  for (i = 0; i < sizenode(shape); i++) {
    const TValue *position = gval(gnode(shape, i));
    t->node[i] = shape->node[i];
    if (ttisinteger(position) && (size_t)ivalue(position) < count) setobj(L, gval(gnode(t, i)), &values[ivalue(position)]);
  }
  return t;
}

TString *ruleyard_new_string(lua_State *L, const char *bytes, size_t length) {
  return luaS_newlstr(L, bytes, length);
}

Udata *ruleyard_new_userdata(lua_State *L, size_t size, Table *metatable, int is_vector) {
  Udata *u = (Udata *)luaC_newobj(L, LUA_VUSERDATA, sizeudata(0, size));
  u->marked = luaC_white(G(L)) | (is_vector ? SPARE_MARK : 0);
  u->nuvalue = 0;
  u->len = size;
  u->metatable = metatable;
  return u;
}

/* The next userdata with this metatable that is not being swept away, after `last` or else from the newest. */
Udata *ruleyard_next_userdata(lua_State *L, const Udata *last, const Table *metatable) {
  GCObject *o;
  for (o = last ? last->next : G(L)->allgc; o != NULL; o = o->next) {
    if (o->tt == LUA_VUSERDATA && gco2u(o)->metatable == metatable && !isdead(G(L), o)) return gco2u(o);
  }
  return NULL;
}

CClosure *ruleyard_new_closure(lua_State *L, lua_CFunction function, const TValue *upvalues, int count) {
  CClosure *closure = luaF_newCclosure(L, count);
  closure->f = function;
  while (count--) setobj(L, &closure->upvalue[count], &upvalues[count]);
  return closure;
}

const TValue *ruleyard_get(Table *t, const TValue *key) { return luaH_get(t, key); }

const TValue *ruleyard_get_index(Table *t, lua_Integer index) { return luaH_getint(t, index); }

/* `key` is neither nil nor NaN. */
void ruleyard_set(lua_State *L, Table *t, const TValue *key, TValue *value) {
  set_key(L, t, key, value);
  invalidateTMcache(t);
  luaC_barrierback(L, obj2gco(t), value);
}

void ruleyard_set_index(lua_State *L, Table *t, lua_Integer index, TValue *value) {
  set_index(L, t, index, value);
  luaC_barrierback(L, obj2gco(t), value);
}

lua_Unsigned ruleyard_length(Table *t) { return luaH_getn(t); }

/* How many entries it has room for. */
size_t ruleyard_capacity(const Table *t) { return (size_t)luaH_realasize(t) + allocsizenode(t); }

/* Finds the first entry at or after `position`, and returns the position after it, or 0 if there is none. Unlike
 * `lua_next`, it needs no key, and is safe if the table has changed. */
size_t ruleyard_entry(lua_State *L, const Table *t, size_t position, TValue entry[2]) {
  size_t items = luaH_realasize(t);
  for (; position < items; position++) {
    if (isempty(&t->array[position])) continue;
    setivalue(&entry[0], (lua_Integer)position + 1);
    setobj(L, &entry[1], &t->array[position]);
    return position + 1;
  }
  for (; position < items + sizenode(t); position++) {
    const Node *node = gnode(t, position - items);
    if (isempty(gval(node))) continue;
    getnodekey(L, &entry[0], node);
    setobj(L, &entry[1], gval(node));
    return position + 1;
  }
  return 0;
}

Table *ruleyard_metatable(lua_State *L, const TValue *o) {
  if (ttistable(o)) return hvalue(o)->metatable;
  return ttisfulluserdata(o) ? uvalue(o)->metatable : G(L)->mt[ttype(o)];
}

void ruleyard_set_metatable(lua_State *L, Table *t, Table *metatable) {
  t->metatable = metatable;
  luaC_objbarrier(L, t, metatable);
}

int ruleyard_has_key_list(const Table *t) { return t->flags & HAS_KEY_LIST; }

void ruleyard_start_key_list(Table *t) { t->flags |= HAS_KEY_LIST; }

/* Runs the collector if it is due. */
void ruleyard_collect(lua_State *L) { luaC_checkGC(L); }
