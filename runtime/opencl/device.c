/* Chooses the device, and learns its limits. */
#include "runtime/opencl/device.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64 };

#define ASK(id, what, field) clGetDeviceInfo(id, what, sizeof(field), &(field), NULL)

typedef struct {
    cl_device_id id;
    cl_platform_id platform_id;
    cl_device_type type;
    const char *defect; /* why it cannot be used, or NULL */
    char name[sizeof((Device){0}).name], platform[256], vendor[256];
} Candidate;

/* Whether the text that the device gives for `what` holds `part`. */
static bool mentions(cl_device_id id, cl_device_info what, const char *part)
{
    size_t bytes = 0;
    clGetDeviceInfo(id, what, 0, NULL, &bytes);
    char text[bytes + 1];
    text[0] = 0;
    clGetDeviceInfo(id, what, bytes, text, NULL);
    return strstr(text, part);
}

static bool says_yes(cl_device_id id, cl_device_info what)
{
    cl_bool answer = CL_FALSE;
    ASK(id, what, answer);
    return answer;
}

static const char *find_defect(cl_device_id id)
{
    if (!says_yes(id, CL_DEVICE_AVAILABLE))
        return "is not available";
    if (mentions(id, CL_DEVICE_VERSION, "OpenCL 1.0 ") || mentions(id, CL_DEVICE_VERSION, "OpenCL 1.1 "))
        return "is older than OpenCL 1.2";
    if (!says_yes(id, CL_DEVICE_COMPILER_AVAILABLE))
        return "has no compiler";
    if (!says_yes(id, CL_DEVICE_ENDIAN_LITTLE))
        return "is big-endian";
    if (mentions(id, CL_DEVICE_PROFILE, "EMBEDDED") && !mentions(id, CL_DEVICE_EXTENSIONS, "cles_khr_int64"))
        return "has no 64-bit integers";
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
        for (cl_uint i = 0; i < found && i < MAX_DEVICES && count < MAX_DEVICES; i++) {
            Candidate *candidate = &candidates[count++];
            *candidate = (Candidate){.id = ids[i], .platform_id = platforms[p], .defect = find_defect(ids[i])};
            ASK(ids[i], CL_DEVICE_TYPE, candidate->type);
            ASK(ids[i], CL_DEVICE_NAME, candidate->name);
            clGetPlatformInfo(platforms[p], CL_PLATFORM_NAME, sizeof candidate->platform, candidate->platform, NULL);
            clGetPlatformInfo(platforms[p], CL_PLATFORM_VENDOR, sizeof candidate->vendor, candidate->vendor, NULL);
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
    for (const Candidate *next = candidates; next < candidates + count; next++) {
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "\n  %d: %s (%s, %s)%s%s", (int)(next - candidates), next->name,
                 kinds[shape_for(next->type)], next->platform, next->defect ? ", which " : "",
                 next->defect ? next->defect : "");
    }
    if (!wanted)
        ae_stop("no OpenCL device can be used:%s", list);
    ae_stop("AECUTE_OPENCL_DEVICE is '%s', but must be the number or part of the name of a device that can be used:%s",
            wanted, list);
}

static bool is_named(const Candidate *candidate, int position, const char *wanted)
{
    char *end;
    long number = strtol(wanted, &end, 10);
    /* A long number, as in "4090", is a model's. */
    if (isdigit((unsigned char)*wanted) && !*end && number < MAX_DEVICES)
        return position == number;
    return strcasestr(candidate->name, wanted) || strcasestr(candidate->platform, wanted) ||
           strcasestr(candidate->vendor, wanted);
}

static const Candidate *choose_device(const Candidate *candidates, int count)
{
    const char *wanted = getenv("AECUTE_OPENCL_DEVICE");
    wanted = wanted && *wanted ? wanted : NULL;
    const Candidate *chosen = NULL;
    for (int i = count - 1; i >= 0; i--) {
        bool is_as_good = !chosen || candidates[i].type & CL_DEVICE_TYPE_GPU || !(chosen->type & CL_DEVICE_TYPE_GPU);
        if (!candidates[i].defect && (wanted ? is_named(&candidates[i], i, wanted) : is_as_good))
            chosen = &candidates[i];
    }
    if (!chosen)
        stop_with_list(wanted, candidates, count);
    return chosen;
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
    device->has_long_atomics = mentions(id, CL_DEVICE_EXTENSIONS, "cl_khr_int64_base_atomics");
}

/* OpenCL lets a driver work on a copy of the memory that a buffer is made from, so this tries whether it does. */
static bool works_in_place(const Device *device, cl_device_type type)
{
    enum { PAGE = 4096 };
    if (type & CL_DEVICE_TYPE_GPU || !(type & CL_DEVICE_TYPE_CPU) ||
        !says_yes(device->id, CL_DEVICE_HOST_UNIFIED_MEMORY))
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
    device->is_pocl = chosen->type & CL_DEVICE_TYPE_CPU && strcasestr(chosen->vendor, "pocl");
    read_limits(device);

    cl_int status;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)chosen->platform_id, 0};
    device->context = clCreateContext(properties, 1, &device->id, NULL, NULL, &status);
    ae_cl_check(device, status, "make a context");
    device->queue = clCreateCommandQueue(device->context, device->id, 0, &status);
    ae_cl_check(device, status, "make a queue");
    device->in_place = device->shape == AE_CL_VECTOR && works_in_place(device, chosen->type);
}
