/* Tries C's implicit conversions, at values where a missing or merged one shows, and subnormal arithmetic. */
#include <aecute.h>
#include <float.h>
#include <stdbool.h>

#include "../support.h"

enum { N = 131 };

static void integers(const int8_t *s, const uint8_t *u, const uint32_t *word, int64_t out[][N])
{
    AE_KERNEL(integers)
    for (int i = 0; i < N; i++) {
        uint8_t wrapped = u[i] + 200;
        bool any = word[i] & 0x100;
        int8_t shifted = s[i];
        shifted >>= 1;
        shifted /= u[i] | 1u;
        out[0][i] = (u[i] + u[N - 1 - i]) / 2 + wrapped;
        out[1][i] = s[i] < word[i] + 0ll ? ~u[i] : -s[i];
        out[2][i] = s[i] * word[i];
        out[3][i] = any + shifted + s[i] % 7 + s[i] / 4;
        out[4][i] = (uint64_t)word[i] * word[i] >> (u[i] & 31) >> 1;
        out[5][i] = '\377' + (char)u[i] + sizeof(short);
    }
}

static void reals(const uint32_t *word, const uint64_t *wide, const float *unit, double out[][N])
{
    AE_KERNEL(reals)
    for (int i = 0; i < N; i++) {
        float single = unit[i];
        single += 0.1;
        int whole = 7;
        whole *= unit[i] - 0.5f;
        out[0][i] = (float)word[i];
        out[1][i] = (float)wide[i] + (double)wide[i];
        out[2][i] = (uint32_t)(unit[i] * 4e9f) + (double)(uint64_t)(unit[i] * 1.8e19);
        out[3][i] = single / 3 + sqrtf(single) + whole;
        out[4][i] = unit[i] * FLT_MIN / 8 + sqrtf(unit[i] * FLT_TRUE_MIN * 64);
        out[5][i] = i % 2 ? -(unit[i] * 0) : 0 - unit[i] * 0 + (bool)unit[i];
    }
}

int main(void)
{
    static int64_t whole[6][N];
    static double real[6][N];
    void *s = random_bytes(N, 256), *u = random_bytes(N, 256), *word = random_bytes(N * sizeof(uint32_t), 256);
    void *wide = random_bytes(N * sizeof(uint64_t), 256);
    integers(s, u, word, whole);
    reals(word, wide, random_floats(N), real);
    for (int row = 0; row < 6; row++) {
        PRINT_ARRAY(whole[row], N);
        PRINT_ARRAY(real[row], N);
    }
}
