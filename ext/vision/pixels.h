/* What colour a pair of YUYV pixels has.
 *
 * All arithmetic fits 16-bit integers and has no branches, so the compiler turns loops over it into vector
 * code where the CPU has any, and every CPU gives the same answer. */
#pragma once
#include <stdint.h>

#define INLINE static inline __attribute__((always_inline))
enum { OTHER, FIELD, WHITE, ORANGE, YELLOW, BLUE };
enum { VIVID = -1, AMBER = 6, DULL }; /* paint of a hue yet to be told; orange or yellow; faintly orange */
enum { UNIT = 64, MAX_TINT = 32, MAX_SHADE = 64, TABLE_CELLS = 64 * 64 * 64 };

typedef struct {
    int16_t y, u, v; /* the pair's mean luma; u and v are zero for grey */
} Pixel;

typedef struct {
    int16_t warm_u, warm_v, cold_u, cold_v; /* UNIT times the normals of the wedge around the carpet's hue */
    int16_t luma;                           /* the carpet's */
    int16_t shade;                          /* how steeply chroma grows with luma in shadow */
    int16_t tint;                           /* how green the light makes white things, 0 to MAX_TINT */
    int16_t white;                          /* the least luma of white */
    int taught;                             /* one bit for each class that the table decides */
    const uint8_t *table;
} Palette;

INLINE int16_t least(int16_t a, int16_t b) { return a < b ? a : b; }
INLINE int16_t most(int16_t a, int16_t b) { return a > b ? a : b; }
INLINE int16_t above(int16_t a, int16_t b) { return a > b ? -1 : 0; }

INLINE Pixel pixel_of(const uint8_t *pair) {
    return (Pixel){(pair[0] + pair[2]) >> 1, pair[1] - 128, pair[3] - 128};
}

INLINE int16_t greenness(const Palette *p, Pixel c) {
    return least(p->warm_u * c.u + p->warm_v * c.v, p->cold_u * c.u + p->cold_v * c.v);
}

/* One surface's chroma grows with its luma in shadow, and hardly at all once the camera compresses it. */
INLINE int16_t response(int16_t y, int16_t shade) {
    return least((int16_t)((y + 24) * shade) >> 7, (y >> 4) + 38);
}

INLINE int16_t tinted_response(const Palette *p, int16_t y) {
    return response(y, p->shade) + ((int16_t)(most(y - p->luma, 0) * p->tint) >> 6);
}

/* The tests give -1 or 0. `limit` is the carpet's least greenness for each unit of response. */
INLINE int16_t is_field(const Palette *p, Pixel c, int16_t limit) {
    return above(greenness(p, c), tinted_response(p, c.y) * limit);
}

/* The largest chroma towards a hue that is not green: white takes on the green of the carpet around it. */
INLINE int16_t colourfulness(Pixel c) { return most(most(c.u, -c.u), c.v); }

/* Paint has a chroma of at least a fixed share of its luma, and well above the sensor's noise. */
INLINE int16_t least_paint(Pixel c) { return 14 + (c.y >> 3); }
INLINE int16_t is_vivid(Pixel c) { return above(colourfulness(c), least_paint(c)); }

/* The hues of paint, which do not overlap. */
INLINE int16_t is_orange(Pixel c) { return above(-2 * c.u, c.v - 8) & above(2 * c.v, -c.u); }
INLINE int16_t is_dull(Pixel c) { return above(c.v, 10 + (c.y >> 4)) & is_orange(c); }
INLINE int16_t is_yellow(Pixel c) { return ~above(2 * c.v, -c.u) & above(3 * c.v, c.u) & above(0, c.u); }
INLINE int16_t is_blue(Pixel c) { return above(c.u, 0) & above(0, c.v); }

/* A pair's class comes in two steps, as few pairs need the second. Both give it in each of two bytes. */
INLINE int16_t plain_class(const Palette *p, Pixel c, int16_t limit) {
    int16_t other = is_vivid(c) ? VIVID : above(c.y, p->white) & 257 * WHITE;
    return is_field(p, c, limit) ? 257 * FIELD : other;
}

INLINE int16_t paint_class(Pixel c) {
    return (is_orange(c) & 257 * ORANGE) | (is_yellow(c) & 257 * YELLOW) | (is_blue(c) & 257 * BLUE);
}

INLINE int table_cell(Pixel c) { return (c.y >> 2) << 12 | ((c.u + 128) >> 2) << 6 | (c.v + 128) >> 2; }

/* A taught class is found where the table has it, and nowhere else. */
INLINE int with_table(const Palette *p, Pixel c, int untaught) {
    int listed = p->table[table_cell(c)];
    return listed ? listed : untaught > BLUE || p->taught >> untaught & 1 ? OTHER : untaught;
}

INLINE int pair_class(const Palette *p, const uint8_t *pair, int16_t limit) {
    Pixel c = pixel_of(pair);
    int16_t plain = plain_class(p, c, limit);
    int colour = (plain == VIVID ? paint_class(c) : plain) & 255;
    return p->taught ? with_table(p, c, colour) : colour;
}

/* Paint seldom has any greenness, which spares the rest of `is_field`. */
INLINE int is_no_field(const Palette *p, Pixel c, int16_t limit) {
    return greenness(p, c) <= 0 || !is_field(p, c, limit);
}

/* Whether a pair can belong to a patch of one colour. Warm light turns yellow towards orange and blue
 * towards turquoise, so their patches spread a little further that way than their classes do. */
INLINE int pair_is(const Palette *p, const uint8_t *pair, int16_t limit, int colour) {
    Pixel c = pixel_of(pair);
    if (p->taught) {
        int listed = p->table[table_cell(c)];
        if (listed || p->taught >> colour & 1) return listed == colour;
    }
    if (colour == FIELD) return is_field(p, c, limit) != 0;
    if (colour == DULL) return is_dull(c) != 0;
    if (colour == WHITE) return c.y > p->white && !is_vivid(c) && !is_field(p, c, limit);
    if (colour == BLUE) return is_blue(c) && 4 * c.u - c.v > 4 * least_paint(c) && is_no_field(p, c, limit);
    int hue = colour == ORANGE  ? is_orange(c)
              : colour == AMBER ? is_orange(c) || is_yellow(c)
                                : 10 * c.v < -7 * c.u && 3 * c.v > c.u;
    return hue && is_vivid(c) && is_no_field(p, c, limit);
}
