/* The order of the passes that need no assumption. */
#include "aecute/passes/passes.h"

void simplify(Ir *ir, Stmt *block, const GPtrArray *live, Trust trust)
{
    do {
        tidy(ir, block);
        drop_dead_code(ir, block, live);
        tidy(ir, block);
        name_values(ir, block, trust);
        drop_dead_code(ir, block, live);
    } while (split_objects(ir, block));
    tidy(ir, block);
    drop_dead_code(ir, block, live);
}
