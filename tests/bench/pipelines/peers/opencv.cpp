/* The same stages through OpenCV on one thread, with every intermediate allocated ahead. */
#include "tests/bench/pipelines/kernels/pipelines.h"

#include <opencv2/imgproc.hpp>

static cv::Mat image(int h, int w, const void *pixels, int plane = 0)
{
    static const bool on_one_thread = (cv::setNumThreads(1), true);
    (void)on_one_thread;
    return cv::Mat(h, w, CV_32F, static_cast<float *>(const_cast<void *>(pixels)) + size_t(plane) * h * w);
}

/* sepFilter2D does the first two stages in one call, which is the quickest way. */
void blur_opencv(int h, int w, const void *source, float *scratch, void *result)
{
    const cv::Mat in = image(h, w, source), blurred = image(h, w, scratch);
    const cv::Matx<float, 1, 5> taps(0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f);
    cv::sepFilter2D(in, blurred, CV_32F, taps, taps, cv::Point(-1, -1), 0, cv::BORDER_REPLICATE);
    cv::addWeighted(in, 1.7, blurred, -0.7, 0, image(h, w, result));
}

void harris_opencv(int h, int w, const void *source, float *scratch, void *result)
{
    const cv::Mat in = image(h, w, source), ix = image(h, w, scratch, 0), iy = image(h, w, scratch, 1);
    cv::Sobel(in, ix, CV_32F, 1, 0, 3, 0.125);
    cv::Sobel(in, iy, CV_32F, 0, 1, 3, 0.125);
    const cv::Mat product = image(h, w, scratch, 2);
    const cv::Mat sums[] = {image(h, w, scratch, 3), image(h, w, scratch, 4), image(h, w, scratch, 5)};
    const cv::Mat factors[][2] = {{ix, ix}, {iy, iy}, {ix, iy}};
    const cv::Matx<float, 1, 3> ones(1, 1, 1);
    for (int i = 0; i < 3; i++) {
        cv::multiply(factors[i][0], factors[i][1], product);
        cv::sepFilter2D(product, sums[i], CV_32F, ones, ones);
    }
    const float *a = sums[0].ptr<float>(), *b = sums[1].ptr<float>(), *c = sums[2].ptr<float>();
    float *out = static_cast<float *>(result);
    for (size_t i = 0; i < size_t(h) * w; i++)
        out[i] = a[i] * b[i] - c[i] * c[i] - 0.04f * (a[i] + b[i]) * (a[i] + b[i]);
}
