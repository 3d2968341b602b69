/* Builds a kernel's source, once for each shape. */
#include "runtime/opencl/device.h"

#include "device_headers.h"
#include "runtime/core/record.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool rounds_correctly(const Device *device)
{
    return device->float_rules & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
}

const char *ae_cl_lacks(Device *device, const AeClProgram *program)
{
    int needs = program->needs;
    const char *lack = NULL;
    if (needs & AE_CL_DOUBLE && !device->double_rules)
        lack = "double precision";
    else if (needs & AE_CL_STRICT && needs & AE_CL_FLOAT && !(device->float_rules & CL_FP_DENORM))
        lack = "subnormal floats, which --fp=strict needs";
    else if (needs & AE_CL_STRICT && needs & AE_CL_FLOAT_DIVISION && !rounds_correctly(device) && !device->double_rules)
        lack = "correctly rounded division and square root, which --fp=strict needs";
    return lack ? ae_cl_refuse(device, "the OpenCL device '%s' lacks %s", device->name, lack) : NULL;
}

static _Noreturn void stop_with_log(const Device *device, cl_program built, cl_int status)
{
    size_t bytes = 0;
    clGetProgramBuildInfo(built, device->id, CL_PROGRAM_BUILD_LOG, 0, NULL, &bytes);
    char *log = ae_allocate(bytes + 1, 1);
    clGetProgramBuildInfo(built, device->id, CL_PROGRAM_BUILD_LOG, bytes, log, NULL);
    ae_cl_release();
    const AeKernel *kernel = device->launch->record->kernel;
    ae_stop("%s:%d: cannot build kernel '%s' for the OpenCL device '%s' (%d). The build log is:\n%s", kernel->file,
            kernel->line, kernel->name, device->name, status, log);
}

static cl_program build(const Device *device, const AeClProgram *program, AeClShape shape, bool unoptimised)
{
    static const char *const shapes[] = {"VECTOR", "GROUP", "SINGLE"};
    const char *rounding = rounds_correctly(device) ? "-cl-fp32-correctly-rounded-divide-sqrt"
                           : device->double_rules   ? "-DAE_ROUNDS_THROUGH_DOUBLE"
                                                    : "";
    /* Oclgrind lacks some of the operations that its own optimiser makes. */
    const char *optimising = unoptimised || strstr(device->name, "Oclgrind") ? "-cl-opt-disable" : "";
    char options[256];
    snprintf(options, sizeof options,
             "-w -cl-std=CL1.2 -DAE_EMBEDDED -DAE_SHAPE_%s -DAE_FLOAT_LANES=%u -DAE_ILOGB_OF_ZERO=%d "
             "-DAE_ILOGB_OF_NAN=%d %s %s",
             shapes[shape], device->float_lanes, FP_ILOGB0, FP_ILOGBNAN, program->needs & AE_CL_STRICT ? rounding : "",
             optimising);
    /* Not every driver obeys -w, and some count the warnings on the program's stderr. */
    const char *pieces[] = {"#ifdef __clang__\n#pragma clang diagnostic ignored \"-Weverything\"\n#endif\n",
                            program->needs & AE_CL_STRICT ? "#pragma OPENCL FP_CONTRACT OFF\n" : "\n",
                            scalar_header,
                            grid_header,
                            stage_header,
                            long_vectors_header,
                            program->needs & AE_CL_COMPLEX ? complex_header : "\n",
                            program->needs & AE_CL_WIDE ? wide_header : "\n",
                            "#line 1\n",
                            program->source};
    cl_int status;
    cl_program built =
        clCreateProgramWithSource(device->context, sizeof pieces / sizeof *pieces, pieces, NULL, &status);
    ae_cl_check(device, status, "make a program");
    status = clBuildProgram(built, 1, &device->id, options, NULL, NULL);
    if (status != CL_SUCCESS)
        stop_with_log(device, built, status);
    ae_report_add(device->launch, "builds", 1);
    return built;
}

cl_kernel ae_cl_kernel(const Device *device, AeClProgram *program, AeClEntry *entry, AeClShape shape, bool is_team)
{
    if (entry->built[shape])
        return entry->built[shape];
    Startup startup;
    ae_cl_begin_startup(&startup);
    /* PoCL mistakes which work-items enter a loop, once the optimiser has reshaped a loop around barriers. */
    bool unoptimised = is_team && device->is_pocl;
    void **built = &program->built[unoptimised ? AE_CL_SHAPES : shape];
    if (!*built)
        *built = build(device, program, shape, unoptimised);
    cl_int status;
    entry->built[shape] = clCreateKernel(*built, entry->name, &status);
    ae_cl_check(device, status, "make a kernel");
    ae_cl_end_startup(device, &startup);
    return entry->built[shape];
}
