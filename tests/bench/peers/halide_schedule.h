/* What the programs that schedule Halide's pipelines share. Each defines scheduled_modules, and gets main from here. */
#pragma once

#include <Halide.h>
#include <unistd.h>

static std::vector<Halide::Module> scheduled_modules();

/* By the Adams2019 autoscheduler, for one core of this machine. */
static Halide::Module auto_schedule(const std::string &name, const Halide::Func &out,
                                    const std::vector<Halide::Argument> &inputs)
{
    using namespace Halide;
    const Target target = get_host_target().with_feature(Target::NoAsserts).with_feature(Target::NoBoundsQuery);
    MachineParams machine = MachineParams::generic();
    machine.parallelism = 1;
    if (const long cache = sysconf(_SC_LEVEL3_CACHE_SIZE); cache > 0)
        machine.last_level_cache_size = cache;
    Pipeline pipeline(out);
    pipeline.auto_schedule("Adams2019", target, machine);
    return pipeline.compile_to_module(inputs, name, target, LinkageType::External);
}

int main(int argc, char **argv)
try {
    if (argc != 3)
        throw std::invalid_argument("the arguments are AUTOSCHEDULER_PLUGIN OBJECT_FILE");
    Halide::load_plugin(argv[1]);
    Halide::link_modules("pipelines", scheduled_modules()).compile({{Halide::OutputFileType::object, argv[2]}});
    return 0;
} catch (const std::exception &error) {
    fprintf(stderr, "%s\n", error.what());
    return 1;
}
