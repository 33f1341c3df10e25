/* What colour a pair of YUYV pixels has, and the two loops that ask it of many pairs.
 *
 * All arithmetic is in 16-bit integers, so the compiler turns the loops into vector code where the CPU has
 * any, and every CPU gives the same answer. y is the pair's mean luma; u and v are zero for grey. */
#pragma once
#include <stdint.h>
#include <string.h>

#define INLINE static inline __attribute__((always_inline))
enum { OTHER, FIELD, WHITE, ORANGE, YELLOW, BLUE };
enum { MAX_SIDE = 4096, COLUMN_STEP = 5, MAX_WORDS = 13, UNIT = 64 };

typedef struct {
    int16_t green_u, green_v; /* the carpet's hue, as a vector of length UNIT */
    int16_t slope, cap, floor; /* carpet has more than min(slope * y, cap) + floor of that hue */
    int16_t white;             /* the least luma of white */
} Palette;

INLINE int16_t least(int16_t a, int16_t b) { return a < b ? a : b; }
INLINE int16_t most(int16_t a, int16_t b) { return a > b ? a : b; }
INLINE int16_t magnitude(int16_t a) { return most(a, -a); }

INLINE int is_field(const Palette p, int16_t y, int16_t u, int16_t v) {
    int16_t along = p.green_u * u + p.green_v * v, across = p.green_u * v - p.green_v * u;
    return along > most(least(p.slope * y, p.cap) + p.floor, magnitude(across));
}

/* Paint has a chroma of at least a fixed share of its luma, and well above the sensor's noise. */
INLINE int16_t vivid(int16_t y) { return 18 + (y >> 4); }

INLINE int is_orange(int16_t y, int16_t u, int16_t v) {
    return (v > vivid(y)) & ((int16_t)(-2 * u) > v - 8) & ((int16_t)(2 * v) > -u);
}

INLINE int is_yellow(int16_t y, int16_t u, int16_t v) {
    return ((int16_t)-u > (int16_t)(vivid(y) + 8)) & ((int16_t)(2 * v) <= -u) & ((int16_t)(4 * v) > u);
}

INLINE int is_blue(int16_t y, int16_t u, int16_t v) { return (u > vivid(y)) & (v < 0); }

INLINE int is_pale(const Palette p, int16_t y, int16_t u, int16_t v) {
    return (y >= p.white) & (most(magnitude(u), magnitude(v)) <= (int16_t)(vivid(y) + 8));
}

INLINE uint16_t classify(const Palette p, int16_t y, int16_t u, int16_t v) {
    uint16_t colour = is_pale(p, y, u, v) ? WHITE : OTHER;
    colour = is_blue(y, u, v) ? BLUE : colour;
    colour = is_yellow(y, u, v) ? YELLOW : colour;
    colour = is_orange(y, u, v) ? ORANGE : colour;
    return is_field(p, y, u, v) ? FIELD : colour;
}

#define YUV(pair) (int16_t)(((pair)[0] + (pair)[2]) >> 1), (int16_t)((pair)[1] - 128), (int16_t)((pair)[3] - 128)

INLINE int pair_is(const Palette *p, const uint8_t *pair, int colour) {
    switch (colour) {
    case FIELD: return is_field(*p, YUV(pair));
    case WHITE: return is_pale(*p, YUV(pair)) && !is_field(*p, YUV(pair));
    case ORANGE: return is_orange(YUV(pair));
    case YELLOW: return is_yellow(YUV(pair)) && !is_field(*p, YUV(pair));
    default: return is_blue(YUV(pair)) && !is_field(*p, YUV(pair));
    }
}

static void segment_row(const Palette *palette, const uint8_t *restrict row, int pairs, uint8_t *restrict out) {
    const Palette p = *palette;
    for (int i = 0; i < pairs; i++) out[2 * i] = out[2 * i + 1] = classify(p, YUV(row + 4 * i));
}

/* One bit for every fifth pixel of a row: is it field, and is it pale? */
static void scan_row(const Palette *palette, const uint8_t *row, int columns, uint64_t *field, uint64_t *pale) {
    const Palette p = *palette;
    for (int word = 0; word * 64 < columns; word++) field[word] = pale[word] = 0;
    for (int i = 0; i < columns; i++) {
        const uint8_t *pair = row + 4 * (i * COLUMN_STEP / 2);
        field[i / 64] |= (uint64_t)is_field(p, YUV(pair)) << i % 64;
        pale[i / 64] |= (uint64_t)is_pale(p, YUV(pair)) << i % 64;
    }
}
