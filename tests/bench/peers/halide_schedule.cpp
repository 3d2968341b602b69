/* Has Halide's Adams2019 autoscheduler schedule each case for one core of this machine, and writes one object file. */
#include "tests/bench/peers/halide_schedule.h"
#include "tests/bench/cases.h"

using namespace Halide;

static Module schedule(const std::string &name, bool taps_written_out, int k, int h, int w)
{
    const int side = 2 * k + 1;
    ImageParam in(Float(32), 2, "in"), c(Float(32), 2, "c");
    Var x("x"), y("y");
    Func out(name + "_out");
    if (taps_written_out) {
        Expr sum = 0.0f;
        for (int u = 0; u < side; u++)
            for (int v = 0; v < side; v++)
                sum += c(v, u) * in(x + v, y + u);
        out(x, y) = sum;
    } else {
        RDom tap(0, side, 0, side);
        Func sum(name + "_sum");
        sum(x, y) += c(tap.x, tap.y) * in(x + tap.x, y + tap.y);
        out(x, y) = sum(x, y);
    }
    c.dim(0).set_bounds(0, side).dim(1).set_bounds(0, side).set_stride(side);
    c.set_estimates({{0, side}, {0, side}});
    in.set_estimates({{0, w}, {0, h}});
    out.set_estimates({{0, w - 2 * k}, {0, h - 2 * k}});

    return auto_schedule(name, out, {in, c});
}

static std::vector<Module> scheduled_modules()
{
    std::vector<Module> modules;
#define SCHEDULE(k, h, w)                                                       \
    modules.push_back(schedule("halide_reduction_" #k "_" #h, false, k, h, w)); \
    modules.push_back(schedule("halide_taps_" #k "_" #h, true, k, h, w));
    WITH_EACH_CASE(SCHEDULE)
    return modules;
}
