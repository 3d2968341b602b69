/* Naive substring search with a labelled loop and a goto, and the CRC-32 of each record bit by bit. */
#include <aecute.h>

#include "../support.h"

static int count_matches(const char *text, int length, const char *pattern, int pattern_length, int *last)
{
    int matches = 0;

    AE_KERNEL(count_matches)
    {
    positions:
        for (int i = 0; i + pattern_length <= length; i++) {
            for (int j = 0; j < pattern_length; j++)
                if (text[i + j] != pattern[j])
                    goto mismatch;
            matches++;
            *last = i;
        mismatch:;
        }
        if (matches == 0 && --pattern_length > 0)
            goto positions;
    }
    return matches;
}

static void checksums(int records, const uint8_t *bytes, uint32_t *crcs)
{
    AE_KERNEL(checksums)
    for (int r = 0; r < records; r++) {
        uint32_t crc = ~0u;
        for (const uint8_t *p = bytes + 12 * r, *end = p + 12; p != end; ++p) {
            crc ^= *p;
            unsigned char bit = 8;
            do
                crc = crc >> 1 ^ (0xedb88320u & -(crc & 1));
            while (--bit);
        }
        crcs[r] = ~crc;
    }
}

int main(int argc, char **argv)
{
    int records = size_argument(argc, argv, 101), length = 12 * records, last = -1;
    void *text = random_bytes(length, 3);
    uint32_t *crcs = allocate(records, sizeof *crcs);
    int matches = count_matches(text, length, random_bytes(9, 3), 9, &last);
    printf("matches %d last %d\n", matches, last);
    checksums(records, text, crcs);
    PRINT_ARRAY(crcs, records);
}
