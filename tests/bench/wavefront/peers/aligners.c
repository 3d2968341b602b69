/* parasail and SSW. Both take the example's codes as their letters, and build a profile for each query. */
#include "tests/bench/wavefront/alignment.h"

#include <parasail.h>
#include <ssw.h>
#include <string.h>

void load_blosum62(Scheme *scheme)
{
    const parasail_matrix_t *blosum = parasail_matrix_lookup("blosum62");
    for (int row = 0; row <= code_of_letter('Z'); row++)
        for (int column = 0; column <= code_of_letter('Z'); column++)
            scheme->matrix[row][column] =
                blosum->matrix[blosum->mapper['A' + row] * blosum->size + blosum->mapper['A' + column]];
}

/* The profiles are built for the letters in use alone, as they would be in the peers' own programs. */
typedef struct {
    int size, numbers[256];
    int scores[LETTERS * LETTERS];
} Alphabet;

static void alphabet_of(Alphabet *alphabet, const Scheme *scheme)
{
    const char *letters = scheme->matrix_path ? "ABCDEFGHIKLMNPQRSTVWXYZ" : DNA;
    *alphabet = (Alphabet){.size = (int)strlen(letters)};
    for (int row = 0; row < alphabet->size; row++) {
        alphabet->numbers[code_of_letter(letters[row])] = row;
        for (int column = 0; column < alphabet->size; column++)
            alphabet->scores[row * alphabet->size + column] =
                scheme->matrix[code_of_letter(letters[row])][code_of_letter(letters[column])];
    }
}

static void align_with_parasail(const Workload *work, const void *name, int *scores)
{
    Alphabet alphabet;
    alphabet_of(&alphabet, work->scheme);
    parasail_matrix_t matrix = {.matrix = alphabet.scores,
                                .mapper = alphabet.numbers,
                                .size = alphabet.size,
                                .type = PARASAIL_MATRIX_TYPE_SQUARE,
                                .length = alphabet.size};
    for (int i = 0; i < alphabet.size * alphabet.size; i++) {
        matrix.max = MAX(matrix.max, alphabet.scores[i]);
        matrix.min = MIN(matrix.min, alphabet.scores[i]);
    }
    parasail_function_t *kernel = parasail_lookup_function(name);
    Scoring s = work->scheme->scoring;
    for (int p = 0; p < work->count; p++) {
        Pair pair = work->pairs[p];
        parasail_result_t *result =
            kernel(work->queries + pair.query, pair.m, work->refs + pair.ref, pair.n, s.open, s.extend, &matrix);
        scores[p] = parasail_result_is_saturated(result) ? -1 : parasail_result_get_score(result);
        parasail_result_free(result);
    }
}

static int8_t *numbered(const Alphabet *alphabet, const char *codes, int length)
{
    int8_t *numbers = g_new(int8_t, length);
    for (int i = 0; i < length; i++)
        numbers[i] = (int8_t)alphabet->numbers[(int)codes[i]];
    return numbers;
}

static void align_with_ssw(const Workload *work, const void *unused, int *scores)
{
    enum { EITHER_WIDTH = 2, SHORTEST_MASK = 15 };
    (void)unused;
    Alphabet alphabet;
    alphabet_of(&alphabet, work->scheme);
    int8_t matrix[LETTERS * LETTERS];
    for (int i = 0; i < LETTERS * LETTERS; i++)
        matrix[i] = (int8_t)alphabet.scores[i];
    Scoring s = work->scheme->scoring;
    for (int p = 0; p < work->count; p++) {
        Pair pair = work->pairs[p];
        g_autofree int8_t *query = numbered(&alphabet, work->queries + pair.query, pair.m);
        g_autofree int8_t *ref = numbered(&alphabet, work->refs + pair.ref, pair.n);
        s_profile *profile = ssw_init(query, pair.m, matrix, alphabet.size, EITHER_WIDTH);
        s_align *result = ssw_align(profile, ref, pair.n, (uint8_t)s.open, (uint8_t)s.extend, 0, 0, 0, SHORTEST_MASK);
        scores[p] = result->score1;
        align_destroy(result);
        init_destroy(profile);
    }
}

#define PARASAIL(name) {name, align_with_parasail, name}

const Aligner parasail_aligners[] = {
    PARASAIL("sw_striped_8"), PARASAIL("sw_striped_16"), PARASAIL("sw_striped_32"), PARASAIL("sw_scan_8"),
    PARASAIL("sw_scan_16"),   PARASAIL("sw_scan_32"),    PARASAIL("sw_diag_16"),    {NULL, NULL, NULL},
};
const Aligner ssw_aligner = {"SSW", align_with_ssw, NULL};
