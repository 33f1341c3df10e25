/* The loops that read many pixels. The field's limit at a pixel is its column's less its row's fade. */
#pragma once
#include <stddef.h>
#include <string.h>

#include "../ball/lanes.h"
#include "pixels.h"

#if defined(__SSE2__) && !defined(TOUCHLINE_SCALAR)
#define VECTORS 1
#include <emmintrin.h>
#else
#define VECTORS 0
#endif

/* A 64-bit PC picks the widest vectors that it has when the module loads. */
#if VECTORS && defined(__x86_64__) && defined(__GLIBC__) && __GNUC__ >= 12
#define CLONED __attribute__((target_clones("arch=x86-64-v4", "avx2", "default")))
#else
#define CLONED
#endif

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "pixels are read as little-endian words");

enum { MAX_SIDE = 4096, COLUMN_STEP = 5, MAX_WORDS = 13, ROWS_AHEAD = 4 };

/* Half of a pair, wherever it lies in memory. Vector code splits these faster than it does bytes. */
typedef uint16_t __attribute__((aligned(1), may_alias)) Half;
typedef int16_t __attribute__((aligned(1), may_alias)) SignedHalf;

INLINE Pixel pixel_of_halves(const Half *pair) {
    uint16_t first = pair[0], second = pair[1], sum = (first & 255) + (second & 255);
    return (Pixel){sum >> 1, (first >> 8) - 128, (second >> 8) - 128};
}

/* Returns VIVID if any pair is. */
INLINE int16_t plain_classes(
    const Palette *p, const Half *halves, const int16_t *limits, int16_t fade, size_t pairs, SignedHalf *out
) {
    int16_t any = 0;
    for (size_t i = 0; i < pairs; i++)
        any |= out[i] = plain_class(p, pixel_of_halves(halves + 2 * i), limits[i] - fade);
    return any;
}

CLONED static void segment_row(
    const Palette *palette, const uint8_t *restrict row, const int16_t *restrict limits, int16_t fade,
    size_t pairs, uint8_t *restrict classes
) {
    const Palette p = *palette;
    const Half *halves = (const Half *)row;
    SignedHalf *out = (SignedHalf *)classes;
    Palette untinted = p; /* the usual case, for which the compiler leaves out a tenth of the work */
    untinted.tint = 0;
    int16_t any = p.tint ? plain_classes(&p, halves, limits, fade, pairs, out)
                         : plain_classes(&untinted, halves, limits, fade, pairs, out);
    if (any == VIVID) {
        for (size_t i = 0; i < pairs; i++)
            out[i] = most(out[i], paint_class(pixel_of_halves(halves + 2 * i)) & above(0, out[i]));
    }
    for (size_t i = 0; p.taught && i < pairs; i++)
        out[i] = 257 * with_table(&p, pixel_of(row + 4 * i), classes[2 * i]);
}

/* Asks for a row that is read soon. */
INLINE void prefetch_row(const uint8_t *row, int bytes) {
    for (int at = 0; VECTORS && at < bytes; at += 64) __builtin_prefetch(row + at);
}

INLINE const uint8_t *scanline_pair(const uint8_t *row, unsigned scanline) {
    return row + 4 * (scanline * COLUMN_STEP / 2);
}

/* A 32-bit compiler would call its library for this. */
INLINE int lowest_bit(uint64_t bits) {
    if (sizeof(long) == 8) return __builtin_ctzll(bits);
    return (uint32_t)bits ? __builtin_ctz(bits) : 32 + __builtin_ctz(bits >> 32);
}

/* What `scan_row` needs of one frame. */
typedef struct {
    Palette palette;
    int columns;
    int16_t limits[64 * MAX_WORDS];
#if ONLY_MMX
    int16_t fade; /* which `limits` are already less by */
    Lanes warm_u, warm_v, warm_grey, cold_u, cold_v, cold_grey, shade, luma, tint, white;
    Lanes low_byte, shadow_start, light_start;
#endif
} Scan;

static void prepare_scan(Scan *scan, const Palette *palette, const int16_t *limits, int width) {
    const Palette p = scan->palette = *palette;
    scan->columns = (width + COLUMN_STEP - 1) / COLUMN_STEP;
    for (int i = 0; i < scan->columns; i++) scan->limits[i] = limits[i * COLUMN_STEP / 2];
#if ONLY_MMX
    scan->warm_u = every(p.warm_u), scan->warm_v = every(p.warm_v);
    scan->cold_u = every(p.cold_u), scan->cold_v = every(p.cold_v);
    scan->warm_grey = every(128 * (p.warm_u + p.warm_v)), scan->cold_grey = every(128 * (p.cold_u + p.cold_v));
    scan->shade = every(p.shade << 9), scan->luma = every(p.luma), scan->tint = every(p.tint);
    scan->white = every(257 * p.white), scan->low_byte = every(255), scan->fade = 0;
    scan->shadow_start = every(24), scan->light_start = every(38 << 4); /* as in `response` */
    leave_lanes();
#endif
}

INLINE void scan_word(
    Scan *scan, const uint8_t *row, int first, int count, int16_t fade, uint64_t *field, uint64_t *white
) {
    const int16_t *limits = scan->limits + first;
    const Palette p = scan->palette;
    Half halves[2 * 64];
    uint8_t classes[64];
    if (count == 64) {
#pragma GCC unroll 64
        for (int i = 0; i < 64; i++) memcpy(halves + 2 * i, scanline_pair(row, i), 4);
    } else {
        for (int i = 0; i < 64; i++) memcpy(halves + 2 * i, scanline_pair(row, i < count ? i : 0), 4);
    }
    for (int i = 0; i < 64; i++)
        classes[i] = plain_class(&p, pixel_of_halves(halves + 2 * i), limits[i] - fade);
    for (int i = 0; p.taught && i < 64; i++)
        classes[i] = with_table(&p, pixel_of_halves(halves + 2 * i), classes[i]);
    uint64_t fields = 0, whites = 0, used = ~(uint64_t)0 >> (64 - count);
#if VECTORS
    for (int i = 0; i < 64; i += 16) {
        __m128i some = _mm_loadu_si128((const __m128i *)(classes + i));
        fields |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_set1_epi8(FIELD))) << i;
        whites |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_set1_epi8(WHITE))) << i;
    }
#else
    for (int i = 0; i < 64; i += 8) {
        uint64_t some, ones = 0x0101010101010101, gather = 0x0102040810204080;
        memcpy(&some, classes + i, 8);
        fields |= (some & ~(some >> 1 | some >> 2) & ones) * gather >> 56 << i;
        whites |= (some >> 1 & ~(some | some >> 2) & ones) * gather >> 56 << i;
    }
#endif
    *field = fields & used, *white = whites & used;
}

#if ONLY_MMX
#include "mmx_scan.h"
#endif

/* One bit for every fifth pixel of a row: is it field, and is it white? */
CLONED static void scan_row(Scan *scan, const uint8_t *row, int16_t fade, uint64_t *field, uint64_t *white) {
#if ONLY_MMX
    scan_row_by_mmx(scan, row, fade, (uint8_t *)field, (uint8_t *)white);
#else
    for (int first = 0; first < scan->columns; first += 64) {
        int count = least(scan->columns - first, 64);
        scan_word(scan, scanline_pair(row, first), first, count, fade, field++, white++);
    }
#endif
}

/* A straight way through a picture, from the pair at its start. A step is a pair sideways, or a row. */
typedef struct {
    const uint8_t *pair;
    ptrdiff_t stride;
    const int16_t *limit, *fade;
    int right, down, room; /* pairs and rows in a step, and steps to the picture's edge */
} Way;

INLINE int reach_of(const Palette *p, const Way *way, int colour, int most) {
    int steps = 0, tried = 0;
    const uint8_t *pair = way->pair;
    while (steps < most && tried < steps + 2 && tried < way->room) {
        tried++, pair += way->stride;
        if (pair_is(p, pair, way->limit[tried * way->right] - way->fade[tried * way->down], colour)) steps = tried;
    }
    return steps;
}

/* Each colour that is followed far has a loop of its own, without the others' tests. */
static APART int reach_along(const Palette *p, const Way *way, int colour, int most) {
    if (p->taught) return reach_of(p, way, colour, most);
    if (colour == YELLOW) return reach_of(p, way, YELLOW, most);
    if (colour == BLUE) return reach_of(p, way, BLUE, most);
    return colour == ORANGE ? reach_of(p, way, ORANGE, most) : reach_of(p, way, colour, most);
}

/* The next even column, in even steps, that may be orange or a reddish yellow; `width` or more if none is. */
static APART int next_reddish(const Palette *p, const uint8_t *row, int column, int step, int width, int dull) {
    if (p->taught >> ORANGE & 1) {
        while (column < width && p->table[table_cell(pixel_of(row + 2 * column))] != ORANGE) column += step;
        return column;
    }
    const uint8_t *pair = row + 2 * column, *end = row + 2 * width;
    for (; pair < end; pair += 2 * step) {
        if (__builtin_expect(pair[3] <= 128 + 10, 1)) continue;
        if (2 * pair[1] + pair[3] >= 3 * 128 + 8) continue;
        Pixel c = pixel_of(pair);
        if (dull ? is_vivid(c) || is_dull(c) : 5 * colourfulness(c) > 6 * least_paint(c)) break;
    }
    return (pair - row) / 2;
}

/* The same for yellow and blue, in steps of four columns. */
static APART int next_goal_coloured(const Palette *p, const uint8_t *row, int column, int width) {
    if (p->taught & (1 << YELLOW | 1 << BLUE)) return column;
    const uint8_t *pair = row + 2 * column, *end = row + 2 * width;
    for (; pair < end; pair += 8) {
#if ONLY_MMX
        if ((pair = pass_plain_pairs(pair, end)) >= end) break;
#endif
        int u = pair[1], v = pair[3];
        if (__builtin_expect(u <= 128 + 16 && 3 * v - u <= 2 * 128, 1)) continue; /* carpet */
        int hue = u < 128 - 16 ? 2 * v + u <= 3 * 128 : u > 128 + 16 && v < 128;
        if (hue && is_vivid(pixel_of(pair))) break;
    }
    return (pair - row) / 2;
}
