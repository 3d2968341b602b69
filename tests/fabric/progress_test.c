/* The progress line, on a terminal of the test's own. */
#define _XOPEN_SOURCE 700 // NOLINT(bugprone-reserved-identifier)
#include "support.h"

#include <fcntl.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { PES = 100 };

static void dawdle(AePe *pe)
{
    if (pe->x == 0)
        nanosleep(&(struct timespec){.tv_sec = 1}, NULL);
}

/* What a slow run prints, if stderr is `writer`. */
static void hear_slow_run(int reader, int writer, char *heard, size_t room)
{
    int saved = dup(STDERR_FILENO);
    if (saved < 0 || writer < 0)
        abort();
    dup2(writer, STDERR_FILENO);
    const AeProgram slow = {.name = "slow", .main = dawdle};
    AeFabric *fabric = fabric_of(PES, 1);
    ae_fabric_place(fabric, (AeRectangle){0, 0, PES, 1}, &slow, NULL);
    ae_fabric_begin(fabric, "slow\njob");
    bool ran = ae_fabric_run(fabric);
    ae_fabric_end(fabric);
    ae_fabric_free(fabric);
    (void)fputs("#", stderr);
    dup2(saved, STDERR_FILENO);
    assert_true(ran);
    for (size_t length = 0; !strchr(heard, '#'); length++)
        assert_true(length + 1 < room && read(reader, heard + length, 1) == 1);
    close(saved);
    close(writer);
    close(reader);
}

static void a_terminal_sees_a_line_that_is_then_erased(void **state)
{
    (void)state;
    char heard[1000] = "";
    int terminal = posix_openpt(O_RDWR | O_NOCTTY);
    assert_true(terminal >= 0 && grantpt(terminal) == 0 && unlockpt(terminal) == 0);
    hear_slow_run(terminal, open(ptsname(terminal), O_WRONLY | O_NOCTTY), heard, sizeof heard);
    assert_non_null(strstr(heard, "modelled cycle 0, 1 of 100 PEs done: slow?job"));
    assert_non_null(strstr(heard, "\r\033[K#"));
}

static void a_pipe_sees_nothing(void **state)
{
    (void)state;
    char heard[1000] = "";
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    hear_slow_run(ends[0], ends[1], heard, sizeof heard);
    assert_string_equal(heard, "#");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_terminal_sees_a_line_that_is_then_erased),
        cmocka_unit_test(a_pipe_sees_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
