/* Tells a terminal how a long simulation is going, on one line that is erased before anything else is printed. */
#include "simulator.h"

#include "runtime/core/clock.h"

#include <ctype.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { STEPS_BETWEEN_LOOKS = 1 << 15, WIDEST_LINE = 160, USUAL_COLUMNS = 80 };
static const double QUIET_SECONDS = 1, SECONDS_BETWEEN_LINES = 0.2;

/* A line that wrapped could not be erased. */
static size_t room_on_line(void)
{
    struct winsize size;
    size_t columns = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col ? size.ws_col : USUAL_COLUMNS;
    return columns < WIDEST_LINE ? columns : WIDEST_LINE;
}

static void show(AeFabric *fabric, double seconds)
{
    char line[WIDEST_LINE];
    (void)snprintf(line, room_on_line(), "aecute: %d s, modelled cycle %llu, %d of %d PEs done%s%s", (int)seconds,
                   (unsigned long long)fabric->clock + fabric->latest, fabric->finished, fabric->programs,
                   fabric->job ? ": " : "", fabric->job ? fabric->job : "");
    for (char *next = line; *next; next++)
        *next = iscntrl((unsigned char)*next) ? '?' : *next;
    (void)fprintf(stderr, "\r%s\033[K", line);
    fabric->progress.visible = true;
}

static void erase(Progress *progress)
{
    if (progress->visible)
        (void)fputs("\r\033[K", stderr);
    progress->visible = false;
}

void ae_sim_progress_begin_run(AeFabric *fabric)
{
    if (fabric->progress.wanted)
        fabric->progress.started = ae_seconds();
}

void ae_sim_progress_step(AeFabric *fabric, int steps)
{
    Progress *progress = &fabric->progress;
    progress->countdown -= steps;
    if (progress->countdown > 0)
        return;
    progress->countdown = STEPS_BETWEEN_LOOKS;
    double now = ae_seconds(), seconds = progress->earlier_seconds + now - progress->started;
    if (seconds >= QUIET_SECONDS && now - progress->shown >= SECONDS_BETWEEN_LINES) {
        progress->shown = now;
        show(fabric, seconds);
    }
}

void ae_sim_progress_end_run(AeFabric *fabric)
{
    if (fabric->progress.wanted)
        fabric->progress.earlier_seconds += ae_seconds() - fabric->progress.started;
    if (!fabric->job || fabric->fault)
        erase(&fabric->progress);
}

void ae_fabric_begin(AeFabric *fabric, const char *name)
{
    fabric->job = name;
}

void ae_fabric_end(AeFabric *fabric)
{
    fabric->job = NULL;
    erase(&fabric->progress);
}
