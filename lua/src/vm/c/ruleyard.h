/* What Ruleyard adds to Lua. Lua includes this in each of its files, which say who they are by macros such as `lvm_c`.
 * A function of Lua's is changed by renaming it in the files that call it. */

/* Strings hash alike in every process. */
#define luai_makeseed(L) ((void)(L), 0x52594C44u)

#if defined(lvm_c) || defined(lapi_c) || defined(lgc_c) || defined(ltablib_c)

#include <string.h>

#include "lgc.h"
#include "lmem.h"
#include "lobject.h"
#include "lstate.h"
#include "lstring.h"
#include "ltable.h"
#include "ltm.h"

/* Slots of the registry, as in `raw.rs`. */
#define KEY_LISTS 8
#define WEAK_METATABLES 9
#define CHUNK_LOCALS 15

#define registry_slot(g, slot) luaH_getint(hvalue(&(g)->l_registry), slot)

/* The bit of `marked` that Lua leaves to its own test suite. Its meaning depends on the type. */
#define SPARE_MARK bitmask(TESTBIT)

#endif

#if defined(lvm_c)
#include "tables.h"
#include "vectors.h"
#include "locals.h"

/* Strings compare by their bytes, whatever the locale. */
#undef strcoll
#define strcoll strcmp
#endif

#if defined(lapi_c)
#include "tables.h"
#include "primitives.h"
#include "closures.h"

/* No table is finalised, whoever sets its metatable, so the collector never runs a script. Lua's own buffers are. */
#define luaC_checkfinalizer(L, o, metatable) ((o)->tt == LUA_VTABLE ? (void)0 : luaC_checkfinalizer(L, o, metatable))
#endif

#if defined(ltablib_c)
/* The loops of the table library run no Lua, so no hook would reach them. Each reads an item at every turn. */
static inline void run_armed_hook(lua_State *L) {
  if (l_unlikely(L->hookmask) && ttistable(registry_slot(G(L), KEY_LISTS))) L->hook(L, NULL);
}

#define lua_geti(L, table, index) (run_armed_hook(L), lua_geti(L, table, index))
#endif

#if defined(lgc_c)
/* Only our own metatables make a table weak, so that no script can see the collector at work. */
static const TValue *collector_field(global_State *g, Table *metatable, TMS field) {
  const TValue *value = gfasttm(g, metatable, field);
  if (value != NULL && field == TM_MODE && ttistable(registry_slot(g, WEAK_METATABLES))) {
    TValue key;
    val_(&key).gc = obj2gco(metatable);
    settt_(&key, ctb(LUA_VTABLE));
    if (isempty(luaH_get(hvalue(registry_slot(g, WEAK_METATABLES)), &key))) return NULL;
  }
  return value;
}

#undef gfasttm
#define gfasttm collector_field
#endif
