/* The simulator on the largest fabric. It takes minutes and gigabytes. */
#include "tests/bench/simulator/stencil_rows.h"

#include <aecute/fabric_model.h>

int main(void)
{
    Table *table = stencil_table();
    add_stencil_row(table, AE_MAX_WIDTH, AE_MAX_HEIGHT);
    table_finish(table);
    return 0;
}
