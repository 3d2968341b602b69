/* Aligns sequences. The same source gives align-plain and the program of each target. */
#include "../common/program.h"
#include "pairs.h"
#include "traceback.h"

#include <err.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

enum { PAIRS_AT_ONCE = 4096 };

typedef struct {
    Scheme scheme;
    bool traceback, paired;
    Sequences queries, refs;
} Job;

static void print_help(void)
{
    printf("usage: %s QUERY.fa REF.fa [OPTION...]\n"
           "Finds the best local alignment of every query with every reference. The files are FASTA or FASTQ,\n"
           "gzipped or not; without them, two made-up sequences are aligned. Each line of the output has the two\n"
           "names, the score, and the end in the query and in the reference, counted from 0.\n"
           "  --match N       the score of two equal letters; the default is 2\n"
           "  --mismatch N    the score of two different letters; the default is -1\n"
           "  --gap-open N    the cost of a gap's first cell; the default is 1\n"
           "  --gap-extend N  the cost of each further cell; the default is 1\n"
           "  --matrix FILE   scores from a substitution matrix, such as BLOSUM62\n"
           "  --traceback     add the alignment as a CIGAR\n"
           "  --paired        align the first query with the first reference only, and so on\n",
           program_invocation_short_name);
}

static int score_option(const char *name, int least)
{
    int score;
    if (!parse_score(optarg, least, &score))
        errx(EXIT_USAGE, "--%s is '%s', but must be a whole number from %d to %d%s", name, optarg, least, MAX_SCORE,
             least ? "" : ": it is a cost, which is subtracted");
    return score;
}

static void parse_options(Job *job, int argc, char **argv)
{
    const struct option known[] = {{"match", required_argument, NULL, 'm'},
                                   {"mismatch", required_argument, NULL, 'x'},
                                   {"gap-open", required_argument, NULL, 'o'},
                                   {"gap-extend", required_argument, NULL, 'e'},
                                   {"matrix", required_argument, NULL, 'M'},
                                   {"traceback", no_argument, NULL, 't'},
                                   {"paired", no_argument, NULL, 'p'},
                                   {"help", no_argument, NULL, 'h'},
                                   {0}};
    Scoring *scoring = &job->scheme.scoring;
    bool scores_letters = false;
    for (int option, index; (option = next_option(argc, argv, known, &index, print_help)) != -1;)
        switch (option) {
        case 'm':
        case 'x':
            *(option == 'm' ? &scoring->match : &scoring->mismatch) = score_option(known[index].name, -MAX_SCORE);
            scores_letters = true;
            break;
        case 'o':
        case 'e':
            *(option == 'o' ? &scoring->open : &scoring->extend) = score_option(known[index].name, 0);
            break;
        case 'M':
            job->scheme.matrix_path = optarg;
            break;
        case 't':
            job->traceback = true;
            break;
        case 'p':
            job->paired = true;
            break;
        default:
            break;
        }
    if (scores_letters && job->scheme.matrix_path)
        errx(EXIT_USAGE, "--matrix replaces --match and --mismatch; give one or the other");
    if (scoring->open < scoring->extend)
        errx(EXIT_USAGE, "--gap-open, the whole cost of a gap's first cell, is %d: less than --gap-extend, which is %d",
             scoring->open, scoring->extend);
    if (argc - optind != 0 && argc - optind != 2)
        errx(EXIT_USAGE, "expected two files, QUERY and REF; see --help");
}

static void read_inputs(Job *job, char **paths)
{
    job->queries = paths[0] ? sequences_read(paths[0]) : sequences_sample("sample_query", 400, 12);
    job->refs = paths[0] ? sequences_read(paths[1]) : sequences_sample("sample_ref", 500, 40);
    if (job->paired && job->queries.count != job->refs.count)
        errx(EXIT_FAILURE, "--paired needs as many queries as references, but %s has %zu and %s has %zu",
             job->queries.path, job->queries.count, job->refs.path, job->refs.count);
    scheme_complete(&job->scheme);
    scheme_check(&job->scheme, &job->queries, &job->refs);
}

static size_t query_of(const Job *job, size_t pair)
{
    return job->paired ? pair : pair / job->refs.count;
}

static size_t ref_of(const Job *job, size_t pair)
{
    return pair % job->refs.count;
}

static void align_and_print(const Job *job, size_t first, int count)
{
    Pair pairs[count];
    Hit hits[count];
    for (int p = 0; p < count; p++) {
        Record query = job->queries.records[query_of(job, first + p)], ref = job->refs.records[ref_of(job, first + p)];
        pairs[p] = (Pair){query.start, query.length, ref.start, ref.length};
    }
    align_pairs(&job->scheme, count, pairs, job->queries.codes, job->refs.codes, hits);
    for (int p = 0; p < count; p++) {
        printf("%s\t%s\t%d\t%d\t%d", record_name(&job->queries, query_of(job, first + p)),
               record_name(&job->refs, ref_of(job, first + p)), hits[p].score, hits[p].row, hits[p].column);
        if (job->traceback) {
            putchar('\t');
            print_cigar(&job->scheme, job->queries.codes + pairs[p].query, job->refs.codes + pairs[p].ref, hits[p]);
        }
        putchar('\n');
    }
    if (fflush(stdout) || ferror(stdout))
        err(EXIT_FAILURE, "cannot write the results");
}

int main(int argc, char **argv)
{
    Job job = {.scheme.scoring = {.match = 2, .mismatch = -1, .open = 1, .extend = 1}};
    parse_options(&job, argc, argv);
    read_inputs(&job, argv + optind);
    size_t total = job.paired ? job.queries.count : job.queries.count * job.refs.count;
    for (size_t first = 0; first < total; first += PAIRS_AT_ONCE)
        align_and_print(&job, first, total - first < PAIRS_AT_ONCE ? (int)(total - first) : PAIRS_AT_ONCE);
    sequences_free(&job.queries);
    sequences_free(&job.refs);
    return 0;
}
