/* Simulates a pore: DNA passes at a changing speed, and each k-mer gives a few noisy events, or now and then none. */
#include "synthetic.h"

#include <err.h>
#include <math.h>
#include <stdlib.h>

enum { NOISE_READ = 2, SHORTEST = 40 };

typedef struct {
    FILE *const *files;
    unsigned short random[3];
    Level model[RANKS];
} Pore;

static double uniform(Pore *pore, double least, double most)
{
    return least + (most - least) * erand48(pore->random);
}

/* Near enough to a standard normal deviate. */
static double noise(Pore *pore)
{
    double sum = 0;
    for (int i = 0; i < 3; i++)
        sum += uniform(pore, -1, 1);
    return sum;
}

static void write_model(Pore *pore)
{
    FILE *file = pore->files[MODEL_FILE];
    fputs("kmer\tlevel_mean\tlevel_stdv\tlog_stdv\n", file);
    for (int rank = 0; rank < RANKS; rank++) {
        Level *level = &pore->model[rank];
        level->mean = (float)uniform(pore, 60, 120);
        level->deviation = (float)uniform(pore, 1.5, 3);
        for (int i = KMER; i-- > 0;)
            fputc("ACGT"[rank >> 2 * i & 3], file);
        fprintf(file, "\t%.3f\t%.3f\t%.4f\n", level->mean, level->deviation, logf(level->deviation));
    }
}

/* Returns how many it wrote: the events of an adapter, which match no k-mer. */
static int write_adapter(Pore *pore, int read)
{
    int events = (int)uniform(pore, 0, 30);
    for (int e = 0; e < events; e++)
        fprintf(pore->files[EVENTS_FILE], "%d\t%.3f\n", read, uniform(pore, 130, 150));
    return events;
}

static void write_read(Pore *pore, int read, int bases)
{
    double scale = uniform(pore, 0.95, 1.05), shift = uniform(pore, -15, 15), stay = 0;
    int events = write_adapter(pore, read), rank = 0;
    fprintf(pore->files[BASES_FILE], ">synthetic-%d\n", read);
    for (int base = 0; base < bases; base++) {
        int code = (int)uniform(pore, 0, 4);
        fputc("ACGT"[code], pore -> files[BASES_FILE]);
        rank = (4 * rank + code) % RANKS;
        if (base % 200 == 0)
            stay = uniform(pore, 0.3, 0.6);
        if (base < KMER - 1 || uniform(pore, 0, 1) < 0.02)
            continue;
        do {
            const Level *level = &pore->model[read == NOISE_READ ? (int)uniform(pore, 0, RANKS) : rank];
            fprintf(pore->files[EVENTS_FILE], "%d\t%.3f\n", read,
                    scale * level->mean + shift + level->deviation * noise(pore));
            events++;
        } while (uniform(pore, 0, 1) < stay);
    }
    fputc('\n', pore->files[BASES_FILE]);
    events += write_adapter(pore, read);
    fprintf(pore->files[READS_FILE], "%d\tsynthetic-%d\t%d\t%d\t%.4f\t%.3f\n", read, read, bases, events, scale, shift);
}

void synthetic_write(FILE *const files[FILE_COUNT], int reads, int longest)
{
    Pore pore = {.files = files, .random = {1, 2, 3}};
    write_model(&pore);
    fputs("read\tid\tn_bases\tn_events\tscale\tshift\n", files[READS_FILE]);
    fputs("read\tmean\n", files[EVENTS_FILE]);
    for (int read = 0; read < reads; read++)
        write_read(&pore, read, read ? (int)uniform(&pore, SHORTEST, longest) : SHORTEST);
}

void synthetic_open(Folder *folder, int reads, int longest)
{
    FILE *files[FILE_COUNT];
    for (int i = 0; i < FILE_COUNT; i++)
        if (!(files[i] = tmpfile()))
            err(EXIT_FAILURE, "a temporary file");
    synthetic_write(files, reads, longest);
    for (int i = 0; i < FILE_COUNT; i++)
        if (fseek(files[i], 0, SEEK_SET) != 0 || ferror(files[i]))
            err(EXIT_FAILURE, "a temporary file");
    folder_open(folder, "synthetic", files);
}
