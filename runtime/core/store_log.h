/* The bytes that a stage's original stores, with their values before and after. */
#pragma once

#include "runtime/core/record.h"

#include <stdint.h>

enum { LOG_PAGE_BYTES = 1024 };

typedef struct {
    unsigned char bytes;    /* of the element that starts here, or 0 */
    unsigned char kind : 7; /* its AeKind */
    unsigned char stored : 1;
} Mark;

typedef struct LogPage {
    char *address;
    struct LogPage *next; /* in the order of their first stores */
    struct LogPage *same_bucket;
    Mark marks[LOG_PAGE_BYTES];
    char values[LOG_PAGE_BYTES]; /* from before the first store; after ae_verify_undo, from after the last */
} LogPage;

typedef struct {
    uintptr_t begin, end;
} LocalObject;

typedef struct AeLog {
    LogPage *first, *last, *recent;
    LogPage **buckets;
    size_t page_count, bucket_count;
    LocalObject *locals;
    int local_count;
    long double magnitude; /* see ae_verify_magnitude */
} StoreLog;

/* Copies the logged values of stored bytes. */
void ae_log_read(StoreLog *log, const char *address, int bytes, char *values);
