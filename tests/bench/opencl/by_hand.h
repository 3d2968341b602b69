/* What generated code is measured against: OpenCL as one would first write it. */
#pragma once

#include "runtime/opencl/device.h"

typedef struct {
    int side, radius;
    float *in, *c, *out;
} Picture;

typedef struct {
    Device *device;
    const Picture *picture;
    cl_program program;
    cl_kernel naive, empty;
    cl_mem in, c, out; /* made from the picture's memory */
    cl_mem copies[2];  /* the device's own */
} ByHand;

ByHand by_hand_new(Device *device, const Picture *picture);
void by_hand_free(ByHand *by_hand);

/* Each takes a ByHand, and waits for the device. */
void run_naive(void *context);
void run_empty(void *context);
void run_copy(void *context);
