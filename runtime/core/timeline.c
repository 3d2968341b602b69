/* Writes the trace in Chrome's JSON array format, with each event on a line of its own. */
#include "runtime/core/timeline.h"

#include "runtime/core/clock.h"
#include "runtime/core/record.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MAX_EVENTS = 1000000, NAMED_TRACKS = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct {
    FILE *file;
    double start;
    long events;
    atomic_long room;
    bool is_named[NAMED_TRACKS], is_marked;
} trace;

static void flush_before_fork(void)
{
    if (trace.file)
        fflush(trace.file);
}

/* The file stays the parent's. */
static void leave_in_child(void)
{
    trace.file = NULL;
    trace.room = 0;
}

static void open_trace(void)
{
    const char *path = getenv("AECUTE_TRACE");
    if (!path || !*path)
        return;
    trace.file = fopen(path, "we");
    if (!trace.file)
        ae_stop("cannot write AECUTE_TRACE to '%s': %s", path, strerror(errno));
    pthread_atfork(flush_before_fork, NULL, leave_in_child);
    trace.start = ae_seconds();
    trace.room = MAX_EVENTS;
}

__attribute__((destructor)) static void close_trace(void)
{
    pthread_mutex_lock(&lock);
    if (trace.file) {
        fputs(trace.events ? "\n]\n" : "[]\n", trace.file);
        if (fclose(trace.file) != 0)
            fprintf(stderr, "aecute: error: cannot write AECUTE_TRACE: %s\n", strerror(errno));
        else if (trace.room <= 0 && !trace.is_marked)
            fprintf(stderr, "aecute: note: AECUTE_TRACE holds only the first %d events\n", MAX_EVENTS);
    }
    leave_in_child();
    pthread_mutex_unlock(&lock);
}

bool ae_timeline_is_open(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, open_trace);
    return trace.room > 0;
}

ae_index ae_timeline_now(void)
{
    return (ae_index)((ae_seconds() - trace.start) * 1e9);
}

/* In microseconds. */
static void write_time(const char *field, ae_index nanoseconds)
{
    fprintf(trace.file, ", \"%s\": %lld.%03lld", field, nanoseconds / 1000, nanoseconds % 1000);
}

static void begin_event(int number, const char *name, char phase, ae_index time)
{
    fputs(trace.events++ ? ",\n{\"name\": " : "[\n{\"name\": ", trace.file);
    ae_json_string(trace.file, name);
    fprintf(trace.file, ", \"ph\": \"%c\", \"pid\": %d, \"tid\": %d", phase, number + 1, number + 1);
    write_time("ts", time);
    trace.room--;
}

/* If it returns true, the lock is held. */
static bool enter(Track track)
{
    if (!ae_timeline_is_open())
        return false;
    pthread_mutex_lock(&lock);
    if (!trace.file) {
        pthread_mutex_unlock(&lock);
        return false;
    }
    if (track.number < NAMED_TRACKS && !trace.is_named[track.number]) {
        begin_event(track.number, "process_name", 'M', 0);
        fprintf(trace.file, ", \"args\": {\"name\": \"%s %d%s\"}}", track.kind, track.number,
                track.is_modelled ? " (modelled time)" : "");
        trace.is_named[track.number] = true;
    }
    return true;
}

static void end_and_leave(void)
{
    fputc('}', trace.file);
    pthread_mutex_unlock(&lock);
}

void ae_timeline_span(Track track, const char *name, ae_index begin, ae_index end)
{
    if (!enter(track))
        return;
    begin_event(track.number, name, 'X', begin);
    write_time("dur", end - begin);
    end_and_leave();
}

void ae_timeline_tile(Track track, int rank, const AeTile *tile, ae_index begin, ae_index end)
{
    if (!enter(track))
        return;
    begin_event(track.number, "tile", 'X', begin);
    write_time("dur", end - begin);
    fputs(", \"args\": {\"first\": ", trace.file);
    ae_json_integers(trace.file, tile->first, rank);
    fputs(", \"end\": ", trace.file);
    ae_json_integers(trace.file, tile->end, rank);
    fputc('}', trace.file);
    end_and_leave();
}

void ae_timeline_transfer(Track track, const char *name, ae_index begin, ae_index end, ae_index bytes, int elements)
{
    if (!enter(track))
        return;
    long identity = trace.events;
    for (int ends = 0; ends < 2; ends++) {
        begin_event(track.number, name, ends ? 'e' : 'b', ends ? end : begin);
        fprintf(trace.file, ", \"cat\": \"DMA\", \"id\": %ld, \"args\": {\"bytes\": %lld, \"elements\": %d}%s",
                identity, bytes, elements, ends ? "" : "}");
    }
    end_and_leave();
}

void ae_timeline_mark(const char *name, JsonWriter *write, const void *context, int room)
{
    ae_timeline_is_open();
    pthread_mutex_lock(&lock);
    if (trace.file) {
        begin_event(-1, name, 'i', ae_timeline_now());
        fputs(", \"args\": ", trace.file);
        write(trace.file, context);
        fputc('}', trace.file);
        trace.room = room;
        trace.is_marked = true;
    }
    pthread_mutex_unlock(&lock);
}
