/* As a chunk with the spare mark returns, the tables in its locals are noted, since no function may have captured them
 * and a reload tells tables apart by those names. Lua closes upvalues there, which is what this comes before. */

#include "lfunc.h"
#include "lopcodes.h"

/* Appends the chunk's source, the name and the table, for each. */
static void note_locals(lua_State *L, const Proto *p) {
  const TValue *list = registry_slot(G(L), CHUNK_LOCALS);
  int pc = (int)(L->ci->u.l.savedpc - p->code) - 1, slot = 0, i, j;
  if (!ttistable(list) || GET_OPCODE(p->code[pc]) == OP_CLOSE) return;
  for (i = 0; i < p->sizelocvars; i++) {
    TValue note[3];
    if (pc < p->locvars[i].startpc || pc >= p->locvars[i].endpc) continue;
    setsvalue(L, &note[0], p->source);
    setsvalue(L, &note[1], p->locvars[i].varname);
    setobj(L, &note[2], s2v(L->ci->func.p + 1 + slot));
    slot++;
    for (j = 0; j < 3 && ttistable(&note[2]); j++) {
      Table *t = hvalue(registry_slot(G(L), CHUNK_LOCALS));
      set_index(L, t, (lua_Integer)luaH_getn(t) + 1, &note[j]);
      luaC_barrierback(L, obj2gco(t), &note[j]);
    }
  }
}

static inline void before_closing(lua_State *L) {
  const Proto *p = clLvalue(s2v(L->ci->func.p))->p;
  if (l_unlikely(p->marked & SPARE_MARK)) note_locals(L, p);
}

#define luaF_close(L, level, status, yy) (before_closing(L), luaF_close(L, level, status, yy))
#define luaF_closeupval(L, level) (before_closing(L), luaF_closeupval(L, level))
