/* Transposes squares of elements in registers. */
#include <aecute/cpu_turn.h>
#include <aecute/vector.h>

#include <stdbool.h>
#include <string.h>

#if defined(__x86_64__)

/* Step `s` exchanges the two off-diagonal quarters of every square of side 2 * s. */
#define UPPER(lane, s, side) ((lane) & (s) ? (side) + (lane) - (s) : (lane))
#define LOWER(lane, s, side) ((lane) & (s) ? (side) + (lane) : (lane) + (s))
#define FOUR(pick, first, s, side) \
    pick(first, s, side), pick((first) + 1, s, side), pick((first) + 2, s, side), pick((first) + 3, s, side)
#define LANES4(pick, s) FOUR(pick, 0, s, 4)
#define LANES8(pick, s) FOUR(pick, 0, s, 8), FOUR(pick, 4, s, 8)
#define LANES16(pick, s) FOUR(pick, 0, s, 16), FOUR(pick, 4, s, 16), FOUR(pick, 8, s, 16), FOUR(pick, 12, s, 16)
#define EACH_ROW(side) _Pragma("GCC unroll 16") for (int row = 0; row < (side); row++)
#define EXCHANGE(T, side, s)                                                       \
    EACH_ROW(side) if ((s) && !(row & (s)))                                        \
    {                                                                              \
        T upper = square[row], lower = square[row | (s)];                          \
        square[row] = ae_shuffle(T, T, upper, lower, LANES##side(UPPER, s));       \
        square[row | (s)] = ae_shuffle(T, T, upper, lower, LANES##side(LOWER, s)); \
    }

typedef void Square(char *to, ae_index to_pitch, const char *from, ae_index from_pitch);

AE_INLINE void turn(Square *square, int side, int bytes, bool inwards, char *buffer, char *rows, ae_index pitch,
                    ae_index columns, ae_index ahead)
{
    ae_index vector_bytes = (ae_index)side * bytes;
    for (ae_index done = 0; columns >= side && done < columns; done += side) {
        ae_index column = ae_min(done, columns - side);
        char *in_rows = rows + column * bytes, *in_buffer = buffer + column * vector_bytes;
        EACH_ROW(side)
        ae_prefetch(AE_ADDRESS(in_rows, row * pitch + ahead));
        if (inwards)
            square(in_buffer, vector_bytes, in_rows, pitch);
        else
            square(in_rows, pitch, in_buffer, vector_bytes);
    }
    for (ae_index row = 0; columns < side && row < side; row++)
        for (ae_index column = 0; column < columns; column++) {
            char *in_rows = rows + row * pitch + column * bytes,
                 *in_buffer = buffer + column * vector_bytes + row * bytes;
            memcpy(inwards ? in_buffer : in_rows, inwards ? in_rows : in_buffer, (size_t)bytes);
        }
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TURNS(TARGET, bits, side)                                                                                      \
    TARGET AE_INLINE void square##bits##x##side(char *to, ae_index to_pitch, const char *from, ae_index from_pitch)    \
    {                                                                                                                  \
        typedef ae_u##bits##x##side Row;                                                                               \
        Row square[side];                                                                                              \
        EACH_ROW(side) square[row] = ae_load(Row, from + row * from_pitch);                                            \
        EXCHANGE(Row, side, (side) / 2)                                                                                \
        EXCHANGE(Row, side, (side) / 4)                                                                                \
        EXCHANGE(Row, side, (side) / 8)                                                                                \
        EXCHANGE(Row, side, (side) / 16)                                                                               \
        EACH_ROW(side) ae_store(Row, to + row * to_pitch, square[row]);                                                \
    }                                                                                                                  \
    TARGET void ae_turn_in##bits##x##side(void *buffer, void *rows, ae_index pitch, ae_index columns, ae_index ahead)  \
    {                                                                                                                  \
        turn(square##bits##x##side, side, (bits) / 8, true, buffer, rows, pitch, columns, ahead);                      \
    }                                                                                                                  \
    TARGET void ae_turn_out##bits##x##side(void *buffer, void *rows, ae_index pitch, ae_index columns, ae_index ahead) \
    {                                                                                                                  \
        turn(square##bits##x##side, side, (bits) / 8, false, buffer, rows, pitch, columns, ahead);                     \
    }
// NOLINTEND(bugprone-macro-parentheses)

TURNS(AE_TARGET_AVX2, 32, 8)
TURNS(AE_TARGET_AVX2, 64, 4)
TURNS(AE_TARGET_AVX512, 32, 16)
TURNS(AE_TARGET_AVX512, 64, 8)

#endif
