/* What a statement changes, and which values it leaves alone. */
#include "aecute/passes/effects.h"

#include "aecute/ir/walk.h"

enum { SMALL_EXPRESSION_NODES = 300, MAX_SOURCES = 8 };

Effects *effects_of(Ir *ir, const Stmt *stmt, const Stmt *root)
{
    Effects *effects =
        IR_NEW(ir, Effects, ir, root, ir_table(ir), stmt_changed(ir, stmt), ir_table(ir), ir_list(ir), NULL, NULL);
    FOR_EACH_STMT (inner, stmt) {
        if (inner->kind == STMT_DECLARE) {
            if (inner->value && inner->variable->storage == STORAGE_VALUE)
                g_hash_table_insert(effects->definitions, inner->variable, inner->value);
        } else if (stmt_defined(inner) && !inner->declares) {
            g_hash_table_add(effects->assigned, stmt_defined(inner));
            g_hash_table_remove(effects->definitions, stmt_defined(inner));
        } else if (inner->kind == STMT_ASSIGN) {
            g_ptr_array_add(effects->stores, inner->target);
        }
    }
    return effects;
}

Expr *access_shape(const Expr *access)
{
    Place place = place_of(access);
    if (place.base->kind == EXPR_ACCESS)
        place.base = access_shape(place.base);
    for (int d = 0; d < place.rank; d++)
        place.subscripts[d].index = place.subscripts[d].extent = expr_index(access->type->ir, 0);
    return expr_access(access->type, &place);
}

/* The subscripts before the first member: they choose the struct. */
static int leading_rank(const Place *place)
{
    int rank = 0;
    while (rank < place->rank && !place->members[rank])
        rank++;
    return rank;
}

/* Where the member ends within its struct. */
static int64_t member_end(const Expr *access)
{
    Place place = place_of(access);
    int64_t end = place.offset + access->type->bytes;
    for (int d = leading_rank(&place); d < place.rank; d++) {
        const Subscript *subscript = &place.subscripts[d];
        if (subscript->extent->kind != EXPR_INTEGER || subscript->extent->integer <= 0 ||
            !expr_is_integer(subscript->pitch, 1))
            return INT64_MAX;
        end += (subscript->extent->integer - 1) * subscript->bytes;
    }
    return end;
}

/* The size of the structs, if the subscripts that choose one all move by whole structs; else 0. */
static int64_t struct_bytes(const Place *place)
{
    int rank = leading_rank(place);
    for (int d = 0; d < rank; d++)
        if (!place->subscripts[rank - 1].bytes || place->subscripts[d].bytes % place->subscripts[rank - 1].bytes)
            return 0;
    return rank ? place->subscripts[rank - 1].bytes : 0;
}

static bool choose_alike(const Place *a, const Place *b)
{
    int rank = leading_rank(a);
    bool alike = rank == leading_rank(b);
    for (int d = 0; alike && d < rank; d++)
        alike = expr_equal(subscript_stride(&a->subscripts[d]), subscript_stride(&b->subscripts[d]));
    return alike;
}

bool members_differ(const Expr *access, const Expr *other)
{
    Place a = place_of(access), b = place_of(other);
    if (!a.members[leading_rank(&a)] || !b.members[leading_rank(&b)])
        return false;
    /* One member's flat subscript may have been taken apart, and not the other's. */
    int64_t bytes = struct_bytes(&a);
    bool same_structs = bytes == struct_bytes(&b) && MAX(member_end(access), member_end(other)) <= bytes;
    return (same_structs || choose_alike(&a, &b)) && (member_end(access) <= b.offset || member_end(other) <= a.offset);
}

static bool list_has_equal(const GPtrArray *list, const Expr *expr)
{
    return g_ptr_array_find_with_equal_func((GPtrArray *)list, expr, expr_equal, NULL);
}

/* Adds what `pointer` may have been derived from: outside pointers and objects, the shapes of pointers in memory, and
 * the null pointer for "anything". */
static void add_sources(GHashTable *known, Expr *pointer, GPtrArray *sources)
{
    const GPtrArray *recorded = pointer->kind == EXPR_VARIABLE ? g_hash_table_lookup(known, pointer->variable) : NULL;
    Expr *anything = expr_integer(pointer->type, 0);
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    if (recorded) {
        g_ptr_array_extend(found, (GPtrArray *)recorded, NULL, NULL);
    } else if (pointer->kind == EXPR_ADDRESS) {
        add_sources(known, pointer->operands[0], found);
    } else if (pointer->kind == EXPR_SELECT) {
        add_sources(known, pointer->operands[1], found);
        add_sources(known, pointer->operands[2], found);
    } else if (pointer->kind == EXPR_ACCESS) {
        Place place = place_of(pointer);
        add_sources(known, place.base, found);
        place.base = found->len == 1 && g_hash_table_lookup(known, NULL) == NULL ? found->pdata[0] : anything;
        g_ptr_array_set_size(found, 0);
        g_ptr_array_add(found,
                        place.base->kind == EXPR_INTEGER ? anything : access_shape(expr_access(pointer->type, &place)));
    } else if (pointer->kind != EXPR_INTEGER) {
        g_ptr_array_add(found, pointer->kind == EXPR_VARIABLE ? pointer : anything);
    }
    FOR_EACH (Expr, source, found)
        if (!list_has_equal(sources, source))
            g_ptr_array_add(sources, sources->len < MAX_SOURCES ? source : anything);
    if (sources->len > MAX_SOURCES)
        g_ptr_array_set_size(sources, MAX_SOURCES + 1);
}

/* For each pointer that `root` assigns, its sources. The key NULL is there if `root` stores pointers to memory. */
static GHashTable *find_sources(Ir *ir, const Stmt *root)
{
    GHashTable *known = ir_table(ir);
    GPtrArray *definitions = ir_list(ir);
    FOR_EACH_STMT (stmt, root) {
        Variable *pointer = stmt_defined(stmt);
        if (!pointer && stmt->kind == STMT_ASSIGN && stmt->value->type->kind == TYPE_POINTER)
            g_hash_table_insert(known, NULL, stmt);
        if (!pointer || pointer->type->kind != TYPE_POINTER || pointer->storage != STORAGE_VALUE)
            continue;
        if (!g_hash_table_contains(known, pointer)) {
            GPtrArray *sources = ir_list(ir);
            if (stmt->kind != STMT_DECLARE)
                g_ptr_array_add(sources, expr_variable(pointer));
            g_hash_table_insert(known, pointer, sources);
        }
        if (stmt->value)
            g_ptr_array_add(definitions, stmt);
    }
    for (bool grew = true; grew;) {
        grew = false;
        FOR_EACH (Stmt, stmt, definitions) {
            GPtrArray *sources = g_hash_table_lookup(known, stmt_defined(stmt));
            guint before = sources->len;
            add_sources(known, stmt->value, sources);
            grew |= sources->len > before;
        }
    }
    return known;
}

const GPtrArray *effects_sources(Effects *effects, Expr *pointer)
{
    if (!effects->sources) {
        effects->sources = find_sources(effects->ir, effects->root);
        effects->sources_by_base = ir_table(effects->ir);
    }
    void *key = pointer->kind == EXPR_VARIABLE ? (void *)pointer->variable : pointer;
    GPtrArray *sources = g_hash_table_lookup(effects->sources_by_base, key);
    if (!sources) {
        add_sources(effects->sources, pointer, sources = ir_list(effects->ir));
        g_hash_table_insert(effects->sources_by_base, key, sources);
    }
    return sources;
}

bool effects_may_meet(Effects *effects, const Expr *access, const Expr *other)
{
    Expr *base = access->operands[0], *other_base = other->operands[0];
    if (expr_equal(base, other_base) && !expr_uses_any(base, effects->assigned))
        return !members_differ(access, other);
    const GPtrArray *sources = effects_sources(effects, base), *other_sources = effects_sources(effects, other_base);
    for (guint i = 0; i < sources->len; i++)
        for (guint j = 0; j < other_sources->len; j++) {
            const Expr *a = sources->pdata[i], *b = other_sources->pdata[j];
            if (a->kind == EXPR_INTEGER || b->kind == EXPR_INTEGER || expr_equal(a, b))
                return true;
        }
    return false;
}

GPtrArray *effects_local_targets(Effects *effects, const Expr *access)
{
    const GPtrArray *sources = effects_sources(effects, access->operands[0]);
    GPtrArray *objects = NULL;
    FOR_EACH (Expr, source, sources) {
        if (source->kind != EXPR_VARIABLE || source->variable->storage != STORAGE_OBJECT ||
            !g_hash_table_contains(effects->changed, source->variable))
            return NULL;
        objects = objects ? objects : ir_list(effects->ir);
        g_ptr_array_add(objects, source->variable);
    }
    return objects;
}

bool effects_is_stable(Effects *effects, const Expr *expr)
{
    if (expr_uses_any(expr, effects->assigned))
        return false;
    FOR_EACH_PART (load, expr)
        for (guint i = 0; load->kind == EXPR_ACCESS && i < effects->stores->len; i++)
            if (effects_may_meet(effects, load, effects->stores->pdata[i]))
                return false;
    return true;
}

static int nodes_left(const Expr *expr, int budget)
{
    budget--;
    for (int i = 0; i < expr->count && budget >= 0; i++)
        budget = nodes_left(expr->operands[i], budget);
    return budget;
}

bool expr_is_small(const Expr *expr)
{
    return nodes_left(expr, SMALL_EXPRESSION_NODES) >= 0;
}

typedef struct {
    Effects *effects;
    int budget;
} Expansion;

static Expr *expand_variable(Expr *expr, void *context)
{
    Expansion *expansion = context;
    Expr *value =
        expr->kind == EXPR_VARIABLE ? g_hash_table_lookup(expansion->effects->definitions, expr->variable) : NULL;
    if (!value || (expansion->budget = nodes_left(value, expansion->budget)) < 0 ||
        !effects_is_stable(expansion->effects, value))
        return expr;
    return expr_rewrite(value, expand_variable, expansion);
}

Expr *effects_expand(Effects *effects, Expr *expr)
{
    return expr_rewrite(expr, expand_variable, &(Expansion){effects, SMALL_EXPRESSION_NODES});
}

Expr *effects_outside_form(Effects *effects, Expr *expr)
{
    Expr *form = effects_expand(effects, expr);
    return !expr_uses_any(form, effects->changed) && effects_is_stable(effects, form) ? form : NULL;
}

static Expr *safe_division(const Expr *division)
{
    const Type *type = division->type;
    Expr *divisor = division->operands[1], *one = expr_integer(type, 1);
    if (division->op == OP_FLOOR_DIVIDE)
        return expr_binary(division->op, division->operands[0], expr_binary(OP_MAX, divisor, one));
    Expr *traps = expr_binary(OP_EQUAL, divisor, expr_integer(type, 0));
    if (type->is_signed)
        traps =
            expr_or(traps, expr_and(expr_binary(OP_EQUAL, divisor, expr_integer(type, -1)),
                                    expr_binary(OP_EQUAL, division->operands[0], expr_integer(type, type_min(type)))));
    return expr_binary(division->op, division->operands[0], expr_select(traps, one, divisor));
}

static Expr *make_total(Expr *expr, void *unused)
{
    (void)unused;
    if (expr->kind != EXPR_BINARY || expr->type->kind != TYPE_INTEGER)
        return expr;
    const Type *bits = type_integer(expr->type->ir, expr->type->bytes, false);
    Expr *left = expr->operands[0], *right = expr->operands[1];
    switch (expr->op) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_MULTIPLY:
        if (expr->type == type_index(expr->type->ir))
            return expr;
        return expr_convert(expr->type, expr_binary(expr->op, expr_convert(bits, left), expr_convert(bits, right)));
    case OP_SHIFT_LEFT:
    case OP_SHIFT_RIGHT:
        right = expr_binary(OP_BIT_AND, right, expr_integer(right->type, 8 * expr->type->bytes - 1));
        return expr_convert(expr->type,
                            expr_binary(expr->op, expr->op == OP_SHIFT_LEFT ? expr_convert(bits, left) : left, right));
    case OP_DIVIDE:
    case OP_REMAINDER:
    case OP_FLOOR_DIVIDE:
        return safe_division(expr);
    default:
        return expr;
    }
}

Expr *expr_speculated(Expr *expr)
{
    return expr_rewrite(expr, make_total, NULL);
}
