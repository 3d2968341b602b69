/* The functions that run one tile of a stage on the host's processor. */
#include "backends/cpu/tile.h"

static void print_versions(Printer *printer, const Stage *stage)
{
    if (stage->versions->len == 1) {
        print_stmt(printer, ((Version *)stage->versions->pdata[0])->tile);
        return;
    }
    FOR_EACH (Version, version, stage->versions) {
        if (version == stage->versions->pdata[0])
            print_open(printer, "if (%s)", c_expr(printer, version->when));
        else if (version->name)
            print_reopen(printer, "else if (%s)", c_expr(printer, version->when));
        else
            print_reopen(printer, "else");
        print_stmt(printer, version->tile);
    }
    print_close(printer);
}

static void print_tile_function(StageSite *site, const TileRecords *records, const char *name)
{
    Printer *printer = site->printer;
    const Stage *stage = site->stage;
    print_blank(printer);
    print_open(printer, "static void %s(const void *ae_inputs, const AeTile *ae_tile, void *ae_totals)", name);
    print_line(printer, "(void)ae_inputs, (void)ae_tile, (void)ae_totals;");
    print_record_unpack(printer, records->inputs,
                        ir_format(site->ir, "((const %s *)ae_inputs)->", records->inputs->type));
    for (int axis = 0; axis < stage->rank; axis++) {
        print_variable(printer, stage->axes[axis].tile_first, ir_format(site->ir, "ae_tile->first[%d]", axis));
        print_variable(printer, stage->axes[axis].tile_end, ir_format(site->ir, "ae_tile->end[%d]", axis));
    }
    print_stmt(printer, stage->reductions->start);
    print_versions(printer, stage);
    const char *totals = ir_format(site->ir, "((%s *)ae_totals)->", records->totals->type);
    print_record_unpack(printer, records->totals, totals);
    print_stmt(printer, stage->reductions->merge);
    print_record_store(printer, records->totals, totals);
    print_close(printer);
}

const char *print_tile_functions(StageSite *site, const TileRecords *records)
{
    const char *function = ir_format(site->ir, "%s_tile", site->prefix);
    const char *table = ir_format(site->ir, "%s_code", site->prefix);
    print_tile_function(site, records, function);
    print_blank(site->printer);
    print_line(site->printer, "static const AeCpuCode %s[AE_CPU_LEVELS] = {{.tile = %s, .lanes = 1}};", table,
               function);
    return table;
}
