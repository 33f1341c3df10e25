/* Sums that the Geode's compiler would not give to MMX by itself. */
#pragma once
#include "../ball/lanes.h"

enum { STEP_MARGIN = 8, SAMPLE_COLUMNS = 16 };

typedef struct { int16_t y[SAMPLE_COLUMNS], u[SAMPLE_COLUMNS], v[SAMPLE_COLUMNS]; } SampleRow;

/* The means of two rows' pairs of pixels, which start at these bytes. Returns every second bit, set for those that
 * could be carpet: hues from olive to turquoise, with more chroma than grey has under a slight cast. */
static APART uint32_t sample_row(const uint8_t *first, const uint8_t *second, const int *starts, SampleRow *out) {
    uint32_t pairs[2][SAMPLE_COLUMNS], green = 0;
    for (int at = 0; at < SAMPLE_COLUMNS; at++)
        memcpy(&pairs[0][at], first + starts[at], 4), memcpy(&pairs[1][at], second + starts[at], 4);
    for (int at = 0; at < SAMPLE_COLUMNS; at += LANES) {
        Lanes a[2], b[2], y = every(0);
        for (int row = 0; row < 2; row++) {
            a[row] = load(&pairs[row][at]), b[row] = load(&pairs[row][at + LANES / 2]);
            y = add(y, shift_down(fold(both(a[row], every(255)), both(b[row], every(255))), 1));
        }
        Lanes left = add(shift_down(a[0], 8), shift_down(a[1], 8));
        Lanes right = add(shift_down(b[0], 8), shift_down(b[1], 8));
        Lanes u = narrow(both(left, every_pair(0xffff)), both(right, every_pair(0xffff)));
        Lanes v = narrow(shift_pairs_down(left, 16), shift_pairs_down(right, 16));
        y = shift_down(y, 1), u = subtract(shift_down(u, 1), every(128)), v = subtract(shift_down(v, 1), every(128));
        store(out->y + at, y), store(out->u + at, u), store(out->v + at, v);
        Lanes hue = both(add(shift_up(v, 3), u), add(shift_up(u, 1), v)); /* all three must be negative */
        Lanes chroma = add(add(add(shift_up(v, 1), u), shift_down(y, 3)), every(6));
        green |= (uint32_t)any_set(both(hue, chroma)) << 2 * at;
    }
    leave_lanes();
    return green >> 1 & 0x55555555;
}

/* Writes the sum of products of `values` with each of `count` rows, `pitch` apart. `length` is whole vectors. */
ALWAYS void multiply_rows(
    const int16_t *rows, int count, int pitch, const int16_t *values, int length, int32_t *sums
) {
    for (int row = 0; row < count; row++, rows += pitch) {
        int32_t parts[LANES / 2], total = 0;
        Lanes sum = every(0);
#pragma GCC unroll 16
        for (int at = 0; at < length; at += LANES) {
            sum = add_pairs(sum, pair_products(load(rows + at), load(values + at)));
            KEEP_IN_REGISTER(sum);
        }
        store(parts, sum);
        for (int i = 0; i < LANES / 2; i++) total += parts[i];
        sums[row] = total;
    }
    leave_lanes();
}

/* The next place where four times the luma changes by more than noise does, or `end` or more if there is none.
 * It reads up to STEP_MARGIN values beyond `end`. */
ALWAYS int next_step(const int16_t *path, int at, int end) {
    for (; at < end; at += LANES) {
        Lanes before = load(path + at - 1), after = load(path + at + 1);
        Lanes change = larger(subtract(after, before), subtract(before, after));
        unsigned steps = any_set(exceeds(change, add(shift_down(load(path + at), 4), every(24))));
        if (steps) {
            at += __builtin_ctz(steps) / 2;
            break;
        }
    }
    leave_lanes();
    return at;
}
