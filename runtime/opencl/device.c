/* Chooses the device, and learns its limits. */
#include "runtime/opencl/device.h"

#include <ctype.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

#define ASK(id, what, field) clGetDeviceInfo(id, what, sizeof(field), &(field), NULL)

typedef struct {
    cl_device_id id;
    cl_device_type type;
    char name[sizeof((Device){0}).name], platform[256];
} Candidate;

static const char *status_name(cl_int status)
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
        ae_stop("cannot %s on the OpenCL device '%s': %s (%d)", action, device->name, status_name(status), status);
}

void ae_cl_wait(Device *device)
{
    if (device->unfinished)
        ae_cl_check(device, clFinish(device->queue), "finish a kernel");
    device->unfinished = 0;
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
                 status_name(status), status);
    return NULL;
}

static int list_devices(Candidate *candidates)
{
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count = 0;
    if (clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count) != CL_SUCCESS || !platform_count)
        ae_stop("there is no OpenCL platform; install the driver of your device, or PoCL to use the processor");
    int count = 0;
    for (cl_uint p = 0; p < platform_count && p < MAX_PLATFORMS; p++) {
        cl_device_id ids[MAX_DEVICES];
        cl_uint found = 0;
        clGetDeviceIDs(platforms[p], CL_DEVICE_TYPE_ALL, MAX_DEVICES, ids, &found);
        for (cl_uint i = 0; i < found && count < MAX_DEVICES; i++) {
            Candidate *candidate = &candidates[count++];
            *candidate = (Candidate){.id = ids[i]};
            ASK(ids[i], CL_DEVICE_TYPE, candidate->type);
            ASK(ids[i], CL_DEVICE_NAME, candidate->name);
            clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof candidate->platform, candidate->platform, NULL);
        }
    }
    if (!count)
        ae_stop("no OpenCL platform has a device; check the driver, or install PoCL to use the processor");
    return count;
}

static AeClShape shape_for(cl_device_type type)
{
    return type & CL_DEVICE_TYPE_GPU ? AE_CL_GROUP : type & CL_DEVICE_TYPE_CPU ? AE_CL_VECTOR : AE_CL_SINGLE;
}

static _Noreturn void stop_with_list(const char *wanted, const Candidate *candidates, int count)
{
    static const char *const kinds[] = {[AE_CL_VECTOR] = "CPU", [AE_CL_GROUP] = "GPU", [AE_CL_SINGLE] = "accelerator"};
    char list[MAX_DEVICES * sizeof(Candidate)] = "";
    for (int i = 0; i < count; i++) {
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "\n  %d: %s (%s, %s)", i, candidates[i].name,
                 kinds[shape_for(candidates[i].type)], candidates[i].platform);
    }
    ae_stop("AECUTE_OPENCL_DEVICE is '%s', but must be the number or part of the name of a device:%s", wanted, list);
}

static const Candidate *choose_device(const Candidate *candidates, int count)
{
    const char *wanted = getenv("AECUTE_OPENCL_DEVICE");
    if (!wanted || !*wanted) {
        for (int i = 0; i < count; i++)
            if (candidates[i].type & CL_DEVICE_TYPE_GPU)
                return &candidates[i];
        return candidates;
    }
    char *end;
    long number = strtol(wanted, &end, 10);
    /* A long number, as in "4090", is a model's. */
    bool is_number = isdigit((unsigned char)*wanted) && !*end && number < MAX_DEVICES;
    for (int i = 0; i < count; i++)
        if (is_number ? i == number
                      : strcasestr(candidates[i].name, wanted) || strcasestr(candidates[i].platform, wanted))
            return &candidates[i];
    stop_with_list(wanted, candidates, count);
}

static bool has_extension(cl_device_id id, const char *name)
{
    size_t bytes = 0;
    clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, 0, NULL, &bytes);
    char extensions[bytes + 1];
    extensions[0] = 0;
    clGetDeviceInfo(id, CL_DEVICE_EXTENSIONS, bytes, extensions, NULL);
    return strstr(extensions, name);
}

static void read_limits(Device *device)
{
    cl_device_id id = device->id;
    size_t items[16] = {1, 1};
    ASK(id, CL_DEVICE_MAX_COMPUTE_UNITS, device->units);
    ASK(id, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT, device->float_lanes);
    ASK(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE, device->max_allocation);
    ASK(id, CL_DEVICE_GLOBAL_MEM_SIZE, device->memory_bytes);
    ASK(id, CL_DEVICE_LOCAL_MEM_SIZE, device->local_bytes);
    ASK(id, CL_DEVICE_MAX_PARAMETER_SIZE, device->max_parameter_bytes);
    ASK(id, CL_DEVICE_MAX_WORK_ITEM_SIZES, items);
    ASK(id, CL_DEVICE_SINGLE_FP_CONFIG, device->float_rules);
    ASK(id, CL_DEVICE_DOUBLE_FP_CONFIG, device->double_rules);
    memcpy(device->max_items, items, sizeof device->max_items);
    device->has_long_atomics = has_extension(id, "cl_khr_int64_base_atomics");
}

/* OpenCL lets a driver work on a copy of the memory that a buffer is made from, so this tries whether it does. */
static bool works_in_place(const Device *device, cl_device_type type)
{
    enum { PAGE = 4096 };
    cl_bool unified = CL_FALSE;
    ASK(device->id, CL_DEVICE_HOST_UNIFIED_MEMORY, unified);
    if (type & CL_DEVICE_TYPE_GPU || !(type & CL_DEVICE_TYPE_CPU) || !unified)
        return false;
    _Alignas(PAGE) char page[PAGE] = {0};
    const char mark = 1;
    cl_mem buffer = clCreateBuffer(device->context, CL_MEM_USE_HOST_PTR, PAGE, page, NULL);
    if (!buffer)
        return false;
    clEnqueueFillBuffer(device->queue, buffer, &mark, 1, 0, 1, 0, NULL, NULL);
    clFinish(device->queue);
    bool seen = page[0] == mark;
    clReleaseMemObject(buffer);
    return seen;
}

void ae_cl_open(Device *device)
{
    int shape = ae_setting_choice("AECUTE_OPENCL_SHAPE", (const char *const[]){"vector", "group", "single", NULL});
    Candidate candidates[MAX_DEVICES];
    const Candidate *chosen = choose_device(candidates, list_devices(candidates));
    device->id = chosen->id;
    memcpy(device->name, chosen->name, sizeof device->name);
    device->shape = shape < 0 ? shape_for(chosen->type) : (AeClShape)shape;
    read_limits(device);

    cl_int status;
    device->context = clCreateContext(NULL, 1, &device->id, NULL, NULL, &status);
    ae_cl_check(device, status, "make a context");
    device->queue = clCreateCommandQueue(device->context, device->id, 0, &status);
    ae_cl_check(device, status, "make a queue");
    device->in_place = device->shape == AE_CL_VECTOR && works_in_place(device, chosen->type);
}
