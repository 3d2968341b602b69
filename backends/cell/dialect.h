/* The operations that only SPE code has. Each is a call of something in <aecute/cell_spe.h>. */
#pragma once

#include "aecute/plan/windows.h"
#include "backends/common/charges.h"
#include "backends/common/locals.h"
#include "backends/common/printer.h"

extern const VectorUnit spu_unit;
extern const Charger spu_charger;

/* These read an element of `type`, or if `value` is given write it. */
Expr *expr_region_access(const Type *type, int region, int rank, Expr *const *indices, Expr *value);
Expr *expr_memory_access(const Type *type, Expr *address, Expr *value);
/* Reads an element of a resident region, or gives 0 if the tile does not use it. */
Expr *expr_region_peek(const Type *type, int region, int rank, Expr *const *indices);

/* How many turns of a loop suit the windows; 0 if the launch has nothing but the cache. */
Expr *expr_strip_turns(Ir *ir);
/* Bools: whether the region's view holds the tile's box; whether it now holds the window; and whether scratch at that
 * address is in the local store. */
Expr *expr_is_resident(Ir *ir, int region);
Expr *expr_window(int region, const Window *window, Expr *turns);
Expr *expr_is_local(Expr *address);

/* These declare the variable, from a region's view as it is now, or as a pointer to such scratch. */
typedef enum { VIEW_DATA, VIEW_MARKS, VIEW_ORIGIN, VIEW_PITCH } ViewField;
Stmt *stmt_view_field(Variable *variable, ViewField field, int region, int dimension);
Stmt *stmt_local_pointer(Variable *variable, Expr *address);

/* For local arrays: in the local store, and in main memory. */
Allocator local_allocator(const GPtrArray *spared);
Allocator scratch_allocator(const GPtrArray *spared);

/* They print these operations, and leave all else alone. */
PrinterHooks spu_hooks(void);
