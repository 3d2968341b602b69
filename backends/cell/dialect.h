/* The operations that only SPE code has. Each is a call of something in <aecute/cell_spe.h>. */
#pragma once

#include "backends/common/charges.h"
#include "backends/common/locals.h"
#include "backends/common/printer.h"

extern const VectorUnit spu_unit;
extern const Charger spu_charger;

/* These read an element of `type`, or if `value` is given write it. */
Expr *expr_region_access(const Type *type, int region, int rank, Expr *const *indices, Expr *value);
Expr *expr_memory_access(const Type *type, Expr *address, Expr *value);

/* For local arrays: in the local store, and in main memory. */
Allocator local_allocator(const GPtrArray *spared);
Allocator scratch_allocator(const GPtrArray *spared);

/* They print these operations, and leave all else alone. */
PrinterHooks spu_hooks(void);
