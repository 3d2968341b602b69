/* Prints a recurrence's wavefront: the PE program in a file of its own, the host's routines, and their description for
 * <aecute/fabric_wavefront.h>. */
#include "backends/fabric/wavefront_cell.h"

#include "aecute/ir/walk.h"
#include "backends/common/views.h"

#include <string.h>

/* The routines of one side, and what they need to be printed. */
typedef struct {
    const Wavefront *wavefront;
    StageSite *site;
    GHashTable *given; /* a Variable to the C text of its value, in terms of a routine's parameters; or to NULL */
    const Record *inputs;
} Side;

Wavefront *wavefront_of(Ir *ir, const Stage *stage)
{
    if (!stage->recurrence)
        return NULL;
    Wavefront *wavefront = IR_NEW(ir, Wavefront, ir, stage, with_last_row_stored_late(ir, stage), ir_table(ir),
                                  ir_table(ir), ir_list(ir), ir_list(ir), ir_list(ir), .stamped = ir_list(ir));
    if (!find_values(wavefront))
        return NULL;
    find_fields(wavefront);
    find_given_fields(wavefront);
    wavefront->largest = variable_pointer(ir, type_index(ir), "largest");
    wavefront->range = range_code(wavefront, wavefront->largest, &wavefront->reach, &wavefront->growth);
    return wavefront;
}

bool wavefront_needs_tiles(const Wavefront *wavefront)
{
    if (!wavefront)
        return true;
    FOR_EACH (Field, field, wavefront->fields)
        if (field->role == FIELD_TABLE)
            return true;
    return false;
}

static Expr *argument(GHashTable *given, const Type *type, const char *name, const char *text)
{
    Variable *variable = variable_new(type, name);
    g_hash_table_insert(given, variable, (void *)text);
    return expr_variable(variable);
}

static Arguments new_arguments(Ir *ir, GHashTable *given)
{
    const Type *index = type_index(ir);
    Stmt *declaration = stmt_block(ir);
    Block block = block_new(declaration, expr_index(ir, 1), argument(given, index, "lanes", "ae_count"));
    g_hash_table_insert(given, block.lane->variable, NULL);
    return (Arguments){
        {argument(given, index, "first_row", "ae_tile->first[0]"),
         argument(given, index, "first_column", "ae_tile->first[1]")},
        {argument(given, index, "end_row", "ae_tile->end[0]"), argument(given, index, "end_column", "ae_tile->end[1]")},
        argument(given, index, "pitch", "ae_pitch"),
        argument(given, type_integer(ir, 2, false), "step", "(unsigned short)ae_stamp"),
        block,
        declaration};
}

static void give_fields(const Wavefront *wavefront, GHashTable *given)
{
    for (guint i = 0; i < wavefront->fields->len; i++) {
        const Field *field = wavefront->fields->pdata[i];
        char *text = ir_format(wavefront->ir, "ae_fields[%u]", i);
        g_hash_table_insert(given, field->pointer, text);
        if (field->narrow_pointer)
            g_hash_table_insert(given, field->narrow_pointer, text);
    }
    g_hash_table_insert(given, wavefront->largest, (void *)"(ae_index *)ae_largest");
}

static void add_inputs(const Side *side, const Stmt *code, GPtrArray *inputs)
{
    FOR_EACH (Variable, variable, code ? stmt_free_variables(side->site->ir, code) : ir_list(side->site->ir))
        if (!g_hash_table_contains(side->given, variable) && !list_has(side->wavefront->totals->variables, variable))
            list_add_once(inputs, variable);
}

static void print_given(const Side *side, const Stmt *code)
{
    Printer *printer = side->site->printer;
    print_record_unpack_for(printer, side->inputs,
                            ir_format(side->site->ir, "((const %s *)ae_inputs)->", side->inputs->type), code);
    FOR_EACH (Variable, variable, stmt_free_variables(side->site->ir, code))
        if (g_hash_table_lookup(side->given, variable))
            print_variable(printer, variable, g_hash_table_lookup(side->given, variable));
}

static const char *totals_owner(const Side *side)
{
    return ir_format(side->site->ir, "((%s *)ae_totals)->", side->wavefront->totals->type);
}

static void print_routine(const Side *side, const Routine *routine, const char *parameters)
{
    Printer *printer = side->site->printer;
    const Record *totals = side->wavefront->totals;
    if (!routine->code)
        return;
    print_blank(printer);
    print_comment(printer, "%s", routine->about);
    print_open(printer, "AE_VECTOR_CODE static void %s_%s(%s)", side->site->prefix, routine->name, parameters);
    print_given(side, routine->code);
    bool merges = totals->variables->len &&
                  list_has(stmt_free_variables(side->site->ir, routine->code), totals->variables->pdata[0]);
    if (merges)
        print_record_unpack(printer, totals, totals_owner(side));
    print_stmt(printer, routine->code);
    if (merges)
        print_record_store(printer, totals, totals_owner(side));
    print_close(printer);
}

static void print_pe_file(Wavefront *wavefront, Side side, const Routine *routines)
{
    StageSite *site = side.site;
    Ir *ir = site->ir;
    print_blank(site->printer);
    size_t start = printer_length(site->printer);
    print_comment(site->printer, "The wavefront of %s, stage %d, as its PEs run it. Generated by aecute-gen.",
                  site->plan->kernel->name, site->stage->number);
    wavefront->totals =
        print_record(site->printer, ir_format(ir, "%s_results", site->prefix), site->stage->reductions->totals);
    GPtrArray *inputs = ir_list(ir);
    for (int i = 0; i < PE_ROUTINES; i++)
        add_inputs(&side, routines[i].code, inputs);
    side.inputs = wavefront->pe_inputs =
        print_record(site->printer, ir_format(ir, "%s_pe_inputs", site->prefix), inputs);
    PrinterHooks outer = printer_set_hooks(site->printer, wavefront_hooks());
    for (int i = 0; i < PE_ROUTINES; i++)
        print_routine(&side, &routines[i], i >= STEP ? "AE_STEP_PARAMETERS" : "AE_BOX_PARAMETERS");
    printer_set_hooks(site->printer, outer);
    const char *name =
        ir_format(ir, "%s_%s_wavefront_pe.c", c_identifier(ir, site->stem), site->prefix + strlen("ae_"));
    g_ptr_array_add(site->device_files, IR_NEW(ir, DeviceFile, name, printer_cut(site->printer, start)));
    print_line(site->printer, "#include \"%s\"", name);
}

static const char *print_join(const Side *side)
{
    const StageSite *site = side->site;
    const Record *totals = side->wavefront->totals;
    if (!totals->variables->len)
        return "0";
    print_blank(site->printer);
    print_open(site->printer,
               "static void %s_join(const void *ae_inputs AE_UNUSED, void *ae_totals, const void *ae_partials)",
               site->prefix);
    print_record_merge(site->printer, totals, site->stage->reductions, totals_owner(side),
                       ir_format(site->ir, "((const %s *)ae_partials)->", totals->type));
    print_close(site->printer);
    return ir_format(site->ir, "%s_join", site->prefix);
}

static const char *print_range(const Side *side)
{
    const Wavefront *wavefront = side->wavefront;
    Printer *printer = side->site->printer;
    if (!wavefront->range)
        return "0";
    print_blank(printer);
    print_comment(printer, "How far a step can move the values, for the guard of the 16-bit lanes.");
    print_open(printer,
               "static AeRange %s_range(const void *ae_inputs AE_UNUSED, const ae_index *ae_largest AE_UNUSED)",
               side->site->prefix);
    print_given(side, wavefront->range);
    print_stmt(printer, wavefront->range);
    print_line(printer, "return (AeRange){%s, %s};", c_expr(printer, wavefront->reach),
               c_expr(printer, wavefront->growth));
    print_close(printer);
    return ir_format(wavefront->ir, "%s_range", side->site->prefix);
}

static const char *result_flag(const Wavefront *wavefront, const Field *field)
{
    int axis = field->role == FIELD_DOWN;
    const Stmt *leaving = axis ? wavefront->recurrence->leave_column : wavefront->recurrence->leave_row;
    if ((!axis && field->role != FIELD_ACROSS) || !stmt_reads(leaving, field->value->variable))
        return "";
    return leaves_only_last(wavefront, axis, field->value->variable) ? " | AE_FIELD_LAST_RESULT" : " | AE_FIELD_RESULT";
}

static void print_field(const Wavefront *wavefront, Printer *printer, const Field *field)
{
    static const char *const roles[] = {"AE_OF_ROW", "AE_ACROSS",        "AE_ROW_NUMBER", "AE_OF_COLUMN",
                                        "AE_DOWN",   "AE_COLUMN_NUMBER", "AE_LOADED",     "AE_STORED",
                                        "AE_TABLE",  "AE_PARTIAL",       "AE_STAMP",      "AE_TEMPORARY"};
    const char *flags =
        ir_format(wavefront->ir, "%s%s%s%s%s", type_is_integral(field->type) ? " | AE_FIELD_INTEGER" : "",
                  type_is_integral(field->type) && field->type->is_signed ? " | AE_FIELD_SIGNED" : "",
                  field->narrow_pointer ? " | AE_FIELD_NARROWS" : "", field->is_given ? " | AE_FIELD_GIVEN" : "",
                  result_flag(wavefront, field));
    guint array = 0;
    g_ptr_array_find(wavefront->stage->arrays, field->table, &array);
    print_line(printer, "    {%s, %d, %s, %u}, %s", roles[field->role], field->type->bytes,
               *flags ? flags + sizeof " |" : "0", array, c_comment(wavefront->ir, field->name));
}

static void print_members(const StageSite *site, const Routine *routines, int count)
{
    for (int i = 0; i < count; i++)
        if (routines[i].code)
            print_line(site->printer, "    .%s = %s_%s,", routines[i].name, site->prefix, routines[i].name);
}

static const char *c_bytes(Ir *ir, const Record *record)
{
    return record->variables->len ? ir_format(ir, "sizeof(%s)", record->type) : "0";
}

static void print_host_side(Wavefront *wavefront, Side side, const Routine *on_host, const Routine *on_pes,
                            Effort effort)
{
    StageSite *site = side.site;
    Printer *printer = site->printer;
    GPtrArray *inputs = ir_list(site->ir);
    add_inputs(&side, wavefront->range, inputs);
    for (int i = 0; i < HOST_ROUTINES; i++)
        add_inputs(&side, on_host[i].code, inputs);
    side.inputs = wavefront->inputs =
        print_record(printer, ir_format(site->ir, "%s_host_inputs", site->prefix), inputs);
    for (int i = 0; i < HOST_ROUTINES; i++)
        print_routine(&side, &on_host[i], "AE_BOX_PARAMETERS");
    const char *join = print_join(&side), *range = print_range(&side);

    print_blank(printer);
    print_line(printer, "static const AeField %s_fields[] = {", site->prefix);
    FOR_EACH (Field, field, wavefront->fields)
        print_field(wavefront, printer, field);
    print_line(printer, "};");
    print_blank(printer);
    print_line(printer, "static const AeWavefront %s_wavefront = {", site->prefix);
    print_line(printer, "    %s, %s_fields, %u, %s, %s,",
               c_string(site->ir, ir_format(site->ir, "%s, stage %d", site->plan->kernel->name, site->stage->number)),
               site->prefix, wavefront->fields->len, c_bytes(site->ir, wavefront->pe_inputs),
               c_bytes(site->ir, wavefront->totals));
    print_members(site, on_host, HOST_ROUTINES);
    print_line(printer, "    .merge = %s, .range = %s,", join, range);
    print_members(site, on_pes, PE_ROUTINES);
    print_line(printer, "    .cell_operations = %d,", effort.cell_operations);
    for (int is_narrow = 0; is_narrow < 2; is_narrow++)
        print_line(printer, "    .%sstep_cost = {%d, %d, %d},", is_narrow ? "narrow_" : "",
                   effort.of_width[is_narrow][WIDTH_NARROW], effort.of_width[is_narrow][WIDTH_WORD],
                   effort.of_width[is_narrow][WIDTH_SINGLE]);
    print_line(printer, "};");
}

void wavefront_define(Wavefront *wavefront, StageSite *site)
{
    Side side = {wavefront, site, ir_table(site->ir), NULL};
    Arguments arguments = new_arguments(site->ir, side.given);
    Routine on_host[HOST_ROUTINES], on_pes[PE_ROUTINES];
    host_routines(wavefront, &arguments, on_host);
    Effort effort = pe_routines(wavefront, &arguments, on_pes);
    give_fields(wavefront, side.given);
    print_pe_file(wavefront, side, on_pes);
    print_host_side(wavefront, side, on_host, on_pes, effort);
}

void wavefront_run(const Wavefront *wavefront, StageSite *site, void run_tiles(StageSite *site))
{
    Printer *printer = site->printer;
    if (!wavefront) {
        run_tiles(site);
        return;
    }
    print_line(printer, "%s ae_host_inputs = %s;", wavefront->inputs->type, c_record_value(printer, wavefront->inputs));
    print_line(printer, "%s ae_pe_inputs = %s;", wavefront->pe_inputs->type,
               c_record_value(printer, wavefront->pe_inputs));
    print_line(printer, "%s ae_results = %s;", wavefront->totals->type, c_record_value(printer, wavefront->totals));
    const char *launch = ir_format(site->ir,
                                   "ae_wavefront_launch(&ae_launch, &%s_wavefront, &ae_band, ae_arrays, "
                                   "&ae_host_inputs, &ae_pe_inputs, &ae_results)",
                                   site->prefix);
    if (wavefront_needs_tiles(wavefront))
        print_open(printer, "if (%s)", launch);
    else
        print_fall_back_if(site, ir_format(site->ir, "!%s", launch),
                           "\"the values of one column do not fit the memory of a PE\"");
    print_record_load(printer, wavefront->totals, "ae_results.");
    if (wavefront_needs_tiles(wavefront)) {
        print_reopen(printer, "else");
        run_tiles(site);
        print_close(printer);
    }
}

static const char *names_of(const Wavefront *wavefront, FieldRole first, FieldRole last)
{
    GString *names = g_string_new(NULL);
    FOR_EACH (Field, field, wavefront->fields)
        if (field->role >= first && field->role <= last)
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", field->name);
    return ir_own_string(wavefront->ir, names);
}

bool wavefront_explain(const Wavefront *wavefront, GPtrArray *sentences)
{
    if (!wavefront)
        return false;
    Ir *ir = wavefront->ir;
    const Axis *axes = wavefront->stage->axes;
    g_ptr_array_add(
        sentences,
        ir_format(ir, "Each PE has a strip of %s, and each %s streams through the PEs between two moats, with %s.",
                  axes[1].name, axes[0].name, names_of(wavefront, FIELD_OF_ROW, FIELD_ACROSS)));
    g_ptr_array_add(sentences, ir_format(ir, "A wide strip runs in vector operations along its anti-diagonals%s.",
                                         wavefront->range ? ", in 16 bits while the values fit" : ""));
    if (wavefront_needs_tiles(wavefront))
        g_ptr_array_add(sentences,
                        ir_format(ir, "Each PE holds all of %s; if that is too much, the stage runs in tiles.",
                                  names_of(wavefront, FIELD_TABLE, FIELD_TABLE)));
    return true;
}
