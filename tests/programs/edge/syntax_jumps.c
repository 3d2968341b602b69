/* Tries break, continue, return, switch and goto in the forms that structured control has to reproduce. */
#include <aecute.h>

#include "../support.h"

enum { N = 67, ROWS = 10 };

static int find(const int *values, int count, int wanted)
{
    for (int row = 0; row < count; row += 8)
        for (int i = row; i < row + 8 && i < count; i++) {
            if (values[i] == wanted)
                return i;
            if (values[i] > 97)
                break;
        }
    return -1;
}

static int fall_through(int x)
{
    int sum = 0;
    switch (x % 9) {
        int shared;
    case 0:
        sum += 1;
        /* fall through */
    case 1:
    case 2:
        shared = x * 3;
        if (x & 16)
            break;
        sum += shared;
        /* fall through */
    default:
        sum += 100;
        /* fall through */
    case 5:
        sum *= 2;
        break;
    case 6:
        return -x;
    case 7: {
        int twice = 2 * x;
        if (x > 50)
            return twice;
    }
    }
    return sum;
}

static int unrolled_sum(int count)
{
    int sum = 0, turns = (count + 3) / 4;
    switch (count % 4) {
    case 0:
        do {
            sum += 1;
            /* fall through */
        case 3:
            sum += 10;
            /* fall through */
        case 2:
            sum += 100;
            /* fall through */
        case 1:
            sum += 1000;
        } while (--turns > 0);
    }
    return sum;
}

static int state_machine(unsigned bits)
{
    int score = 0;
    if (bits & 64)
        goto odd;
even:
    if (!bits)
        goto done;
    score += 2;
    bits >>= 1;
    if (bits & 1)
        goto odd;
    goto even;
odd:
    score *= 3;
    bits >>= 1;
    if (bits & 2)
        goto odd;
    if (bits)
        goto even;
done:
    return score;
}

static int into_statements(int x)
{
    int i = 3, sum = 0;
    if (x % 3 == 0)
        goto in_loop;
    if (x % 3 == 1) {
        sum = 5;
        if (x & 8)
            goto in_else;
    } else {
        sum = 7;
    in_else:
        sum += 11;
    }
    for (i = 0; i < 6; i++) {
        sum *= 2;
    in_loop:
        if (sum % 5 == 4)
            continue;
        sum += i;
    }
    if (sum < 40 && x++ % 2)
        goto in_else;
    return sum;
}

static void jumps(const int *in, int out[ROWS][N])
{
    AE_KERNEL(jumps)
    for (int i = 0; i < N; i++) {
        out[0][i] = find(in, N, i);
        out[1][i] = fall_through(in[i]);
        out[2][i] = unrolled_sum(in[i] + 1);
        out[3][i] = state_machine(in[i]);
        out[4][i] = into_statements(in[i]);
        int x = in[i], steps = 0;
        do {
            if (++steps % 3 == 0)
                continue;
            switch (x & 3) {
            case 0:
                x /= 2;
                continue;
            case 1:
                if (x < 10)
                    goto found;
                break;
            }
            x--;
        } while (x > 0);
        steps = -steps;
    found:
        out[5][i] = steps;
    retry:;
        int rest = x % 7;
        if (rest != 3 && x < 50) {
            x += 2;
            goto retry;
        }
        out[6][i] = x + rest;
        if (in[i] > 20) {
            out[7][i] = 1;
            if (in[i] > 60)
                continue;
            out[8][i] = 2;
        }
        do {
            if (in[i] & 1)
                break;
            out[9][i] = 3;
        } while (0);
    }
}

int main(void)
{
    int(*out)[N] = allocate(ROWS, sizeof *out);
    jumps(random_ints(N, 100), out);
    for (int row = 0; row < ROWS; row++)
        print_hash("row", out[row], sizeof out[row]);
    return 0;
}
