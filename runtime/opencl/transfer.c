/* Moves bytes between the user's memory and a mirror, by way of its shadow. */
#include "runtime/opencl/memory.h"

#include <errno.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

/* Through the system, which reports a page that does not exist where a load would fault. */
static ssize_t read_checked(void *to, ae_index address, ae_index bytes)
{
    struct iovec local = {to, (size_t)bytes}, remote = {AE_ADDRESS(0, address), (size_t)bytes};
    return process_vm_readv(getpid(), &local, 1, &remote, 1, 0);
}

/* A box may have corners, or be a bound with whole pages, that the program never touches. Those read as zero. */
static bool read_run(char *to, Hull run)
{
    for (ae_index page = sysconf(_SC_PAGESIZE), done; run.begin < run.end; run.begin += done, to += done) {
        done = read_checked(to, run.begin, run.end - run.begin);
        if (done > 0)
            continue;
        if (errno != EFAULT)
            return false;
        done = ae_min(run.end - run.begin, page - (run.begin & (page - 1)));
        memset(to, 0, (size_t)done);
    }
    return true;
}

/* Runs of one length at even distances in the buffer, which one command moves. */
typedef struct {
    size_t offset, length, pitch, rows;
} Rectangle;

static Rectangle rectangle_at(const Mirror *mirror, const Hull *run, const Hull *end)
{
    Rectangle shape = {(size_t)ae_mirror_offset(mirror, run->begin), (size_t)(run->end - run->begin), 0, 1};
    for (run++; run < end && (size_t)(run->end - run->begin) == shape.length; run++, shape.rows++) {
        size_t distance = (size_t)ae_mirror_offset(mirror, run->begin) - shape.offset;
        if (shape.rows > 1 && distance != shape.rows * shape.pitch)
            break;
        shape.pitch = distance / shape.rows;
    }
    return shape;
}

static cl_int enqueue_move(cl_command_queue queue, cl_mem buffer, Rectangle shape, char *host, bool inwards)
{
    if (shape.rows == 1)
        return inwards ? clEnqueueWriteBuffer(queue, buffer, CL_FALSE, shape.offset, shape.length, host, 0, NULL, NULL)
                       : clEnqueueReadBuffer(queue, buffer, CL_FALSE, shape.offset, shape.length, host, 0, NULL, NULL);
    size_t origin[3] = {shape.offset}, zero[3] = {0}, region[3] = {shape.length, shape.rows, 1};
    return inwards ? clEnqueueWriteBufferRect(queue, buffer, CL_FALSE, origin, zero, region, shape.pitch, 0,
                                              shape.pitch, 0, host, 0, NULL, NULL)
                   : clEnqueueReadBufferRect(queue, buffer, CL_FALSE, origin, zero, region, shape.pitch, 0, shape.pitch,
                                             0, host, 0, NULL, NULL);
}

static void report_move(Memory *memory, const Runs *runs, bool inwards)
{
    AeLaunch *launch = memory->device->launch;
    Runs again = ae_runs_common(runs, &memory->crossed[inwards]);
    ae_report_add(launch, inwards ? "bytes_in" : "bytes_out", ae_runs_bytes(runs));
    ae_report_add(launch, inwards ? "bytes_in_again" : "bytes_out_again", ae_runs_bytes(&again));
    ae_runs_add(&memory->crossed[inwards], runs);
    ae_runs_clear(&again);
}

/* `host` is laid out as the buffer. */
static void move(Memory *memory, const Mirror *mirror, const Runs *runs, char *host, bool inwards)
{
    Device *device = memory->device;
    if (!runs->count)
        return;
    for (const Hull *run = runs->items, *end = run + runs->count; run < end; device->unfinished++) {
        Rectangle shape = rectangle_at(mirror, run, end);
        ae_cl_check(device, enqueue_move(device->queue, mirror->buffer, shape, host + shape.offset, inwards),
                    "move data");
        run += shape.rows;
    }
    ae_cl_wait(device);
    if (device->launch->reporting)
        report_move(memory, runs, inwards);
}

bool ae_mirror_send(Memory *memory, Mirror *mirror, const Runs *wanted)
{
    Runs missing = ae_runs_without(wanted, &mirror->present);
    bool readable = true;
    FOR_EACH_RUN (run, &missing)
        readable = readable && read_run(mirror->shadow + ae_mirror_offset(mirror, run->begin), *run);
    if (readable) {
        move(memory, mirror, &missing, mirror->shadow, true);
        ae_runs_add(&mirror->present, &missing);
    } else {
        ae_cl_refuse(memory->device, "the system does not let the program read its own memory: process_vm_readv: %s",
                     strerror(errno));
    }
    ae_runs_clear(&missing);
    return readable;
}

/* A byte that differs was stored by the kernel. One that does not may be another thread's, or constant, or absent. */
static void store_differences(char *user, char *shadow, const char *fetched, size_t bytes)
{
    enum { BLOCK = 64 };
    for (size_t start = 0; start < bytes; start += BLOCK) {
        size_t end = start + BLOCK < bytes ? start + BLOCK : bytes;
        if (memcmp(shadow + start, fetched + start, end - start) == 0)
            continue;
        for (size_t i = start; i < end; i++)
            if (shadow[i] != fetched[i])
                user[i] = shadow[i] = fetched[i];
    }
}

void ae_mirror_fetch(Memory *memory, Mirror *mirror, Hull range)
{
    if (!ae_runs_meet(&mirror->stored, range) && !ae_runs_meet(&mirror->touched, range))
        return;
    ae_runs_remove(&mirror->touched, &mirror->stored);
    Runs stored = ae_runs_common(ONE_RUN(range), &mirror->stored);
    Runs touched = ae_runs_common(ONE_RUN(range), &mirror->touched);
    char *fetched = mirror->shadow + mirror->bytes;
    move(memory, mirror, &stored, mirror->shadow, false);
    move(memory, mirror, &touched, fetched, false);
    FOR_EACH_RUN (run, &stored)
        memcpy(AE_ADDRESS(0, run->begin), mirror->shadow + ae_mirror_offset(mirror, run->begin),
               (size_t)(run->end - run->begin));
    FOR_EACH_RUN (run, &touched) {
        ae_index offset = ae_mirror_offset(mirror, run->begin);
        store_differences(AE_ADDRESS(0, run->begin), mirror->shadow + offset, fetched + offset,
                          (size_t)(run->end - run->begin));
    }
    ae_runs_remove(&mirror->stored, &stored);
    ae_runs_remove(&mirror->touched, &touched);
    ae_runs_clear(&stored);
    ae_runs_clear(&touched);
}
