/* Ends the program with a message. */
#include "runtime/core/record.h"

#include <pthread.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* Never unlocked: when several threads fail together, one speaks. */
static pthread_mutex_t stopping = PTHREAD_MUTEX_INITIALIZER;

static void begin_message(void)
{
    pthread_mutex_lock(&stopping);
    fflush(stdout);
}

/* Other threads may be inside tiles, so exit handlers, which could free their memory, must not run. */
static _Noreturn void end_message(void)
{
    fputc('\n', stderr);
    ae_report_write();
    fflush(NULL);
    _Exit(EXIT_FAILURE);
}

void ae_stop(const char *format, ...)
{
    begin_message();
    fputs("aecute: error: ", stderr);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    end_message();
}

void ae_check_failed(const char *where, const char *message, ...)
{
    begin_message();
    fprintf(stderr, "%s: error: ", where);
    va_list shown;
    va_start(shown, message);
    for (const char *next = message; *next; next++) {
        if (next[0] == '%' && next[1] == '%')
            fputc(*next++, stderr);
        else if (*next == '%')
            fprintf(stderr, "%lld", va_arg(shown, ae_index));
        else
            fputc(*next, stderr);
    }
    va_end(shown);
    end_message();
}

void *ae_allocate(size_t count, size_t bytes)
{
    void *memory = calloc(count, bytes);
    if (!memory)
        ae_stop("out of memory");
    return memory;
}
