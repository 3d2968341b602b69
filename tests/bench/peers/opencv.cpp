/* OpenCV's filter2D on one thread, over the caller's buffers. */
#include <opencv2/imgproc.hpp>

static void filter(int h, int w, int k, const void *in, const void *c, void *out, int margin)
{
    static const bool on_one_thread = (cv::setNumThreads(1), true);
    (void)on_one_thread;
    const cv::Rect part(margin, margin, w - 2 * margin, h - 2 * margin);
    const cv::Mat source(h, w, CV_32F, const_cast<void *>(in));
    const cv::Mat weights(2 * k + 1, 2 * k + 1, CV_32F, const_cast<void *>(c));
    cv::filter2D(source(part), cv::Mat(h, w, CV_32F, out)(part), CV_32F, weights);
}

extern "C" void opencv_whole(int h, int w, int k, const void *in, const void *c, void *out)
{
    filter(h, w, k, in, c, out, 0);
}

extern "C" void opencv_interior(int h, int w, int k, const void *in, const void *c, void *out)
{
    filter(h, w, k, in, c, out, k);
}
