/* Arithmetic on vectors and reads of their parts, within the interpreter's loop and with no call. Whatever is not
 * handled here goes to the metamethods in `api/vector.rs`, and a test holds the two to the same results. */

/* A userdata with the spare mark is three numbers. */
#define is_vector(o) (ttisfulluserdata(o) && (uvalue(o)->marked & SPARE_MARK))
#define parts_of(u) ((lua_Number *)(cast_charp(u) + udatamemoffset(0)))

/* The parts of a vector, or with `scalar`, a number three times. */
static inline int operand(const TValue *o, int scalar, lua_Number parts[3]) {
  if (is_vector(o)) {
    memcpy(parts, parts_of(uvalue(o)), 3 * sizeof(lua_Number));
    return 1;
  }
  if (!scalar || !ttisnumber(o)) return 0;
  parts[0] = parts[1] = parts[2] = nvalue(o);
  return 1;
}

/* As adding zero would, but a compiler cannot fuse it with the product before it. */
#define without_negative_zero(n) ((n) == 0 ? 0 : (n))

static inline void arithmetic(lua_State *L, const TValue *left, const TValue *right, StkId result, TMS event) {
  const TValue *vector = is_vector(left) ? left : right;
  int scalar = event == TM_MUL || event == TM_DIV;
  lua_Number a[3], b[3], *out;
  Udata *made;
  int i;
  if (!(scalar || event == TM_ADD || event == TM_SUB) || !is_vector(vector) || !operand(left, scalar, a) ||
      !operand(right, scalar, b)) {
    luaT_trybinTM(L, left, right, result, event);
    return;
  }
  made = (Udata *)luaC_newobj(L, LUA_VUSERDATA, sizeudata(0, sizeof a));
  made->marked = luaC_white(G(L)) | SPARE_MARK;
  made->nuvalue = 0;
  made->len = sizeof a;
  made->metatable = uvalue(vector)->metatable;
  out = parts_of(made);
  switch (event) {
    case TM_ADD: for (i = 0; i < 3; i++) out[i] = a[i] + b[i]; break;
    case TM_SUB: for (i = 0; i < 3; i++) out[i] = a[i] - b[i]; break;
    case TM_MUL: for (i = 0; i < 3; i++) out[i] = without_negative_zero(a[i] * b[i]); break;
    default: for (i = 0; i < 3; i++) out[i] = without_negative_zero(a[i] / b[i]);
  }
  setuvalue(L, s2v(result), made);
  luaC_checkGC(L);
}

static inline void arithmetic_with_constant(lua_State *L, const TValue *variable, const TValue *constant, int flip,
                                            StkId result, TMS event) {
  arithmetic(L, flip ? constant : variable, flip ? variable : constant, result, event);
}

/* Of the metamethods that come this way, only `__index` is passed a string. */
static inline void call_metamethod(lua_State *L, const TValue *method, const TValue *o, const TValue *key,
                                   StkId result) {
  if (is_vector(o) && ttisshrstring(key) && tsvalue(key)->shrlen == 1) {
    unsigned int axis = (unsigned int)(getstr(tsvalue(key))[0] - 'x');
    if (axis < 3) {
      lua_Number part = parts_of(uvalue(o))[axis];
      setfltvalue(s2v(result), part);
      return;
    }
  }
  luaT_callTMres(L, method, o, key, result);
}

#define luaT_trybinTM arithmetic
#define luaT_trybinassocTM arithmetic_with_constant
#define luaT_callTMres call_metamethod
