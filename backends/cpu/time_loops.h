/* Time tiling: finds the control's loops whose stages can be queued, and prints the calls of <aecute/cpu_queue.h>. */
#pragma once

#include "backends/common/backend.h"

typedef struct TimeLoops TimeLoops;

/* Also leaves remarks on the stages, for explanations. */
TimeLoops *find_time_loops(Ir *ir, const Plan *plan);
/* Has the host's code in those loops wait for the queued launches that it depends on. */
void prepare_time_loops(TimeLoops *loops, Plan *plan);
/* As Backend.print_control. */
bool print_time_loop(const TimeLoops *loops, Printer *printer, const Stmt *stmt);
/* For `define`: while launches are pending, it pays to queue even what would otherwise run as it was written. */
void keep_in_queue(const TimeLoops *loops, StageSite *site);
/* For `run`, with ae_inputs declared. If the stage may be queued, prints that as an `if`, whose `else` is left open. */
bool print_queueing(const TimeLoops *loops, StageSite *site, const Record *inputs);
/* Whether its tiles keep an array that never reaches memory. */
bool has_contracted_arrays(const Stage *stage);
