/* Allocates on the device, waits for it, and tells what went wrong there. */
#include "runtime/opencl/device.h"

#include "runtime/core/clock.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *ae_cl_status_name(cl_int status)
{
    switch (status) {
    case CL_DEVICE_NOT_AVAILABLE:
        return "the device is not available";
    case CL_MEM_OBJECT_ALLOCATION_FAILURE:
    case CL_INVALID_BUFFER_SIZE:
        return "the device is out of memory";
    case CL_OUT_OF_RESOURCES:
        return "the device is out of resources";
    case CL_OUT_OF_HOST_MEMORY:
        return "the host is out of memory";
    default:
        return "the driver reports an error";
    }
}

void ae_cl_check(const Device *device, cl_int status, const char *action)
{
    if (status != CL_SUCCESS)
        ae_stop("cannot %s on the OpenCL device '%s': %s (%d)", action, device->name, ae_cl_status_name(status),
                status);
}

void ae_cl_wait(Device *device)
{
    if (device->unfinished)
        ae_cl_check(device, clFinish(device->queue), "finish a kernel");
    device->unfinished = 0;
}

void ae_cl_begin_startup(Startup *startup)
{
    startup->began = ae_seconds();
    startup->users_state = initstate(1, (char *)startup->random_state, sizeof startup->random_state);
}

void ae_cl_end_startup(const Device *device, const Startup *startup)
{
    setstate(startup->users_state);
    ae_report_add(device->launch, "startup_ns", (ae_index)((ae_seconds() - startup->began) * 1e9));
}

const char *ae_cl_refuse(Device *device, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(device->reason, sizeof device->reason, format, arguments);
    va_end(arguments);
    return device->reason;
}

cl_mem ae_cl_buffer(Device *device, cl_mem_flags flags, ae_index bytes, void *host, const char *purpose)
{
    if ((cl_ulong)bytes > device->max_allocation) {
        ae_cl_refuse(device, "%lld bytes are needed for '%s', but the device '%s' allocates at most %llu at once",
                     bytes, purpose, device->name, (unsigned long long)device->max_allocation);
        return NULL;
    }
    cl_int status;
    cl_mem buffer = clCreateBuffer(device->context, flags, (size_t)bytes, host, &status);
    /* Drivers allocate at the first use, and a kernel that is half run cannot fall back. */
    if (buffer && !host) {
        status = clEnqueueMigrateMemObjects(device->queue, 1, &buffer, CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL,
                                            NULL);
        device->unfinished++;
    }
    if (status == CL_SUCCESS)
        return buffer;
    if (buffer)
        clReleaseMemObject(buffer);
    ae_cl_refuse(device, "cannot allocate %lld bytes for '%s' on '%s': %s (%d)", bytes, purpose, device->name,
                 ae_cl_status_name(status), status);
    return NULL;
}

void ae_workspace_trim(Workspace *workspace, ae_index most)
{
    if (!workspace->buffer || workspace->bytes <= most)
        return;
    clReleaseMemObject(workspace->buffer);
    free(workspace->host);
    *workspace = (Workspace){0};
}

bool ae_workspace_reserve(Device *device, Workspace *workspace, ae_index bytes, bool cleared, const char *purpose)
{
    enum { PAGE = 4096 };
    if (bytes <= workspace->bytes)
        return true;
    ae_cl_wait(device);
    ae_workspace_trim(workspace, 0);
    bytes = (bytes + PAGE - 1) / PAGE * PAGE;
    bool has_host = device->in_place || cleared;
    void *host = has_host ? aligned_alloc(PAGE, (size_t)bytes) : NULL;
    if (has_host && !host)
        return !ae_cl_refuse(device, "the host has no memory for the %lld bytes of '%s'", bytes, purpose);
    if (cleared)
        memset(host, 0, (size_t)bytes);
    cl_mem_flags flags = device->in_place ? CL_MEM_USE_HOST_PTR : cleared ? CL_MEM_COPY_HOST_PTR : 0;
    cl_mem buffer = ae_cl_buffer(device, flags, bytes, host, purpose);
    bool keeps_host = buffer && device->in_place;
    *workspace = (Workspace){buffer, buffer ? bytes : 0, keeps_host ? host : NULL};
    if (!keeps_host)
        free(host);
    return buffer;
}

const void *ae_workspace_read(Device *device, const Workspace *workspace, size_t bytes, void *copy)
{
    if (workspace->host) {
        ae_cl_wait(device);
        return workspace->host;
    }
    ae_cl_check(device, clEnqueueReadBuffer(device->queue, workspace->buffer, CL_TRUE, 0, bytes, copy, 0, NULL, NULL),
                "finish a kernel");
    device->unfinished = 0;
    return copy;
}
