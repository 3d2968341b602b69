/* Transposes squares of elements in registers. */
#include <aecute/cpu_turn.h>
#include <aecute/vector.h>

#include <stdbool.h>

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

/* Moves of a row's first `count` elements. */
#define LANE_NUMBER(lane, s, side) (lane)
#define MASK_AVX2(T, side, count) ((T){LANES##side(LANE_NUMBER, 0)} < ae_splat(T, count))
#define MOVE_AVX2(bits) MOVE_AVX2_##bits
#define MOVE_AVX2_32 "vmaskmovps"
#define MOVE_AVX2_64 "vmaskmovpd"
#define LOAD_AVX2(T, bits, side, address, count) ae_load_avx2(MOVE_AVX2(bits), T, address, MASK_AVX2(T, side, count))
#define STORE_AVX2(T, bits, side, address, count, row) \
    ae_store_avx2(MOVE_AVX2(bits), T, address, MASK_AVX2(T, side, count), row)
#define LOAD_AVX512(T, bits, side, address, count) \
    ae_load_avx512("vmovdqu" #bits, T, address, (unsigned short)((1u << (count)) - 1))
#define STORE_AVX512(T, bits, side, address, count, row) \
    ae_store_avx512("vmovdqu" #bits, T, address, (unsigned short)((1u << (count)) - 1), row)

/* Short rows are fetched for later calls, since the hardware does not follow masked loads. */
enum { ROWS_AHEAD = 128 };

/* Only `loaded` elements of each row are loaded, and `stored` are stored. */
typedef void Square(char *to, ae_index to_pitch, ae_index stored, char *from, ae_index from_pitch, ae_index loaded);

AE_INLINE void turn_square(Square *square, int side, int bytes, bool inwards, char *buffer, char *rows, ae_index pitch,
                           ae_index columns)
{
    if (inwards)
        square(buffer, (ae_index)side * bytes, side, rows, pitch, columns);
    else
        square(rows, pitch, columns, buffer, (ae_index)side * bytes, side);
}

/* The last square overlaps the one before, if there is one. */
AE_INLINE void turn(Square *square, int side, int bytes, bool inwards, char *buffer, char *rows, ae_index pitch,
                    ae_index columns, ae_index ahead)
{
    if (columns < side) {
        EACH_ROW(side) ae_prefetch(AE_ADDRESS(rows, (row + ROWS_AHEAD) * pitch));
        turn_square(square, side, bytes, inwards, buffer, rows, pitch, columns);
        return;
    }
    for (ae_index done = 0; done < columns; done += side) {
        ae_index column = ae_min(done, columns - side);
        EACH_ROW(side) ae_prefetch(AE_ADDRESS(rows, row * pitch + column * bytes + ahead));
        turn_square(square, side, bytes, inwards, buffer + column * side * bytes, rows + column * bytes, pitch, side);
    }
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define TURNS(ISA, bits, side)                                                                                     \
    AE_TARGET_##ISA AE_INLINE void square##bits##x##side(char *to, ae_index to_pitch, ae_index stored, char *from, \
                                                         ae_index from_pitch, ae_index loaded)                     \
    {                                                                                                              \
        typedef ae_u##bits##x##side Row;                                                                           \
        Row square[side];                                                                                          \
        EACH_ROW(side)                                                                                             \
        square[row] = loaded == (side) ? ae_load(Row, from + row * from_pitch)                                     \
                                       : LOAD_##ISA(Row, bits, side, from + row * from_pitch, loaded);             \
        EXCHANGE(Row, side, (side) / 2)                                                                            \
        EXCHANGE(Row, side, (side) / 4)                                                                            \
        EXCHANGE(Row, side, (side) / 8)                                                                            \
        EXCHANGE(Row, side, (side) / 16)                                                                           \
        EACH_ROW(side)                                                                                             \
        {                                                                                                          \
            if (stored == (side))                                                                                  \
                ae_store(Row, to + row * to_pitch, square[row]);                                                   \
            else                                                                                                   \
                STORE_##ISA(Row, bits, side, to + row * to_pitch, stored, square[row]);                            \
        }                                                                                                          \
    }                                                                                                              \
    AE_TARGET_##ISA void ae_turn_in##bits##x##side(void *buffer, void *rows, ae_index pitch, ae_index columns,     \
                                                   ae_index ahead)                                                 \
    {                                                                                                              \
        turn(square##bits##x##side, side, (bits) / 8, true, buffer, rows, pitch, columns, ahead);                  \
    }                                                                                                              \
    AE_TARGET_##ISA void ae_turn_out##bits##x##side(void *buffer, void *rows, ae_index pitch, ae_index columns,    \
                                                    ae_index ahead)                                                \
    {                                                                                                              \
        turn(square##bits##x##side, side, (bits) / 8, false, buffer, rows, pitch, columns, ahead);                 \
    }
// NOLINTEND(bugprone-macro-parentheses)

TURNS(AVX2, 32, 8)
TURNS(AVX2, 64, 4)
TURNS(AVX512, 32, 16)
TURNS(AVX512, 64, 8)

#endif
