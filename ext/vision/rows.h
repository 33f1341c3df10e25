/* The loops that read many pixels. The field's limit at a pixel is its column's less its row's fade. */
#pragma once
#include <string.h>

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

/* What `scan_row` needs of one frame. */
typedef struct {
    Palette palette;
    int columns;
    int16_t limits[64 * MAX_WORDS];
    /* Without vectors, `is_field` in parts. A word holds both sides of the wedge: one sum tests both. */
    uint32_t of_u[256], of_v[256], of_lumas[512];
    int32_t faded[64 * MAX_WORDS], fade; /* the limits of the last row; the next is often alike */
} Scan;

static void prepare_scan(Scan *scan, const Palette *palette, const int16_t *limits, int width) {
    const Palette p = scan->palette = *palette;
    scan->columns = (width + COLUMN_STEP - 1) / COLUMN_STEP;
    for (int i = 0; i < scan->columns; i++) scan->limits[i] = limits[i * COLUMN_STEP / 2];
    for (int i = 0; !VECTORS && i < 256; i++) {
        scan->of_u[i] = (uint32_t)(i - 128) * (p.warm_u + 0x10000 * p.cold_u) + 0x7fff7fff;
        scan->of_v[i] = (uint32_t)(i - 128) * (p.warm_v + 0x10000 * p.cold_v);
        scan->of_lumas[2 * i] = scan->of_lumas[2 * i + 1] = tinted_response(&p, i) * 0x10001;
    }
    scan->fade = -1;
}

#if VECTORS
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
    for (int i = 0; i < 64; i += 16) {
        __m128i some = _mm_loadu_si128((const __m128i *)(classes + i));
        fields |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_set1_epi8(FIELD))) << i;
        whites |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_set1_epi8(WHITE))) << i;
    }
    *field = fields & used, *white = whites & used;
}
#else
/* Out of line, these loops keep the few registers of a 32-bit CPU to themselves. */
#define APART static __attribute__((noinline))

/* The scanlines among 32 that are not field. */
APART uint32_t find_others(const Scan *scan, const uint8_t *row, const int32_t *limits) {
    uint32_t others = 0;
#pragma GCC unroll 32
    for (int i = 0; i < 32; i++) {
        const uint8_t *pair = scanline_pair(row, i);
        uint32_t margins = scan->of_u[pair[1]] + scan->of_v[pair[3]];
        margins -= scan->of_lumas[pair[0] + pair[2]] * limits[i];
        if (__builtin_expect(~margins & 0x80008000, 0)) others |= (uint32_t)1 << i;
    }
    return others;
}

/* Bright and not vivid, in few instructions. `least` is the least sum of a white pair's lumas. */
INLINE int is_white_pair(const uint8_t *pair, int least) {
    int sum = pair[0] + pair[2], paint = 14 + (sum >> 4);
    return sum >= least && pair[3] - 128 <= paint && (unsigned)(pair[1] - 128 + paint) <= 2u * paint;
}

APART uint32_t find_whites(const Palette *p, const uint8_t *row, uint32_t others) {
    uint32_t whites = 0;
    int least = 2 * p->white + 2;
    if (others == ~(uint32_t)0) { /* the usual case beyond the carpet */
#pragma GCC unroll 32
        for (int i = 0; i < 32; i++)
            if (is_white_pair(scanline_pair(row, i), least)) whites |= (uint32_t)1 << i;
        return whites;
    }
    for (; others; others &= others - 1)
        if (is_white_pair(scanline_pair(row, __builtin_ctz(others)), least)) whites |= others & -others;
    return whites;
}

INLINE void scan_word(
    Scan *scan, const uint8_t *row, int first, int count, int16_t fade, uint64_t *field, uint64_t *white
) {
    uint32_t fields[2] = {0}, whites[2] = {0};
    int i = 0;
    for (; count - i >= 32 && !scan->palette.taught; i += 32) {
        uint32_t others = find_others(scan, scanline_pair(row, i), scan->faded + first + i);
        fields[i / 32] = ~others, whites[i / 32] = find_whites(&scan->palette, scanline_pair(row, i), others);
    }
    for (; i < count; i++) {
        int colour = pair_class(&scan->palette, scanline_pair(row, i), scan->limits[first + i] - fade);
        fields[i / 32] |= (uint32_t)(colour == FIELD) << i % 32;
        whites[i / 32] |= (uint32_t)(colour == WHITE) << i % 32;
    }
    memcpy(field, fields, 8), memcpy(white, whites, 8);
}
#endif

/* One bit for every fifth pixel of a row: is it field, and is it white? */
CLONED static void scan_row(Scan *scan, const uint8_t *row, int16_t fade, uint64_t *field, uint64_t *white) {
    if (!VECTORS && scan->fade != fade) {
        for (int i = 0, columns = scan->columns; i < columns; i++) scan->faded[i] = scan->limits[i] - fade;
        scan->fade = fade;
    }
    for (int first = 0; first < scan->columns; first += 64) {
        int count = least(scan->columns - first, 64);
        scan_word(scan, scanline_pair(row, first), first, count, fade, field++, white++);
    }
}

/* The next even column, in even steps, that may be orange or a reddish yellow; `width` or more if none is. */
static int next_reddish(const Palette *p, const uint8_t *row, int column, int step, int width) {
    if (p->taught >> ORANGE & 1) {
        while (column < width && p->table[table_cell(pixel_of(row + 2 * column))] != ORANGE) column += step;
        return column;
    }
    for (; column < width; column += step) {
        const uint8_t *pair = row + 2 * column;
        if (__builtin_expect(pair[3] <= 128 + 10, 1)) continue;
        if (2 * pair[1] + pair[3] >= 3 * 128 + 8) continue;
        if (is_vivid(pixel_of(pair)) || is_dull(pixel_of(pair))) break;
    }
    return column;
}

/* The same for yellow and blue. */
static int next_goal_coloured(const Palette *p, const uint8_t *row, int column, int step, int width) {
    if (p->taught & (1 << YELLOW | 1 << BLUE)) return column;
    for (; column < width; column += step) {
        int u = row[2 * column + 1] - 128, v = row[2 * column + 3] - 128;
        int hue = u < -16 ? 3 * v > u && 2 * v <= -u : u > 16 && v < 0;
        if (hue && is_vivid(pixel_of(row + 2 * column))) break;
    }
    return column;
}
