/* Writes beside the file, then renames. */
#include "output.h"

#include <err.h>
#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_and_close(FILE *file, const void *bytes, size_t size)
{
    if (!file)
        return false;
    bool written = fwrite(bytes, 1, size, file) == size;
    return fclose(file) == 0 && written;
}

static bool write_beside_and_rename(const char *path, mode_t mode, const void *bytes, size_t size)
{
    char *temporary;
    if (asprintf(&temporary, "%s.XXXXXX", path) < 0)
        return false;
    int descriptor = mkstemp(temporary);
    bool done = descriptor >= 0 && fchmod(descriptor, mode) == 0 &&
                write_and_close(fdopen(descriptor, "wb"), bytes, size) && rename(temporary, path) == 0;
    int cause = errno;
    if (!done && descriptor >= 0)
        unlink(temporary);
    free(temporary);
    errno = cause;
    return done;
}

static mode_t mode_of_new_files(void)
{
    mode_t mask = umask(0);
    umask(mask);
    return 0666 & ~mask;
}

void replace_file(const char *path, const void *bytes, size_t size)
{
    struct stat old;
    char resolved[PATH_MAX];
    bool done;
    if (stat(path, &old) != 0)
        done = write_beside_and_rename(path, mode_of_new_files(), bytes, size);
    else if (!S_ISREG(old.st_mode)) /* A pipe or a device must be written to, never replaced. */
        done = write_and_close(fopen(path, "wb"), bytes, size);
    else
        done = access(path, W_OK) == 0 && realpath(path, resolved) &&
               write_beside_and_rename(resolved, old.st_mode & 0777, bytes, size);
    if (!done)
        err(EXIT_FAILURE, "cannot write %s", path);
}
