/* What `pool/functions.rs` declares: the insides of Lua functions and coroutines. None of it runs the collector. */

#include "lopcodes.h"

typedef struct {
  const Instruction *code;
  const TValue *constants;
  Proto **children;
  TString *source;
  int code_size, constant_count, child_count, capture_count, local_count, first_line, parameters;
} PrototypeParts;

void ruleyard_prototype_parts(const Proto *p, PrototypeParts *parts) {
  PrototypeParts found = {p->code,  p->k,     p->p,            p->source,      p->sizecode,    p->sizek,
                          p->sizep, p->sizeupvalues, p->sizelocvars, p->linedefined, 2 * p->numparams + p->is_vararg};
  *parts = found;
}

TString *ruleyard_capture(const Proto *p, int index, int *is_local, int *outer_index) {
  *is_local = p->upvalues[index].instack;
  *outer_index = p->upvalues[index].idx;
  return p->upvalues[index].name;
}

TString *ruleyard_local_name(const Proto *p, int index) { return p->locvars[index].varname; }

/* Gives a prototype the file and the lines of another that has as many instructions. */
void ruleyard_copy_lines(lua_State *L, Proto *to, const Proto *from) {
  if (to == from || to->sizelineinfo != from->sizelineinfo) return;
  to->abslineinfo = luaM_reallocvector(L, to->abslineinfo, to->sizeabslineinfo, from->sizeabslineinfo, AbsLineInfo);
  to->sizeabslineinfo = from->sizeabslineinfo;
  if (to->sizeabslineinfo) memcpy(to->abslineinfo, from->abslineinfo, to->sizeabslineinfo * sizeof(AbsLineInfo));
  if (to->sizelineinfo) memcpy(to->lineinfo, from->lineinfo, to->sizelineinfo);
  to->linedefined = from->linedefined;
  to->lastlinedefined = from->lastlinedefined;
  to->source = from->source;
  if (to->source) luaC_objbarrier(L, to, to->source);
}

/* Has each return of a chunk close upvalues, if only so that `locals.h` hears of it. */
void ruleyard_watch_locals(LClosure *chunk) {
  Proto *p = chunk->p;
  int pc;
  p->marked |= SPARE_MARK;
  for (pc = 0; pc < p->sizecode; pc++) {
    if (GET_OPCODE(p->code[pc]) == OP_RETURN || GET_OPCODE(p->code[pc]) == OP_TAILCALL) SETARG_k(p->code[pc], 1);
  }
}

Proto *ruleyard_prototype(const LClosure *closure) { return closure->p; }

/* NULL past the last. */
UpVal *ruleyard_variable(const LClosure *closure, size_t index) {
  return index < closure->nupvalues ? closure->upvals[index] : NULL;
}

void ruleyard_join(lua_State *L, LClosure *closure, size_t index, UpVal *variable) {
  if (index >= closure->nupvalues) return;
  closure->upvals[index] = variable;
  luaC_objbarrier(L, closure, variable);
}

const TValue *ruleyard_read_variable(const UpVal *variable) { return variable->v.p; }

void ruleyard_write_variable(lua_State *L, UpVal *variable, const TValue *value) {
  setobj(L, variable->v.p, value);
  luaC_barrier(L, variable, value);
}

/* There is a variable for each that the prototype captures. */
LClosure *ruleyard_new_lua_closure(lua_State *L, Proto *p, UpVal *const *variables) {
  LClosure *closure = luaF_newLclosure(L, p->sizeupvalues);
  int i;
  closure->p = p;
  for (i = 0; i < p->sizeupvalues; i++) closure->upvals[i] = variables[i];
  return closure;
}

/* The call that made `call`, or with NULL the innermost; NULL past the outermost. */
CallInfo *ruleyard_outer_call(lua_State *thread, const CallInfo *call) {
  CallInfo *outer = call ? call->previous : thread->ci;
  return outer == &thread->base_ci ? NULL : outer;
}

void ruleyard_clear_metatable(Table *t) { t->metatable = NULL; }
