/* Has Halide's Adams2019 autoscheduler schedule each case for one core of this machine, and writes one object file. */
#include "tests/bench/cases.h"

#include <Halide.h>
#include <unistd.h>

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

    const Target target = get_host_target().with_feature(Target::NoAsserts).with_feature(Target::NoBoundsQuery);
    MachineParams machine = MachineParams::generic();
    machine.parallelism = 1;
    if (const long cache = sysconf(_SC_LEVEL3_CACHE_SIZE); cache > 0)
        machine.last_level_cache_size = cache;
    Pipeline pipeline(out);
    pipeline.auto_schedule("Adams2019", target, machine);
    return pipeline.compile_to_module({in, c}, name, target, LinkageType::External);
}

int main(int argc, char **argv)
try {
    if (argc != 3)
        throw std::invalid_argument("usage: halide_schedule AUTOSCHEDULER_PLUGIN OBJECT_FILE");
    load_plugin(argv[1]);
    std::vector<Module> modules;
#define SCHEDULE(k, h, w)                                                       \
    modules.push_back(schedule("halide_reduction_" #k "_" #h, false, k, h, w)); \
    modules.push_back(schedule("halide_taps_" #k "_" #h, true, k, h, w));
    WITH_EACH_CASE(SCHEDULE)
    link_modules("halide_pipelines", modules).compile({{OutputFileType::object, argv[2]}});
    return 0;
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
