/* The iteration spaces that the user declared. */
#include "aecute/model/spaces.h"

#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "aecute/passes/effects.h"

#include <string.h>

typedef struct {
    Ir *ir;
    Diagnostics *diagnostics;
    GPtrArray *spaces;
    GPtrArray *loops; /* around the block in hand */
} Finder;

static const Stmt *loop_counting(const Finder *finder, const Expr *counter, guint *depth)
{
    for (*depth = finder->loops->len; (*depth)-- > 0;) {
        const Stmt *loop = finder->loops->pdata[*depth];
        if (loop->variable && expr_uses(counter, loop->variable))
            return loop;
    }
    return NULL;
}

static Space *new_space(Finder *finder, const Stmt *marker, const Stmt **loops)
{
    Ir *ir = finder->ir;
    Space *space = IR_NEW(ir, Space, .at = marker->at, .origin = ir_next_id(ir), .direct = true, .uniform = true,
                          .distances = ir_list(ir), .annotations = ir_list(ir), .findings = ir_list(ir));
    FOR_EACH (Expr, counter, marker->arguments) {
        guint depth;
        const Stmt *loop = loop_counting(finder, counter, &depth);
        if (!loop || space->count == MAX_COUNTERS) {
            diagnostics_error(finder->diagnostics, marker->at, "AE_SPACE takes at most %d counters of enclosing loops",
                              MAX_COUNTERS);
            return NULL;
        }
        space->direct &= depth + marker->arguments->len == finder->loops->len + space->count;
        loops[space->count] = loop;
        space->loops[space->count++] = loop->origin;
    }
    g_ptr_array_add(finder->spaces, space);
    return space;
}

static void add_distance(Ir *ir, Space *space, const Stmt *after, const Stmt *const *loops)
{
    int *distance = ir_alloc(ir, space->count * sizeof *distance);
    for (int d = 0; d < space->count; d++) {
        Variable *counter = loops[d]->variable;
        Expr *argument = after->arguments->pdata[d];
        const Expr *near = expr_replace(argument, counter, expr_integer(counter->type, 100));
        const Expr *far = expr_replace(argument, counter, expr_integer(counter->type, 120));
        if (near->kind != EXPR_INTEGER || !expr_is_integer(far, near->integer + 20) ||
            loops[d]->step->kind != EXPR_INTEGER) {
            space->uniform = false;
            return;
        }
        distance[d] = (int)(loops[d]->step->integer > 0 ? 100 - near->integer : near->integer - 100);
    }
    g_ptr_array_add(space->distances, distance);
}

static bool names_target(const Expr *named, const Expr *target)
{
    if (named->kind != EXPR_ACCESS || target->kind != EXPR_ACCESS)
        return expr_equal(named, target);
    return expr_equal(access_shape(named), access_shape(target));
}

/* The first statement that lets the running value out, into anything but the next running value. */
static const Stmt *escape_of(Ir *ir, const Stmt *block, const Expr *named)
{
    GHashTable *declared = ir_table(ir), *tainted = ir_table(ir);
    FOR_EACH_STMT (stmt, block) {
        if (stmt->kind == STMT_DECLARE)
            g_hash_table_add(declared, stmt->variable);
        if (stmt->kind != STMT_DECLARE && stmt->kind != STMT_ASSIGN)
            continue;
        bool reads = stmt->value && expr_uses_any(stmt->value, tainted);
        if (stmt->value)
            FOR_EACH_PART (part, stmt->value)
                reads = reads || names_target(named, part);
        if (!reads || (stmt->target && names_target(named, stmt->target)))
            continue;
        Variable *into = stmt_defined(stmt);
        if (!into && stmt->target->operands[0]->kind == EXPR_VARIABLE)
            into = stmt->target->operands[0]->variable;
        if (!g_hash_table_contains(declared, into))
            return stmt;
        g_hash_table_add(tainted, into);
    }
    return NULL;
}

static void apply_reduce(const Finder *finder, Space *space, const Stmt *reduce, const Stmt *block)
{
    FOR_EACH (Expr, named, reduce->arguments) {
        const char *name = named->kind == EXPR_ACCESS ? describe_array(named) : describe_expr(named);
        const Stmt *escape = escape_of(finder->ir, block, named);
        if (escape) {
            diagnostics_error(finder->diagnostics, reduce->at,
                              "AE_REDUCE says that '%s' is only accumulated into, but its running value is used; "
                              "remove it from AE_REDUCE",
                              name);
            diagnostics_note(finder->diagnostics, escape->at, "'%s' takes the running value here",
                             describe_expr(escape->target));
        }
        FOR_EACH_STMT (stmt, block)
            stmt->regroups |= stmt->kind == STMT_ASSIGN && names_target(named, stmt->target);
        add_finding(finder->ir, space->findings, VERDICT_PROMISED, "any order will do for accumulating into", name);
    }
}

static void find_in_block(Finder *finder, Stmt *block)
{
    Space *space = NULL;
    const Stmt *loops[MAX_COUNTERS];
    FOR_EACH (Stmt, stmt, block->statements) {
        if (stmt_is_annotation(stmt, ANNOTATION_SPACE))
            space = new_space(finder, stmt, loops);
        if (stmt->kind == STMT_ANNOTATION && space) {
            stmt->origin = space->origin;
            space->independent |= stmt->annotation == ANNOTATION_INDEPENDENT;
            if (stmt->spelling)
                add_text(space->annotations, stmt->spelling);
            if (stmt->annotation == ANNOTATION_AFTER)
                add_distance(finder->ir, space, stmt, loops);
            if (stmt->annotation == ANNOTATION_REDUCE) {
                apply_reduce(finder, space, stmt, block);
                g_ptr_array_remove(block->statements, stmt);
            }
        } else if (stmt_is_loop(stmt)) {
            g_ptr_array_add(finder->loops, stmt);
            find_in_block(finder, stmt->body);
            g_ptr_array_remove_index(finder->loops, finder->loops->len - 1);
        } else if (stmt->kind == STMT_IF) {
            find_in_block(finder, stmt->body);
            find_in_block(finder, stmt->otherwise);
        }
    }
}

GPtrArray *find_spaces(Ir *ir, Stmt *body, Diagnostics *diagnostics)
{
    Finder finder = {ir, diagnostics, ir_list(ir), ir_list(ir)};
    find_in_block(&finder, body);
    return finder.spaces;
}

Space *space_of_loop(const GPtrArray *spaces, const Stmt *loop, int *position)
{
    FOR_EACH (Space, space, spaces)
        for (*position = 0; *position < space->count; ++*position)
            if (space->loops[*position] == loop->origin)
                return space;
    return NULL;
}

Space *space_of_annotation(const GPtrArray *spaces, const Stmt *annotation)
{
    FOR_EACH (Space, space, spaces)
        if (space->origin == annotation->origin)
            return space;
    return NULL;
}

bool space_promises(const Space *space, int position)
{
    if (!space->direct || !space->uniform || !(space->independent || space->distances->len))
        return false;
    FOR_EACH (const int, distance, space->distances) {
        int leading = 0;
        while (leading < space->count && distance[leading] == 0)
            leading++;
        if (leading == position)
            return false;
    }
    return true;
}

void add_finding(Ir *ir, GPtrArray *findings, Verdict verdict, const char *text, const char *subject)
{
    Finding *finding = NULL;
    FOR_EACH (Finding, known, findings)
        if (known->verdict == verdict && strcmp(known->text, text) == 0)
            finding = known;
    if (!finding)
        g_ptr_array_add(findings, finding = IR_NEW(ir, Finding, verdict, text, ir_list(ir)));
    if (subject)
        add_text(finding->subjects, ir_format(ir, "'%s'", describe_whole_array(ir, subject)));
}
