/* A convolution with one pixel for each work-item, a kernel that does nothing, and a copy within the device. */
#include "tests/bench/opencl/by_hand.h"

static const char *source =
    "#pragma OPENCL FP_CONTRACT OFF\n"
    "__kernel void naive(int w, int k, __global const float *in, __global const float *c, __global float *out)\n"
    "{\n"
    "    int x = get_global_id(0), y = get_global_id(1);\n"
    "    if (x < k || y < k || x >= w - k || y >= w - k)\n"
    "        return;\n"
    "    float sum = 0;\n"
    "    for (int u = -k; u <= k; u++)\n"
    "        for (int v = -k; v <= k; v++)\n"
    "            sum += c[(k + u) * (2 * k + 1) + k + v] * in[(y + u) * w + x + v];\n"
    "    out[y * w + x] = sum;\n"
    "}\n"
    "__kernel void empty(void) {}\n";

static size_t image_bytes(const Picture *picture)
{
    return (size_t)picture->side * picture->side * sizeof(float);
}

static cl_mem buffer_of(Device *device, size_t bytes, void *host)
{
    cl_mem buffer = ae_cl_buffer(device, host ? CL_MEM_USE_HOST_PTR : 0, (ae_index)bytes, host, "a picture");
    if (!buffer)
        ae_stop("%s", device->reason);
    return buffer;
}

ByHand by_hand_new(Device *device, const Picture *picture)
{
    size_t bytes = image_bytes(picture), width = 2 * (size_t)picture->radius + 1;
    ByHand made = {device,
                   picture,
                   clCreateProgramWithSource(device->context, 1, &source, NULL, NULL),
                   .in = buffer_of(device, bytes, picture->in),
                   .c = buffer_of(device, width * width * sizeof(float), picture->c),
                   .out = buffer_of(device, bytes, picture->out),
                   .copies = {buffer_of(device, bytes, NULL), buffer_of(device, bytes, NULL)}};
    ae_cl_check(device, clBuildProgram(made.program, 1, &device->id, "", NULL, NULL), "build the naive kernel");
    made.naive = clCreateKernel(made.program, "naive", NULL);
    made.empty = clCreateKernel(made.program, "empty", NULL);
    clSetKernelArg(made.naive, 0, sizeof(int), &picture->side);
    clSetKernelArg(made.naive, 1, sizeof(int), &picture->radius);
    clSetKernelArg(made.naive, 2, sizeof(cl_mem), &made.in);
    clSetKernelArg(made.naive, 3, sizeof(cl_mem), &made.c);
    clSetKernelArg(made.naive, 4, sizeof(cl_mem), &made.out);
    ae_cl_check(device, clEnqueueCopyBuffer(device->queue, made.in, made.copies[0], 0, 0, bytes, 0, NULL, NULL),
                "copy");
    ae_cl_wait(device);
    return made;
}

void by_hand_free(ByHand *by_hand)
{
    cl_mem buffers[] = {by_hand->in, by_hand->c, by_hand->out, by_hand->copies[0], by_hand->copies[1]};
    for (size_t i = 0; i < sizeof buffers / sizeof(cl_mem); i++)
        clReleaseMemObject(buffers[i]);
    clReleaseKernel(by_hand->naive);
    clReleaseKernel(by_hand->empty);
    clReleaseProgram(by_hand->program);
}

static void finish(const ByHand *by_hand, cl_int status)
{
    ae_cl_check(by_hand->device, status, "start a command");
    ae_cl_check(by_hand->device, clFinish(by_hand->device->queue), "finish a command");
}

void run_naive(void *context)
{
    const ByHand *by_hand = context;
    cl_command_queue queue = by_hand->device->queue;
    size_t items[2] = {(size_t)by_hand->picture->side, (size_t)by_hand->picture->side};
    cl_int status = clEnqueueNDRangeKernel(queue, by_hand->naive, 2, NULL, items, NULL, 0, NULL, NULL);
    void *result = clEnqueueMapBuffer(queue, by_hand->out, CL_TRUE, CL_MAP_READ, 0, image_bytes(by_hand->picture), 0,
                                      NULL, NULL, NULL);
    finish(by_hand, status ? status : clEnqueueUnmapMemObject(queue, by_hand->out, result, 0, NULL, NULL));
}

void run_empty(void *context)
{
    const ByHand *by_hand = context;
    size_t one = 1;
    finish(by_hand, clEnqueueNDRangeKernel(by_hand->device->queue, by_hand->empty, 1, NULL, &one, &one, 0, NULL, NULL));
}

void run_copy(void *context)
{
    const ByHand *by_hand = context;
    finish(by_hand, clEnqueueCopyBuffer(by_hand->device->queue, by_hand->copies[0], by_hand->copies[1], 0, 0,
                                        image_bytes(by_hand->picture), 0, NULL, NULL));
}
