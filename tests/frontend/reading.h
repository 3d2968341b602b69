/* Runs the front end on source text. Each test gets a fresh arena and folder from READING_TEST. */
#pragma once

#include "frontend/frontend.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

typedef struct {
    Ir *ir;
    char *folder;
    const char *path;   /* of the file that was read last */
    const char *errors; /* as they are printed */
} Reading;

int reading_start(void **state);
int reading_finish(void **state);
#define READING_TEST(test) cmocka_unit_test_setup_teardown(test, reading_start, reading_finish)

/* Returns its path. */
const char *write_file(Reading *reading, const char *name, const char *text);
/* <aecute.h> is included for it, without a line of its own. `flags` is split at spaces. */
SourceFile *read_source(Reading *reading, const char *text, const char *flags);
/* The first kernel; the test fails if there is any error. */
Kernel *read_kernel(Reading *reading, const char *text);
void assert_contains(const char *text, const char *part);
/* The statements of a kernel on one line, with single spaces. */
const char *describe_body(Reading *reading, const Kernel *kernel);
