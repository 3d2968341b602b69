/* Aligns the reads of a folder, a batch at a time. The same source gives abea-plain and a program for each target. */
#include "../common/program.h"
#include "batch.h"
#include "synthetic.h"

#include <err.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/stat.h>

enum { DEFAULT_BATCH = 64, LARGEST_BATCH = 65536, SAMPLE_READS = 8, SAMPLE_LONGEST = 1000 };

typedef struct {
    const char *folder;
    size_t batch_bytes;
    bool summary, time, sample;
} Options;

typedef struct {
    double fill, traceback; /* in seconds */
    long cells;
} Work;

static void print_help(void)
{
    printf("usage: %s [FOLDER] [--batch MIB] [--summary] [--time]\n"
           "       %s FOLDER --write-sample\n"
           "Aligns the events of nanopore reads to their k-mers, and prints a row for each pair.\n"
           "FOLDER holds model.tsv, reads.tsv, reads.fasta and events.tsv. Without it, synthetic reads are aligned.\n"
           "  --batch MIB     the memory for the reads that are aligned at once; the default is %d\n"
           "  --summary       print a row for each read instead\n"
           "  --time          say on stderr how long the fill and the traceback took\n"
           "  --write-sample  make the new folder FOLDER, with the synthetic reads\n",
           program_invocation_short_name, program_invocation_short_name, DEFAULT_BATCH);
}

static size_t batch_bytes(const char *text)
{
    char *end;
    double size = strtod(text, &end);
    if (*end || !(size > 0 && size <= LARGEST_BATCH))
        errx(EXIT_USAGE, "--batch is '%s', not a number of MiB above 0 and up to %d", text, LARGEST_BATCH);
    return (size_t)(size * (1 << 20));
}

static Options parse_options(int argc, char **argv)
{
    static const struct option known[] = {{"batch", required_argument, NULL, 'b'},  {"summary", no_argument, NULL, 's'},
                                          {"write-sample", no_argument, NULL, 'w'}, {"time", no_argument, NULL, 't'},
                                          {"help", no_argument, NULL, 'h'},         {0}};
    Options options = {.batch_bytes = (size_t)DEFAULT_BATCH << 20};
    for (int option; (option = next_option(argc, argv, known, NULL, print_help)) != -1;) {
        if (option == 'b')
            options.batch_bytes = batch_bytes(optarg);
        options.summary |= option == 's';
        options.time |= option == 't';
        options.sample |= option == 'w';
    }
    if (argc - optind > 1 || (options.sample && optind == argc))
        errx(EXIT_USAGE, "name one folder; see --help");
    options.folder = argv[optind];
    return options;
}

static void write_sample(const char *folder)
{
    if (mkdir(folder, 0777) != 0)
        err(EXIT_FAILURE, "%s", folder);
    FILE *files[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++) {
        char *path;
        if (asprintf(&path, "%s/%s", folder, file_names[i]) < 0 || !(files[i] = fopen(path, "w")))
            err(EXIT_FAILURE, "%s/%s", folder, file_names[i]);
        free(path);
    }
    synthetic_write(files, SAMPLE_READS, SAMPLE_LONGEST);
    for (int i = 0; i < FILE_COUNT; i++)
        if (ferror(files[i]) || fclose(files[i]) != 0)
            err(EXIT_FAILURE, "%s/%s", folder, file_names[i]);
}

static void align(Batch *batch, const Level *model, Work *work)
{
    double start = seconds_now();
    abea_fill(batch->count, batch->reads, batch->bases, batch->events, model, batch->mean, batch->deviation,
              batch->peak, batch->anchors, batch->moves, batch->ends);
    double filled = seconds_now();
    abea_trace(batch->count, batch->reads, batch->events, batch->mean, batch->deviation, batch->peak, batch->anchors,
               (const unsigned char(*)[WIDTH])batch->moves, batch->ends, batch->pairs, batch->paths);
    work->fill += filled - start;
    work->traceback += seconds_now() - filled;
    for (int r = 0; r < batch->count; r++)
        work->cells += batch_cells(batch, r);
}

static void print_read(const Batch *batch, int r, bool summary)
{
    const Path *path = &batch->paths[r];
    const Pair *pairs = batch_pairs(batch, r);
    if (summary)
        printf("%d\t%d\t%.9g\t%.17g\t%ld\t%d\n", batch->numbers[r], path->pairs, batch->ends[r].score, path->emissions,
               batch_cells(batch, r), path->longest_skip);
    else
        for (int i = 0; i < path->pairs; i++)
            printf("%d\t%d\t%d\n", batch->numbers[r], pairs[i].event, pairs[i].kmer);
}

static void align_folder(Folder *folder, const Options *options)
{
    Batch batch = {0};
    Work work = {0};
    bool more = batch_load(&batch, folder, options->batch_bytes);
    puts(options->summary ? "read\tn_pairs\tend_score\tsum_emission\tcells\tlongest_skip_run" : "read\tevent\tkmer");
    for (; more; more = batch_load(&batch, folder, options->batch_bytes)) {
        align(&batch, folder->model, &work);
        for (int r = 0; r < batch.count; r++)
            if (batch_accepts(&batch, r))
                print_read(&batch, r, options->summary);
    }
    batch_free(&batch);
    if (options->time && work.cells)
        warnx("%ld cells: fill %.2f ms, traceback %.2f ms, %.0f million cells a second", work.cells, 1e3 * work.fill,
              1e3 * work.traceback, 1e-6 * (double)work.cells / (work.fill + work.traceback));
}

int main(int argc, char **argv)
{
    Options options = parse_options(argc, argv);
    if (options.sample) {
        write_sample(options.folder);
        return EXIT_SUCCESS;
    }
    Folder folder;
    if (options.folder)
        folder_open(&folder, options.folder, (FILE *[FILE_COUNT]){0});
    else
        synthetic_open(&folder, SAMPLE_READS, SAMPLE_LONGEST);
    align_folder(&folder, &options);
    folder_close(&folder);
    if (fflush(stdout) != 0 || ferror(stdout))
        err(EXIT_FAILURE, "the output");
    return EXIT_SUCCESS;
}
