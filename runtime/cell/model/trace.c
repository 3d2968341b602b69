/* AECUTE_TRACE: each SPE's work and stalls, and its transfers, in the JSON array format that Perfetto opens. */
#include "machine.h"

#include <aecute/core.h>

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_EVENTS = 1000000 };

static struct {
    bool is_set_up, is_named[AE_CELL_SPES];
    FILE *file;
    pid_t writer;
    long events;
} trace;

static void open_trace(void)
{
    const char *path = getenv("AECUTE_TRACE");
    trace.is_set_up = true;
    if (!path || !*path)
        return;
    trace.file = fopen(path, "we");
    if (!trace.file)
        ae_stop("cannot write AECUTE_TRACE to '%s': %s", path, strerror(errno));
    trace.writer = getpid();
}

__attribute__((destructor)) static void close_trace(void)
{
    if (!trace.file || trace.writer != getpid())
        return;
    fputs(trace.events ? "\n]\n" : "[]\n", trace.file);
    if (fclose(trace.file) != 0)
        fprintf(stderr, "aecute: error: cannot write AECUTE_TRACE: %s\n", strerror(errno));
    else if (trace.events >= MAX_EVENTS)
        fprintf(stderr, "aecute: note: AECUTE_TRACE holds only the first %d events\n", MAX_EVENTS);
    trace.file = NULL;
}

/* In microseconds; as integers, because %f would follow the program's locale. */
static void write_time(const char *field, Cycle cycles)
{
    unsigned long long nanoseconds = cycles * 1000 / AE_CELL_MEGAHERTZ;
    fprintf(trace.file, ", \"%s\": %llu.%03llu", field, nanoseconds / 1000, nanoseconds % 1000);
}

static void begin_event(const Spe *spe, const char *name, char phase, Cycle cycle)
{
    fprintf(trace.file, "%s\n{\"name\": \"%s\", \"ph\": \"%c\", \"pid\": %d, \"tid\": %d", trace.events++ ? "," : "[",
            name, phase, spe->number + 1, spe->number + 1);
    write_time("ts", cycle);
}

static bool is_tracing(const Spe *spe)
{
    if (!trace.is_set_up)
        open_trace();
    if (!trace.file || trace.events >= MAX_EVENTS)
        return false;
    if (!trace.is_named[spe->number]) {
        begin_event(spe, "process_name", 'M', 0);
        fprintf(trace.file, ", \"args\": {\"name\": \"SPE %d (modelled time)\"}}", spe->number);
        trace.is_named[spe->number] = true;
    }
    return true;
}

void ae_trace_span(const Spe *spe, const char *name, Cycle begin, Cycle end)
{
    if (begin == end || !is_tracing(spe))
        return;
    begin_event(spe, name, 'X', begin);
    write_time("dur", end - begin);
    fputc('}', trace.file);
}

/* Transfers overlap each other, so they are asynchronous events. */
void ae_trace_transfer(const Spe *spe, const Command *command)
{
    if (!command->count || !is_tracing(spe))
        return;
    const char *name = is_signal(command) ? "signal" : is_get(command) ? "get" : "put";
    long identity = trace.events;
    for (int end = 0; end < 2; end++) {
        begin_event(spe, name, end ? 'e' : 'b', end ? command->finish : spe->clock);
        fprintf(trace.file, ", \"cat\": \"DMA\", \"id\": %ld, \"args\": {\"bytes\": %zu, \"elements\": %d}}", identity,
                command->bytes, command->count);
    }
}
