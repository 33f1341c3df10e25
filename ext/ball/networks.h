/* The two integer networks. The sieve ranks blobs by their cells; the judge looks at a patch of pixels.
   Each gives a score, then the ball's offset in columns and rows and its extra radius, as shares of the radius. */
#pragma once
#include "blobs.h"

enum {
    ONE = 256, WEIGHT_BITS = 10, /* the fixed points of values and of weights */
    SAMPLES = 22, PATCH = SAMPLES * SAMPLES * 3 / 2, /* 11 x 11 squares of Y Y Y Y U V, over 3.5 radii */
    FEATURES = 48, OUTPUTS = 8,
};

#define LAYER(inputs, outputs) struct { int32_t biases[outputs]; int16_t weights[(inputs) / 2][outputs][2]; }
typedef struct {
    LAYER(WINDOW, 16) sieve1;
    LAYER(16, 16) sieve2;
    LAYER(16, OUTPUTS) sieve3;
    LAYER(9 * 6, 24) judge1;
    LAYER(9 * 24, 24) judge2;
    LAYER(9 * 24, FEATURES) judge3;
    LAYER(FEATURES, OUTPUTS) judge4;
} Weights;

typedef struct { Circle circle; int score; } Guess; /* a score is log odds, and over 0 for a ball */
typedef int32_t __attribute__((aligned(2), may_alias)) InputPair;

ALWAYS Lanes finish(Lanes sums, Lanes next_sums, int rectify) {
    Lanes value = narrow(shift_pairs_down(sums, WEIGHT_BITS), shift_pairs_down(next_sums, WEIGHT_BITS));
    return rectify ? both(value, exceeds(value, every(0))) : value;
}

/* One place of a layer, whose inputs are `runs` runs of `length`, `pitch` apart. */
ALWAYS void weigh(
    const int32_t *biases, const int16_t *weights, int outputs, const int16_t *in, int runs, int length, int pitch,
    int rectify, int16_t *out
) {
    const int block = LANES == 4 ? 8 : outputs, vectors = 2 * block / LANES; /* MMX has eight registers */
    for (int first = 0; first < outputs; first += block) {
        Lanes sums[2 * FEATURES / LANES];
        const int16_t *w = weights + 2 * first;
        for (int i = 0; i < vectors; i++) sums[i] = load(biases + first + i * LANES / 2);
#pragma GCC unroll 1
        for (int run = 0; run < runs; run++)
#pragma GCC unroll 12
            for (int at = 0; at < length; at += 2, w += 2 * outputs) {
                Lanes pair = every_pair(*(const InputPair *)(in + run * pitch + at));
                for (int i = 0; i < vectors; i++) {
                    sums[i] = add_pairs(sums[i], pair_products(load(w + i * LANES), pair));
                    KEEP_IN_REGISTER(sums[i]);
                }
            }
        for (int i = 0; i < vectors; i += 2) store(out + first + i * LANES / 2, finish(sums[i], sums[i + 1], rectify));
    }
}

/* A 64-bit PC weighs with AVX2 if it has that. `LAYER_AT` defines the function for one place of a layer. */
#define OF_LAYER(layer) weights->layer.biases, **weights->layer.weights, sizeof weights->layer.biases / 4
#if defined(OP) && defined(__x86_64__)
#include <immintrin.h>
#define AVX2 __attribute__((target("avx2")))
AVX2 ALWAYS void weigh_by_avx2(
    const int32_t *biases, const int16_t *weights, int outputs, const int16_t *in, int runs, int length, int pitch,
    int rectify, int16_t *out
) {
    const __m256i *w = (const __m256i *)weights;
    __m256i sums[FEATURES / 8];
    for (int i = 0; i < outputs / 8; i++) sums[i] = _mm256_loadu_si256((const __m256i *)biases + i);
#pragma GCC unroll 1
    for (int run = 0; run < runs; run++)
#pragma GCC unroll 12
        for (int at = 0; at < length; at += 2) {
            __m256i pair = _mm256_set1_epi32(*(const InputPair *)(in + run * pitch + at));
            for (int i = 0; i < outputs / 8; i++) {
                sums[i] = _mm256_add_epi32(sums[i], _mm256_madd_epi16(_mm256_loadu_si256(w++), pair));
                KEEP_IN_REGISTER(sums[i]);
            }
        }
    for (int i = 0; i < outputs / 8; i++)
        store(out + 8 * i, finish(_mm256_castsi256_si128(sums[i]), _mm256_extracti128_si256(sums[i], 1), rectify));
}
#define LAYER_AT(layer, ...) \
    AVX2 static void layer##_by_avx2(const Weights *weights, const int16_t *in, int16_t *out) { \
        weigh_by_avx2(OF_LAYER(layer), in, __VA_ARGS__, out); \
    } \
    ALWAYS void layer##_at(const Weights *weights, const int16_t *in, int16_t *out) { \
        if (__builtin_cpu_supports("avx2")) layer##_by_avx2(weights, in, out); \
        else weigh(OF_LAYER(layer), in, __VA_ARGS__, out); \
    }
#else
#define LAYER_AT(layer, ...) \
    ALWAYS void layer##_at(const Weights *weights, const int16_t *in, int16_t *out) { \
        weigh(OF_LAYER(layer), in, __VA_ARGS__, out); \
    }
#endif
/* The runs, their length and pitch, and whether it rectifies. */
LAYER_AT(sieve1, 1, WINDOW, 0, 1)
LAYER_AT(sieve2, 1, 16, 0, 1)
LAYER_AT(sieve3, 1, 16, 0, 0)
LAYER_AT(judge1, 3, 18, 66, 1)
LAYER_AT(judge2, 3, 72, 120, 1)
LAYER_AT(judge3, 1, 216, 0, 1)
LAYER_AT(judge4, 1, FEATURES, 0, 0)

ALWAYS Guess corrected(Circle circle, const int16_t *out, int mirrored) {
    int across = between(out[1], -ONE, ONE), radius = circle.radius;
    circle.column += radius * (mirrored ? -across : across) >> 8;
    circle.row += radius * between(out[2], -ONE, ONE) >> 8;
    circle.radius = between(radius + (radius * between(out[3], -ONE / 2, ONE) >> 8), 2 * FINE, 2048 * FINE);
    return (Guess){circle, out[0]};
}

static Guess sieve(const Weights *weights, const Pyramid *pyramid, uint32_t blob) {
    int16_t window[WINDOW], first[16], second[16], out[OUTPUTS];
    read_window(pyramid, blob, window);
    sieve1_at(weights, window, first);
    sieve2_at(weights, first, second);
    sieve3_at(weights, second, out);
    leave_lanes();
    return corrected(blob_circle(pyramid, blob), out, 0);
}

/* Evens out brightness, contrast and saturation. Beyond the picture, its edge repeats. */
static void read_patch(const Picture *picture, Circle circle, int mirrored, int16_t *patch) {
    int columns[SAMPLES], luma = 0, spread = 0, chroma = 0;
    const uint8_t *rows[SAMPLES];
    for (int i = 0; i < SAMPLES; i++) {
        int away = (2 * i + 1 - SAMPLES) * circle.radius * 7 / (4 * SAMPLES);
        columns[i] = 2 * between((circle.column + (mirrored ? -away : away)) >> 4, 0, picture->width - 1);
        rows[i] = picture->pixels + between((circle.row + away) >> 4, 0, picture->height - 1) * picture->stride;
    }
    for (int i = 0; !ONLY_MMX && i < SAMPLES; i++) /* half of these rows are in no cache yet */
        for (int at = 0; at < SAMPLES; at += 7) __builtin_prefetch(rows[i] + columns[at]);
    int16_t *out = patch;
    for (int row = 0; row < SAMPLES; row += 2)
        for (int column = 0; column < SAMPLES; column += 2, out += 6) {
            const uint8_t *upper = rows[row], *lower = rows[row + 1];
            int left = columns[column], right = columns[column + 1];
            luma += (out[0] = upper[left]) + (out[1] = upper[right]) + (out[2] = lower[left]) + (out[3] = lower[right]);
            upper += left & ~3, lower += right & ~3;
            chroma += __builtin_abs(out[4] = upper[1] + lower[1] - 256) + __builtin_abs(out[5] = upper[3] + lower[3] - 256);
        }
    luma /= SAMPLES * SAMPLES;
    for (out = patch; out < patch + PATCH; out += 6) spread += __builtin_abs(out[0] - luma) + __builtin_abs(out[3] - luma);
    /* Three vectors hold a whole number of squares. */
    int16_t middles[3 * LANES], gains[3 * LANES];
    int luma_gain = (1 << 25) / (spread + 15 * luma + 750) * 3, chroma_gain = (1 << 25) / (chroma + 2000) * 3 / 2;
    for (int i = 0; i < 3 * LANES; i++)
        middles[i] = i % 6 < 4 ? luma : 0, gains[i] = i % 6 < 4 ? luma_gain / 5 : chroma_gain / 2;
    for (out = patch; out < patch + PATCH; out += 3 * LANES)
        for (int at = 0; at < 3 * LANES; at += LANES)
            store(out + at, high_product(shift_up(subtract(load(out + at), load(middles + at)), 7), load(gains + at)));
    leave_lanes();
}
enum { PATCH_ROOM = 744 }; /* whole vectors */

static Guess judge(const Weights *weights, const Picture *picture, Circle circle, int mirrored, int16_t *features) {
    int16_t patch[PATCH_ROOM] = {0}, first[5][5][24], second[3][3][24], out[OUTPUTS];
    read_patch(picture, circle, mirrored, patch);
#pragma GCC unroll 1
    for (int at = 0; at < 25; at++)
        judge1_at(weights, patch + at / 5 * 132 + at % 5 * 12, first[at / 5][at % 5]);
#pragma GCC unroll 1
    for (int at = 0; at < 9; at++)
        judge2_at(weights, (int16_t *)first + at / 3 * 120 + at % 3 * 24, second[at / 3][at % 3]);
    judge3_at(weights, (int16_t *)second, features);
    judge4_at(weights, features, out);
    leave_lanes();
    return corrected(circle, out, mirrored);
}
