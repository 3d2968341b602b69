/* Levenshtein distance in a single row, with the diagonal carried in a scalar. */
#include <aecute.h>

#include "../support.h"

static unsigned minimum(unsigned a, unsigned b, unsigned c)
{
    unsigned least = a;
    if (b < least)
        least = b;
    if (c < least)
        least = c;
    return least;
}

static unsigned distance(const char *s, unsigned s_length, const char *t, unsigned t_length, unsigned *row)
{
    AE_KERNEL(edit_distance)
    {
        for (unsigned j = 0; j <= t_length; j++)
            row[j] = j;
        for (unsigned i = 1; i <= s_length; i++) {
            unsigned diagonal = row[0];
            row[0] = i;
            for (unsigned j = 1; j <= t_length; j++) {
                unsigned above = row[j];
                row[j] = minimum(above + 1, row[j - 1] + 1, diagonal + (s[i - 1] != t[j - 1]));
                diagonal = above;
            }
        }
    }
    return row[t_length];
}

int main(int argc, char **argv)
{
    unsigned m = size_argument(argc, argv, 91), n = m + 17, *row = allocate(n + 1, sizeof *row);
    char *s = random_bytes(m, 4), *t = random_bytes(n, 4);
    printf("distance %u\n", distance(s, m, t, n, row));
    PRINT_ARRAY(row, n + 1);
}
