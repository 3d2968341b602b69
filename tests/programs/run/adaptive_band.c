/* Aligns pairs of sequences, with affine gaps, in a window of each anti-diagonal that follows the better scores. An
 * alignment ends when a whole window has dropped far below the best score. */
#include <aecute.h>

#include "../support.h"

enum { PAIRS = 6, W = 64, MATCH = 2, MISMATCH = -4, OPEN = 6, EXTEND = 2, DROP = 200, NONE = -(1 << 29) };

static int max(int a, int b)
{
    return a > b ? a : b;
}

static int min(int a, int b)
{
    return a < b ? a : b;
}

static void align(int pairs, const int *a_at, const char *a, const int *b_at, const char *b, uint8_t (*moves)[W],
                  int *scores)
{
    AE_KERNEL(align)
    for (int p = 0; p < pairs; p++) {
        int rows = a_at[p + 1] - a_at[p], columns = b_at[p + 1] - b_at[p], first_band = a_at[p] + b_at[p];
        AE_SPACE(p);
        AE_INDEPENDENT();
        AE_READS(a[AE_SPAN(a_at[p], a_at[p + 1] - 1)], b[AE_SPAN(b_at[p], b_at[p + 1] - 1)]);
        AE_WRITES(moves[AE_SPAN(first_band, first_band + rows + columns - 1)], scores[p]);
        /* Slot j is element j + 1, and the cell of row - j and column + j. */
        int h[3][W + 2], down[2][W + 2], across[2][W + 2];
        for (int j = 0; j < W + 2; j++)
            h[0][j] = h[1][j] = h[2][j] = down[0][j] = down[1][j] = across[0][j] = across[1][j] = NONE;
        h[1][W / 2] = 0;
        int row = W / 2 - 1, column = -W / 2, went_right = 0, best = 0;
        for (int d = 0; d < rows + columns - 1; d++) {
            int now = d % 3, old = (d + 2) % 3, older = (d + 1) % 3;
            int right = h[old][1] == h[old][W] ? d & 1 : h[old][1] < h[old][W];
            row += !right;
            column += right;
            int first = max(0, max(-column, row - rows + 1)), end = min(W, min(columns - column, row + 1)), top = NONE;
            for (int j = 1; j <= W; j++)
                h[now][j] = down[d & 1][j] = across[d & 1][j] = NONE;
            for (int j = first; j < end; j++) {
                int gain = a[a_at[p] + row - j] == b[b_at[p] + column + j] ? MATCH : MISMATCH;
                int paired = h[older][j + right + went_right] + gain;
                int from_above = max(h[old][j + right + 1] - OPEN, down[~d & 1][j + right + 1] - EXTEND);
                int from_left = max(h[old][j + right] - OPEN, across[~d & 1][j + right] - EXTEND);
                int score = max(paired, max(from_above, from_left));
                h[now][j + 1] = score;
                down[d & 1][j + 1] = from_above;
                across[d & 1][j + 1] = from_left;
                moves[first_band + d][j] = score == paired ? 0 : score == from_above ? 1 : 2;
                top = max(top, score);
            }
            went_right = right;
            best = max(best, top);
            if (d % 2 == 0 && top < best - DROP)
                break;
        }
        scores[p] = best;
    }
}

int main(int argc, char **argv)
{
    int longest = size_argument(argc, argv, 400), a_at[PAIRS + 1] = {0}, b_at[PAIRS + 1] = {0}, scores[PAIRS];
    char *a = random_bytes((size_t)PAIRS * longest, 4), *b = allocate((size_t)2 * PAIRS * longest, 1);
    for (int p = 0; p < PAIRS; p++) {
        a_at[p + 1] = a_at[p] + 1 + (longest - 1) / (1 + p % 3);
        b_at[p + 1] = b_at[p];
        /* A copy with errors, of which the last pair has too many. */
        for (int i = a_at[p]; i < a_at[p + 1]; i++) {
            int error = random_below(p == PAIRS - 1 ? 3 : 40);
            for (int copies = error == 0 ? 2 : error != 1; copies > 0; copies--)
                b[b_at[p + 1]++] = (char)(error == 2 ? 3 - a[i] : a[i]);
        }
    }
    uint8_t(*moves)[W] = allocate((size_t)a_at[PAIRS] + b_at[PAIRS], W);
    align(PAIRS, a_at, a, b_at, b, moves, scores);
    PRINT_ARRAY(moves, a_at[PAIRS] + b_at[PAIRS]);
    for (int p = 0; p < PAIRS; p++)
        printf("%d\n", scores[p]);
}
