/* The one OpenCL device of a process. All of this is used only between ae_cl_enter and ae_cl_leave. */
#pragma once

#define CL_TARGET_OPENCL_VERSION 120

#include <CL/cl.h>
#include <aecute/opencl.h>

#include <stdbool.h>

/* A buffer of the runtime's own, which is kept from one launch to the next. */
typedef struct {
    cl_mem buffer;
    ae_index bytes;
    void *host; /* its memory, if the device works in place */
} Workspace;

typedef struct {
    cl_device_id id;
    cl_context context;
    cl_command_queue queue;
    char name[256];
    AeClShape shape;
    bool in_place; /* a buffer made from the host's memory is that memory, and no copy of it */

    cl_uint units, float_lanes;
    cl_ulong max_allocation, memory_bytes, local_bytes;
    size_t max_parameter_bytes, max_items[2];
    cl_device_fp_config float_rules, double_rules;
    bool has_long_atomics, is_pocl;

    Workspace partials, failure, scratch;

    AeLaunch *launch; /* of the kernel that has the device */
    int unfinished;   /* commands enqueued since the last wait */
    char reason[512];
} Device;

/* Chooses and opens it, or stops the program. */
void ae_cl_open(Device *device);
/* "the device is out of memory" */
const char *ae_cl_status_name(cl_int status);
/* Stops the program unless `status` is success. */
void ae_cl_check(const Device *device, cl_int status, const char *action);
void ae_cl_wait(Device *device);

/* Around what is done only once. Its time is reported apart, and a driver that calls rand does not change the numbers
 * that the program gets. */
typedef struct {
    double began;
    char *users_state;
    int random_state[32];
} Startup;

void ae_cl_begin_startup(Startup *startup);
void ae_cl_end_startup(const Device *device, const Startup *startup);

/* Returns the text, as the reason for a fallback. */
__attribute__((format(printf, 2, 3))) const char *ae_cl_refuse(Device *device, const char *format, ...);
/* NULL, with the reason set, if the device has no room for it. */
cl_mem ae_cl_buffer(Device *device, cl_mem_flags flags, ae_index bytes, void *host, const char *purpose);

/* Gives it at least so many bytes, which are zero if it is `cleared` and has to grow. False if there is no room. */
bool ae_workspace_reserve(Device *device, Workspace *workspace, ae_index bytes, bool cleared, const char *purpose);
/* Waits for the device, and returns the first bytes: where they are, or else in `copy`. */
const void *ae_workspace_read(Device *device, const Workspace *workspace, size_t bytes, void *copy);
/* Frees it if it is too large to be worth keeping. The device must be idle. */
void ae_workspace_trim(Workspace *workspace, ae_index most);

/* Why the device cannot compute as the program must, or NULL. */
const char *ae_cl_lacks(Device *device, const AeClProgram *program);
/* Builds it the first time. If that fails, it releases the kernel's data and stops the program with the log. */
cl_kernel ae_cl_kernel(const Device *device, AeClProgram *program, AeClEntry *entry, AeClShape shape, bool is_team);
