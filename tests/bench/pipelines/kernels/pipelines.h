/* Two image pipelines on floats. Those who need whole intermediates find PLANES of them in `scratch`. */
#ifndef BENCH_PIPELINES_H
#define BENCH_PIPELINES_H

#define PLANES 8

#ifdef __cplusplus
extern "C" {
#endif

typedef void Pipeline(int h, int w, const void *in, float *scratch, void *out);

/* The blur is an unsharp mask: five taps across, five down, and a difference. Its borders are clamped. */
Pipeline blur_ours, blur_contracted, blur_native, blur_plain, blur_opencv, blur_halide;
/* Harris's corner response, for all but a border of two pixels. */
Pipeline harris_ours, harris_contracted, harris_native, harris_plain, harris_opencv, harris_halide;

#ifdef __cplusplus
}
#endif

#endif
