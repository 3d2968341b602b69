/* Reads the environment variables that all targets share. */
#include "runtime/core/record.h"
#include "runtime/core/timeline.h"

#include <ctype.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

static Settings settings;

static const char *value_of(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value ? value : NULL;
}

int ae_setting_choice(const char *variable, const char *const *choices)
{
    const char *value = value_of(variable);
    if (!value)
        return -1;
    char expected[256] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(value, choices[i]) == 0)
            return i;
        size_t used = strlen(expected);
        snprintf(expected + used, sizeof expected - used, "%s%s", !i ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    }
    ae_stop("%s is '%s', but must be %s", variable, value, expected);
}

/* Reads "32x256". Returns where it ends, or NULL if it is malformed. */
static const char *parse_extents(const char *next, ae_index extents[MAX_TILE_EXTENTS])
{
    for (int i = 0; i < MAX_TILE_EXTENTS && isdigit((unsigned char)*next); i++) {
        char *end;
        errno = 0;
        extents[i] = strtoll(next, &end, 10);
        if (errno)
            return NULL;
        if (*end != 'x' && *end != 'X')
            return end;
        next = end + 1;
    }
    return NULL;
}

bool ae_parse_tiles(const char *tiles, const char *kernel, ae_index extents[MAX_TILE_EXTENTS])
{
    for (const char *next = tiles;; next++) {
        next += strspn(next, " ");
        size_t length = strcspn(next, ":,");
        if (!length || next[length] != ':')
            return false;
        ae_index ignored[MAX_TILE_EXTENTS];
        bool wanted = strlen(kernel) == length && strncmp(next, kernel, length) == 0;
        next = parse_extents(next + length + 1, wanted ? extents : ignored);
        if (!next || *next != ',')
            return next && !*next;
    }
}

/* A copy, which outlasts changes to the environment. */
static char *joined(const char *directory, const char *text)
{
    size_t bytes = strlen(directory) + strlen(text) + 2;
    char *copy = ae_allocate(bytes, 1);
    snprintf(copy, bytes, "%s%s%s", directory, *directory ? "/" : "", text);
    return copy;
}

/* Found out before the run rather than after it, and without opening the file, which may be a pipe. */
static void check_report(const char *path)
{
    char *copy = joined("", path);
    struct stat old;
    int error = 0;
    if (stat(path, &old) == 0)
        error = S_ISDIR(old.st_mode) ? EISDIR : access(path, W_OK) ? errno : 0;
    else if (errno != ENOENT || access(dirname(copy), W_OK))
        error = errno;
    free(copy);
    if (error)
        ae_stop(UNWRITABLE_REPORT, path, strerror(error));
}

static void read_settings(void)
{
    int fallback = ae_setting_choice("AECUTE_FALLBACK", (const char *const[]){"note", "quiet", "error", NULL});
    settings.fallback = fallback < 0 ? FALLBACK_NOTE : (FallbackPolicy)fallback;
    settings.verify = ae_setting_choice("AECUTE_VERIFY", (const char *const[]){"0", "1", NULL}) == 1;
    settings.trace = ae_timeline_is_open();

    const char *tiles = value_of("AECUTE_TILE");
    ae_index extents[MAX_TILE_EXTENTS];
    if (tiles && !ae_parse_tiles(tiles, "", extents))
        ae_stop("AECUTE_TILE is '%s', but must look like kernel:32x256, with commas between kernels", tiles);
    settings.tiles = tiles ? joined("", tiles) : NULL;

    /* The program may change its working directory before it exits. */
    const char *report = value_of("AECUTE_REPORT");
    char directory[PATH_MAX];
    if (report) {
        check_report(report);
        settings.report = joined(report[0] != '/' && getcwd(directory, sizeof directory) ? directory : "", report);
    }
}

const Settings *ae_settings(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    return &settings;
}
