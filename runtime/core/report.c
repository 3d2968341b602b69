/* The records of the kernels that have been launched, and AECUTE_REPORT. */
#include "runtime/core/clock.h"
#include "runtime/core/json.h"
#include "runtime/core/record.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Record *records, **last_record = &records;
static pid_t reporter; /* a forked child must not replace its parent's report */

static Record *new_record(const AeKernel *kernel, const Settings *settings)
{
    static const char *const always[] = {"launches", "fallbacks", "bytes_in", "bytes_out", "cycles"};
    Record *record = ae_allocate(1, sizeof *record);
    record->kernel = kernel;
    record->settings = settings;
    for (size_t i = 0; i < sizeof always / sizeof *always; i++)
        record->fields[record->field_count++].name = always[i];
    for (int i = 0; i < MAX_TILE_EXTENTS; i++)
        record->tile[i] = -1;
    if (settings->tiles)
        ae_parse_tiles(settings->tiles, kernel->name, record->tile);
    return record;
}

Record *ae_report_enrol(AeKernel *kernel)
{
    Record *record = new_record(kernel, ae_settings());
    pthread_mutex_lock(&lock);
    Record *earlier = kernel->record;
    if (!earlier) {
        if (!records)
            reporter = getpid();
        *last_record = record;
        last_record = &record->next;
        __atomic_store_n(&kernel->record, record, __ATOMIC_RELEASE);
    }
    pthread_mutex_unlock(&lock);
    if (!earlier)
        return record;
    free(record);
    return earlier;
}

/* Returns with the lock held. */
static Field *lock_field(Record *record, const char *name)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < record->field_count; i++)
        if (strcmp(record->fields[i].name, name) == 0)
            return &record->fields[i];
    if (record->field_count == MAX_FIELDS) {
        pthread_mutex_unlock(&lock);
        ae_stop("the report has no room for the field '%s'", name);
    }
    record->fields[record->field_count].name = name;
    return &record->fields[record->field_count++];
}

void ae_report_add(AeLaunch *launch, const char *field, ae_index amount)
{
    if (!launch->reporting)
        return;
    lock_field(launch->record, field)->value += amount;
    pthread_mutex_unlock(&lock);
}

void ae_report_max(AeLaunch *launch, const char *field, ae_index value)
{
    if (!launch->reporting)
        return;
    ae_index *largest = &lock_field(launch->record, field)->value;
    *largest = ae_max(*largest, value);
    pthread_mutex_unlock(&lock);
}

void ae_report_heaviest(AeLaunch *launch, const char *field, ae_index weight, JsonWriter *write, const void *context)
{
    if (!launch->reporting)
        return;
    Field *heaviest = lock_field(launch->record, field);
    if (!heaviest->json || weight > heaviest->value) {
        double start = ae_seconds();
        char *json = NULL;
        size_t length;
        FILE *text = open_memstream(&json, &length);
        if (text)
            write(text, context);
        if (!text || fclose(text) != 0) {
            pthread_mutex_unlock(&lock);
            ae_stop("out of memory");
        }
        free(heaviest->json);
        *heaviest = (Field){field, weight, json};
        launch->started += ae_seconds() - start; /* this is no part of the kernel's time */
    }
    pthread_mutex_unlock(&lock);
}

void ae_report_seconds(AeLaunch *launch, double seconds)
{
    pthread_mutex_lock(&lock);
    launch->record->seconds += seconds;
    pthread_mutex_unlock(&lock);
}

static void write_record(FILE *file, const Record *record)
{
    fputs("{\"name\": ", file);
    ae_json_string(file, record->kernel->name);
    fputs(", \"target\": ", file);
    ae_json_string(file, record->kernel->target);
    fputs(", \"file\": ", file);
    ae_json_string(file, record->kernel->file);
    /* As integers, because %f would follow the program's locale. */
    long long nanoseconds = (long long)(record->seconds * 1e9);
    fprintf(file, ", \"line\": %d, \"seconds\": %lld.%09lld", record->kernel->line, nanoseconds / 1000000000,
            nanoseconds % 1000000000);
    for (const Field *field = record->fields; field < record->fields + record->field_count; field++)
        if (field->json)
            fprintf(file, ", \"%s\": %s", field->name, field->json);
        else
            fprintf(file, ", \"%s\": %lld", field->name, field->value);
    fputc('}', file);
}

static void write_report(const char *path)
{
    FILE *file = fopen(path, "w");
    if (file) {
        fputs("{\"kernels\": [", file);
        for (const Record *record = records; record; record = record->next) {
            fputs(record == records ? "\n  " : ",\n  ", file);
            write_record(file, record);
        }
        fputs("\n]}\n", file);
    }
    if (!file || fclose(file) != 0)
        fprintf(stderr, "aecute: error: " UNWRITABLE_REPORT "\n", path, strerror(errno));
}

void ae_report_write(void)
{
    if (reporter != getpid())
        return;
    pthread_mutex_lock(&lock);
    if (records && records->settings->report)
        write_report(records->settings->report);
    pthread_mutex_unlock(&lock);
}

/* A misspelt name would otherwise look like a tile size that makes no difference. */
static void note_unused_tiles(void)
{
    for (const Record *record = records; record; record = record->next)
        if (!record->settings->tiles || record->tile[0] >= 0)
            return;
    fputs("aecute: note: AECUTE_TILE names no kernel that was launched\n", stderr);
}

/* Later than the program's own exit handlers, which may launch kernels too. */
__attribute__((destructor)) static void finish(void)
{
    const char *path = getenv("AECUTE_REPORT");
    if (!records && path && *path)
        write_report(path);
    if (reporter == getpid())
        note_unused_tiles();
    ae_report_write();
}
