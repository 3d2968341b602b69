/* Logs the stores of a stage's original, and undoes them. It touches only the bytes that the original stores. */
#include "runtime/core/store_log.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

void ae_verify_begin(AeLaunch *launch)
{
    launch->log = ae_allocate(1, sizeof *launch->log);
}

void ae_verify_discard(AeLaunch *launch)
{
    StoreLog *log = launch->log;
    if (!log)
        return;
    for (LogPage *page = log->first, *next; page; page = next) {
        next = page->next;
        free(page);
    }
    free(log->buckets);
    free(log->locals);
    free(log);
    launch->log = NULL;
}

static LogPage **bucket_of(const StoreLog *log, const char *page_address)
{
    uint64_t hash = (uintptr_t)page_address / LOG_PAGE_BYTES * UINT64_C(0x9e3779b97f4a7c15);
    return &log->buckets[(hash >> 32) & (log->bucket_count - 1)];
}

static void file_page(StoreLog *log, LogPage *page)
{
    LogPage **bucket = bucket_of(log, page->address);
    page->same_bucket = *bucket;
    *bucket = page;
}

static LogPage *add_page(StoreLog *log, char *address)
{
    if (log->page_count++ == log->bucket_count) {
        free(log->buckets);
        log->bucket_count = log->bucket_count ? 4 * log->bucket_count : 16;
        log->buckets = ae_allocate(log->bucket_count, sizeof *log->buckets);
        for (LogPage *page = log->first; page; page = page->next)
            file_page(log, page);
    }
    LogPage *page = ae_allocate(1, sizeof *page);
    page->address = address;
    file_page(log, page);
    *(log->last ? &log->last->next : &log->first) = page;
    return log->last = page;
}

static size_t offset_in_page(const char *address)
{
    return (uintptr_t)address % LOG_PAGE_BYTES;
}

static LogPage *page_of(StoreLog *log, const char *address)
{
    char *start = (char *)((uintptr_t)address - offset_in_page(address));
    LogPage *page = log->recent;
    if (page && page->address != start)
        for (page = *bucket_of(log, start); page && page->address != start;)
            page = page->same_bucket;
    return log->recent = page ? page : add_page(log, start);
}

void ae_verify_local(AeLaunch *launch, int slot, const void *address, ae_index bytes)
{
    StoreLog *log = launch->log;
    if (slot >= log->local_count) {
        LocalObject *locals = ae_allocate((size_t)slot + 1, sizeof *locals);
        for (int i = 0; i < log->local_count; i++)
            locals[i] = log->locals[i];
        free(log->locals);
        log->locals = locals;
        log->local_count = slot + 1;
    }
    log->locals[slot] = (LocalObject){(uintptr_t)address, (uintptr_t)address + bytes};
}

void ae_verify_store(AeLaunch *launch, void *address, AeKind kind, int bytes)
{
    StoreLog *log = launch->log;
    for (int i = 0; i < log->local_count; i++)
        if ((uintptr_t)address >= log->locals[i].begin && (uintptr_t)address < log->locals[i].end)
            return;
    for (int i = 0; i < bytes; i++) {
        const char *byte = (char *)address + i;
        LogPage *page = page_of(log, byte);
        size_t at = offset_in_page(byte);
        if (!page->marks[at].stored)
            page->values[at] = *byte;
        page->marks[at] = (Mark){.bytes = i ? 0 : bytes, .kind = kind, .stored = 1};
    }
}

void ae_verify_magnitude(AeLaunch *launch, long double value)
{
    if (isfinite(value) && fabsl(value) > launch->log->magnitude)
        launch->log->magnitude = fabsl(value);
}

void ae_verify_undo(AeLaunch *launch)
{
    for (LogPage *page = launch->log->first; page; page = page->next)
        for (int at = 0; at < LOG_PAGE_BYTES; at++) {
            if (!page->marks[at].stored)
                continue;
            char result = page->address[at];
            page->address[at] = page->values[at];
            page->values[at] = result;
        }
}

void ae_log_read(StoreLog *log, const char *address, int bytes, char *values)
{
    for (int i = 0; i < bytes; i++)
        values[i] = page_of(log, address + i)->values[offset_in_page(address + i)];
}
