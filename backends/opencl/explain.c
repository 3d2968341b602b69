/* What each shape does with a stage, for --explain. */
#include "aecute/ir/describe.h"
#include "aecute/ir/walk.h"
#include "backends/opencl/device_stage.h"

static const char *group_sentence(const DeviceStage *stage, const DeviceVersion *version)
{
    Ir *ir = stage->ir;
    const Axis *axes = stage->stage->axes;
    if (stage->column_axis < 0)
        return version->code[FORM_TEAM] ? "one group runs it all, and shares out its parallel loops"
                                        : "one work-item runs it all";
    if (version->prefers_team)
        return "a group runs each long iteration, shares out its parallel loops, and has its arrays in local memory";
    if (stage->stage->parts)
        return "work-items share out each nest in turn, and what the nests hand on is in local memory";
    const char *columns = axes[stage->column_axis].name;
    if (axes[stage->column_axis].carries)
        return ir_format(ir, "work-items share out `%s`, as a wavefront along `%s`", columns,
                         axes[stage->row_axis].name);
    const char *rows =
        stage->row_axis < 0 ? "" : ir_format(ir, " and `%s`, %d at a time", axes[stage->row_axis].name, version->rows);
    return ir_format(ir, "work-items share out `%s`%s%s", columns, rows,
                     version->staging_sizes ? ", and load what they reuse into local memory" : "");
}

GPtrArray *explain_shapes(Ir *ir, const Stage *source)
{
    Stage *copy = ir_copy(ir, source, sizeof *source);
    copy->setup = stmt_duplicate(ir, source->setup);
    const DeviceStage *stage = device_stage_new(ir, copy, "");
    GPtrArray *sentences = ir_list(ir);
    if (stage->declined)
        g_ptr_array_add(sentences, ir_format(ir, "It falls back: %s.", stage->declined));
    FOR_EACH (DeviceVersion, version, stage->versions) {
        const char *name = version->version->name;
        const char *which = name                       ? ir_format(ir, " with %s", name)
                            : stage->versions->len > 1 ? " with other values"
                                                       : "";
        FOR_EACH (char, note, version->notes)
            add_text(sentences, ir_format(ir, "As `vector`%s, %c%s", which, g_ascii_tolower(note[0]), note + 1));
        add_text(sentences, ir_format(ir, "As `group`%s, %s.", which, group_sentence(stage, version)));
        if (version->code[FORM_TEAM] && source->rank && !version->prefers_team)
            add_text(sentences,
                     ir_format(ir, "As `group`%s, if iterations are few and long, a group runs each.", which));
        if (stage->recurrence)
            add_text(sentences, "As `single`, a chain of rows hands its values down through shift registers.");
        if (version->line)
            add_text(sentences, ir_format(ir, "As `single`%s, rows that are read again stay in line buffers.", which));
    }
    return sentences;
}
