/* Recognises the loops that steer a short window. */
#include "aecute/plan/steering.h"

#include "aecute/ir/walk.h"
#include "aecute/passes/turns.h"

/* Within a window, a loop over taps or letters. */
enum { WIDEST_WINDOW = 512, LONGEST_INNER_LOOP = 32 };

static bool steers(const Model *model, const Loop *outer)
{
    FOR_EACH (Loop, loop, model->loops) {
        if (loop == outer || !loop_encloses(outer, &loop->body))
            continue;
        int64_t turns = loop->stmt->canonical ? most_turns(model->effects, loop->stmt) : -1;
        if (turns < 0 || turns > (loop->outer == outer ? WIDEST_WINDOW : LONGEST_INNER_LOOP))
            return false;
    }
    for (guint i = outer->first_access; i < outer->end_access; i++) {
        const Access *access = model->accesses->pdata[i];
        if (access->site.loop != outer && access->data_depth == outer->depth)
            return true;
    }
    return false;
}

bool steers_a_window(const Draft *draft)
{
    return !draft->rank && draft->model->loops->len && steers(draft->model, draft->model->loops->pdata[0]);
}

Stmt *block_as_loop(Ir *ir, const Stmt *block)
{
    FOR_EACH (Stmt, stmt, block->statements)
        if (stmt->kind == STMT_DECLARE && stmt->variable->storage == STORAGE_OBJECT && !stmt->variable->constants &&
            stmt_has_loop(block)) {
            Stmt *loop = stmt_for(variable_new(type_index(ir), "once"), expr_index(ir, 0), expr_index(ir, 1),
                                  stmt_duplicate(ir, block));
            loop->at = stmt->at;
            return loop;
        }
    return NULL;
}

Stage *stage_for_window(const Planner *planner, const Stmt *once, const Stmt *planned)
{
    bool is_scattered = false;
    FOR_EACH (Stmt, stmt, planned->statements)
        is_scattered |= stmt_is_loop(stmt) || (stmt->kind == STMT_STAGE && stmt->stage->obstacle);
    Draft *draft = once && is_scattered ? draft_stage(planner, once) : NULL;
    for (guint i = 0; draft && i < draft->model->loops->len; i++) {
        const Loop *loop = draft->model->loops->pdata[i];
        if (loop->depth == 2 && steers(draft->model, loop)) {
            Stage *stage = build_stage(draft, once);
            return stage->obstacle ? NULL : stage;
        }
    }
    return NULL;
}
