/* The two loops that classify many pixels. The field's limit at a pixel is its column's less its row's fade. */
#pragma once
#include <string.h>

#include "vision_pixels.h"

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

CLONED static void segment_row(
    const Palette *palette, const uint8_t *restrict row, const int16_t *restrict limits, int16_t fade, size_t pairs,
    uint8_t *restrict classes
) {
    const Palette p = *palette;
    const Half *halves = (const Half *)row;
    SignedHalf *out = (SignedHalf *)classes;
    int16_t any = 0;
    for (size_t i = 0; i < pairs; i++) any |= out[i] = plain_class(&p, pixel_of_halves(halves + 2 * i), limits[i] - fade);
    if (any == VIVID) {
        for (size_t i = 0; i < pairs; i++) out[i] = most(out[i], paint_class(pixel_of_halves(halves + 2 * i)) & above(0, out[i]));
    }
    for (size_t i = 0; p.taught && i < pairs; i++)
        ((Half *)classes)[i] = 257 * with_table(&p, pixel_of(row + 4 * i), classes[2 * i]);
}

/* Asks for a row that is read soon. */
INLINE void prefetch_row(const uint8_t *row, int bytes) {
    for (int at = 0; VECTORS && at < bytes; at += 64) __builtin_prefetch(row + at);
}

INLINE const uint8_t *scanline_pair(const uint8_t *row, unsigned scanline) {
    return row + 4 * (scanline * COLUMN_STEP / 2);
}

#if VECTORS
INLINE void scan_word(
    const Palette *p, const uint8_t *row, const int16_t *limits, int16_t fade, int count, uint64_t *field,
    uint64_t *white
) {
    Half halves[2 * 64];
    uint8_t classes[64];
    if (count == 64) {
#pragma GCC unroll 64
        for (int i = 0; i < 64; i++) memcpy(halves + 2 * i, scanline_pair(row, i), 4);
    } else {
        for (int i = 0; i < 64; i++) memcpy(halves + 2 * i, scanline_pair(row, i < count ? i : 0), 4);
    }
    for (int i = 0; i < 64; i++) classes[i] = plain_class(p, pixel_of_halves(halves + 2 * i), limits[i] - fade);
    for (int i = 0; p->taught && i < 64; i++) classes[i] = with_table(p, pixel_of_halves(halves + 2 * i), classes[i]);
    uint64_t fields = 0, whites = 0, used = ~(uint64_t)0 >> (64 - count);
    for (int i = 0; i < 64; i += 16) {
        __m128i some = _mm_loadu_si128((const __m128i *)(classes + i));
        fields |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_set1_epi8(FIELD))) << i;
        whites |= (uint64_t)_mm_movemask_epi8(_mm_cmpeq_epi8(some, _mm_set1_epi8(WHITE))) << i;
    }
    *field = fields & used, *white = whites & used;
}
#else
INLINE void scan_word(
    const Palette *p, const uint8_t *row, const int16_t *limits, int16_t fade, int count, uint64_t *field,
    uint64_t *white
) {
    *field = *white = 0;
    for (int i = 0; i < count; i++) {
        if (pair_is(p, scanline_pair(row, i), limits[i] - fade, FIELD)) *field |= (uint64_t)1 << i;
        else if (pair_is(p, scanline_pair(row, i), limits[i] - fade, WHITE)) *white |= (uint64_t)1 << i;
    }
}
#endif

/* One bit for every fifth pixel of a row: is it field, and is it white? `limits` fills whole words. */
CLONED static void scan_row(
    const Palette *palette, const uint8_t *row, const int16_t *limits, int16_t fade, int columns, uint64_t *field,
    uint64_t *white
) {
    const Palette p = *palette;
    for (int first = 0; first < columns; first += 64) {
        int count = columns - first < 64 ? columns - first : 64;
        scan_word(&p, scanline_pair(row, first), limits + first, fade, count, field++, white++);
    }
}
