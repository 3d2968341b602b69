/* What the PEs run. A row travels as one wavelet: the score of the cell to the left, and the query's base. */
#include "programs.h"

enum { MATCH = 2, MISMATCH = -1, GAP = 1 };
enum { ROW };

static int rows_of(const AePe *pe)
{
    return *(const int *)pe->parameters;
}

static void charge(AePe *pe, int operations)
{
    ae_charge(pe, (long long)operations * AE_SCALAR);
}

static void send_row(AePe *pe, int16_t score, int16_t base)
{
    ae_send(pe, ROW, AE_I16, &score);
    ae_send(pe, ROW, AE_I16, &base);
}

static void feed_rows(AePe *pe)
{
    const int16_t *query = ae_symbol(pe, "query");
    for (int row = 0; row < rows_of(pe); row++) {
        send_row(pe, 0, query[row]);
        charge(pe, 1); /* loop step */
    }
}

static int larger(int a, int b)
{
    return a > b ? a : b;
}

static int16_t score_cell(AePe *pe, int diagonal, int above, int left, int16_t query_base, int16_t own_base)
{
    int gain = query_base == own_base && query_base != NO_BASE ? MATCH : MISMATCH;
    charge(pe, 5); /* two comparisons, their conjunction, a branch and a move */
    int best = larger(larger(larger(0, diagonal + gain), above - GAP), left - GAP);
    charge(pe, 7); /* a move, three sums and three maxima */
    return (int16_t)best;
}

static void compute_column(AePe *pe)
{
    const int16_t own_base = *(const int16_t *)ae_symbol(pe, "base");
    int16_t *scores = ae_symbol(pe, "scores"), above = 0, diagonal = 0;
    uint32_t *cycles = ae_symbol(pe, "cycles");
    charge(pe, 2); /* the two zeros */
    for (int row = 0; row < rows_of(pe); row++) {
        int16_t left, query_base;
        ae_receive(pe, ROW, AE_I16, &left);
        ae_receive(pe, ROW, AE_I16, &query_base);
        int16_t score = score_cell(pe, diagonal, above, left, query_base, own_base);
        scores[row] = score;
        above = score;
        diagonal = left;
        charge(pe, 3); /* those moves */
        send_row(pe, score, query_base);
        cycles[row] = (uint32_t)pe->cycle;
        charge(pe, 2); /* that move, and the loop step */
    }
}

static void absorb_rows(AePe *pe)
{
    ae_serve(pe, ROW, NULL);
}

const AeProgram left_moat = {"left_moat", feed_rows, &(const AeSocket){"row", AE_SENDS}, 1};
const AeProgram column = {"column", compute_column, &(const AeSocket){"row", AE_RECEIVES_AND_SENDS}, 1};
const AeProgram right_moat = {"right_moat", absorb_rows, &(const AeSocket){"row", AE_RECEIVES}, 1};
