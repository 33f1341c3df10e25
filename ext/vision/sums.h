/* Sums that the Geode's compiler would not give to MMX by itself. */
#pragma once
#include "../ball/lanes.h"

enum { DEBT_BITS = 8, STEP_MARGIN = 8 };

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

/* One bit for each of 64 scanlines. */
#if ONLY_MMX
typedef Lanes Bits;
ALWAYS Bits bits_at(const uint64_t *from) { return load(from); }
ALWAYS Bits in_both(Bits a, Bits b) { return _mm_and_si64(a, b); }
ALWAYS Bits in_either(Bits a, Bits b) { return _mm_or_si64(a, b); }
ALWAYS Bits in_one(Bits a, Bits b) { return _mm_xor_si64(a, b); }
#define put_bits store
#else
typedef uint64_t Bits;
ALWAYS Bits bits_at(const uint64_t *from) { return *from; }
ALWAYS Bits in_both(Bits a, Bits b) { return a & b; }
ALWAYS Bits in_either(Bits a, Bits b) { return a | b; }
ALWAYS Bits in_one(Bits a, Bits b) { return a ^ b; }
ALWAYS void put_bits(uint64_t *to, Bits a) { *to = a; }
#endif

/* Adds 2 for solid white, 3 for other solids, -2 for a stripe and -4 for carpet, and stops at zero.
 * `debt[n]` holds bit n of 64 counters. Marks those that are not zero, and blocks those over the allowance. */
static __attribute__((noinline)) void add_debt(
    uint64_t *debt, const uint64_t *solid, const uint64_t *white, const uint64_t *field, int allowance,
    uint64_t *owing, uint64_t *blocked
) {
    static const uint64_t ALL = ~(uint64_t)0;
    const Bits all = bits_at(&ALL), rising = bits_at(solid), falling = in_one(rising, all);
    Bits term = in_both(rising, in_one(bits_at(white), all)), carry = in_both(bits_at(debt), term);
    put_bits(debt, in_one(bits_at(debt), term));
    for (int place = 1; place < DEBT_BITS; place++) {
        term = place == 1 ? in_one(bits_at(field), all) : falling;
        Bits old = bits_at(debt + place), half = in_one(old, term);
        put_bits(debt + place, in_one(half, carry));
        carry = in_either(in_both(old, term), in_both(half, carry));
    }
    Bits kept = in_either(rising, carry), any = in_one(all, all), more = any;
    for (int place = 0; place < DEBT_BITS; place++) {
        Bits bit = in_both(bits_at(debt + place), kept);
        put_bits(debt + place, bit);
        any = in_either(any, bit);
        more = allowance >> place & 1 ? in_both(more, bit) : in_either(more, bit);
    }
    put_bits(owing, any), put_bits(blocked, in_either(bits_at(blocked), more));
    leave_lanes();
}
