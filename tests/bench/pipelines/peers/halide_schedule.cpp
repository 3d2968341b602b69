/* Has Halide's Adams2019 autoscheduler schedule the pipelines for one core of this machine, into one object file. */
#include "tests/bench/peers/halide_schedule.h"
#include "tests/bench/pipelines/sizes.h"

using namespace Halide;

static const Var x("x"), y("y");

static Func blur(const ImageParam &in)
{
    const float taps[5] = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
    Func clamped = BoundaryConditions::repeat_edge(in), across, blurred, out;
    Expr row = 0.0f, column = 0.0f;
    for (int t = -2; t <= 2; t++)
        row += taps[t + 2] * clamped(x + t, y);
    across(x, y) = row;
    for (int t = -2; t <= 2; t++)
        column += taps[t + 2] * across(x, y + t);
    blurred(x, y) = column;
    out(x, y) = in(x, y) + 0.7f * (in(x, y) - blurred(x, y));
    return out;
}

static Expr window(const Func &f)
{
    Expr sum = 0.0f;
    for (int u = -1; u <= 1; u++)
        for (int v = -1; v <= 1; v++)
            sum += f(x + v, y + u);
    return sum;
}

static Func harris(const ImageParam &in)
{
    Func ix, iy, xx, yy, xy, sxx, syy, sxy, out;
    ix(x, y) = (in(x + 1, y - 1) - in(x - 1, y - 1) + 2 * (in(x + 1, y) - in(x - 1, y)) +
                (in(x + 1, y + 1) - in(x - 1, y + 1))) *
               0.125f;
    iy(x, y) = (in(x - 1, y + 1) - in(x - 1, y - 1) + 2 * (in(x, y + 1) - in(x, y - 1)) +
                (in(x + 1, y + 1) - in(x + 1, y - 1))) *
               0.125f;
    xx(x, y) = ix(x, y) * ix(x, y);
    yy(x, y) = iy(x, y) * iy(x, y);
    xy(x, y) = ix(x, y) * iy(x, y);
    sxx(x, y) = window(xx);
    syy(x, y) = window(yy);
    sxy(x, y) = window(xy);
    const Expr trace = sxx(x, y) + syy(x, y);
    out(x, y) = sxx(x, y) * syy(x, y) - sxy(x, y) * sxy(x, y) - 0.04f * trace * trace;
    return out;
}

static Module schedule(const std::string &name, Func (*define)(const ImageParam &), int border, int h, int w)
{
    ImageParam in(Float(32), 2, "in");
    Func out = define(in);
    in.set_estimates({{0, w}, {0, h}});
    out.set_estimates({{border, w - 2 * border}, {border, h - 2 * border}});
    return auto_schedule(name, out, {in});
}

static std::vector<Module> scheduled_modules()
{
    std::vector<Module> modules;
#define SCHEDULE(h, w)                                                \
    modules.push_back(schedule("scheduled_blur_" #h, blur, 0, h, w)); \
    modules.push_back(schedule("scheduled_harris_" #h, harris, 2, h, w));
    WITH_EACH_SIZE(SCHEDULE)
    return modules;
}
