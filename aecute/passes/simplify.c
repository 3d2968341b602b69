/* The order of the passes that need no assumption. */
#include "aecute/passes/passes.h"

void simplify(Ir *ir, Stmt *block, const GPtrArray *live, bool tables_fixed)
{
    do {
        tidy(ir, block);
        drop_dead_code(ir, block, live);
        tidy(ir, block);
        name_values(ir, block, tables_fixed);
        drop_dead_code(ir, block, live);
    } while (split_objects(ir, block));
    tidy(ir, block);
    drop_dead_code(ir, block, live);
}
