/* One level of the climb of free_space.pxd, for 64 scanlines at a time. */
#pragma once
#include "rows.h"

enum { DEBT_BITS = 8 };

typedef struct {
    uint64_t debts[MAX_WORDS][DEBT_BITS]; /* [n] holds bit n of 64 counters */
    uint64_t owing[MAX_WORDS], blocked[MAX_WORDS];
    uint64_t used[MAX_WORDS]; /* the bits that are scanlines */
} Climb;

/* One bit for each of 64 scanlines. */
#if ONLY_MMX
typedef Lanes Bits;
ALWAYS Bits bits_at(const uint64_t *from) { return *(const volatile LooseLanes *)from; } /* straight into MMX */
ALWAYS Bits in_both(Bits a, Bits b) { return _mm_and_si64(a, b); }
ALWAYS Bits in_either(Bits a, Bits b) { return _mm_or_si64(a, b); }
ALWAYS Bits in_one(Bits a, Bits b) { return _mm_xor_si64(a, b); }
ALWAYS Bits unless(Bits a, Bits b) { return _mm_andnot_si64(b, a); }
ALWAYS Bits moved_up(Bits a, int places) { return _mm_slli_si64(a, places); }
ALWAYS Bits moved_down(Bits a, int places) { return _mm_srli_si64(a, places); }
ALWAYS int any_bits(Bits a) { return any_set(_mm_cmpeq_pi8(a, every(0))) != 255; }
#define put_bits store
#define NO_BITS every(0)
#else
typedef uint64_t Bits;
ALWAYS Bits bits_at(const uint64_t *from) { return *from; }
ALWAYS Bits in_both(Bits a, Bits b) { return a & b; }
ALWAYS Bits in_either(Bits a, Bits b) { return a | b; }
ALWAYS Bits in_one(Bits a, Bits b) { return a ^ b; }
ALWAYS void put_bits(uint64_t *to, Bits a) { *to = a; }
ALWAYS Bits unless(Bits a, Bits b) { return a & ~b; }
ALWAYS Bits moved_up(Bits a, int places) { return a << places; }
ALWAYS Bits moved_down(Bits a, int places) { return a >> places; }
ALWAYS int any_bits(Bits a) { return a != 0; }
#define NO_BITS 0
#endif

ALWAYS int next_shift(int done, int width, int words) {
    int shift = done < width - done ? done : width - done;
    return words == 1 || shift < 32 ? shift : 32; /* one word's runs are at most 64 long */
}

/* Clears every run of fewer than `width` bits. */
ALWAYS void keep_wide(Bits *bits, int words, int width) {
    for (int done = 1, shift; done < width; done += shift) {
        shift = next_shift(done, width, words);
        for (int word = 0; word < words; word++) {
            Bits next = moved_down(bits[word], shift);
            if (word + 1 < words) next = in_either(next, moved_up(bits[word + 1], 64 - shift));
            bits[word] = in_both(bits[word], next);
        }
    }
    for (int done = 1, shift; done < width; done += shift) {
        shift = next_shift(done, width, words);
        for (int word = words - 1; word >= 0; word--) {
            bits[word] = in_either(bits[word], moved_up(bits[word], shift));
            if (word) bits[word] = in_either(bits[word], moved_down(bits[word - 1], 64 - shift));
        }
    }
}

/* Adds 2 for solid white, 3 for other solids, -2 for a stripe and -4 for carpet, and stops at zero. The sums
 * must fit so many `places`. Returns the counters that are over the allowance. */
ALWAYS Bits add_debt(uint64_t *debt, int places, Bits rising, Bits white, Bits field, int allowance, uint64_t *owing) {
    const Bits falling = unless(bits_at(&(uint64_t){~(uint64_t)0}), rising);
    Bits sums[DEBT_BITS], term = unless(rising, white), carry = in_both(bits_at(debt), term);
    sums[0] = in_one(bits_at(debt), term);
    for (int place = 1; place < places; place++) {
        term = place == 1 ? in_either(rising, unless(falling, field)) : falling;
        Bits old = bits_at(debt + place), half = in_one(old, term);
        sums[place] = in_one(half, carry);
        carry = in_either(in_both(old, term), in_both(half, carry));
    }
    Bits kept = in_either(rising, carry), any = NO_BITS, more = NO_BITS;
    for (int place = 0; place < places; place++) {
        Bits bit = in_both(sums[place], kept);
        put_bits(debt + place, bit);
        any = in_either(any, bit);
    }
    put_bits(owing, any);
    if (allowance >> places) return more;
    for (int place = 0; place < places; place++) {
        Bits bit = bits_at(debt + place);
        more = allowance >> place & 1 ? in_both(more, bit) : in_either(more, bit);
    }
    return more;
}

/* Most debts are small, and take fewer places. */
ALWAYS Bits settle(uint64_t *debt, Bits rising, Bits white, Bits field, int allowance, uint64_t *owing) {
    Bits large = NO_BITS;
    for (int place = 4; place < DEBT_BITS; place++) large = in_either(large, bits_at(debt + place));
    if (any_bits(large)) return add_debt(debt, DEBT_BITS, rising, white, field, allowance, owing);
    if (any_bits(in_either(bits_at(debt + 2), bits_at(debt + 3))))
        return add_debt(debt, 5, rising, white, field, allowance, owing);
    return add_debt(debt, 3, rising, white, field, allowance, owing);
}

/* White is solid unless it is a stripe: narrower than `stripe` scanlines, between runs of at least `carpet`.
 * Marks as `doubted` the scanlines that are in debt or blocked, and tells whether any is not blocked. */
ALWAYS int climb_words(
    Climb *climb, int words, const uint64_t *field, const uint64_t *white, int carpet, int stripe, int allowance,
    uint64_t *doubted
) {
    Bits wide[MAX_WORDS], climbing = NO_BITS;
    for (int word = 0; word < words; word++) wide[word] = bits_at(field + word);
    keep_wide(wide, words, carpet);
    for (int word = 0; word < words; word++) wide[word] = unless(bits_at(climb->used + word), wide[word]);
    keep_wide(wide, words, stripe);
    for (int word = 0; word < words; word++) {
        Bits blocked = bits_at(climb->blocked + word), whites = bits_at(white + word);
        Bits open = unless(bits_at(climb->used + word), blocked), fields = bits_at(field + word);
        Bits solid = unless(open, in_either(fields, unless(whites, wide[word])));
        if (any_bits(in_either(solid, bits_at(climb->owing + word)))) {
            Bits over = settle(climb->debts[word], solid, whites, fields, allowance, climb->owing + word);
            put_bits(climb->blocked + word, blocked = in_either(blocked, over));
        }
        put_bits(doubted + word, in_either(bits_at(climb->owing + word), blocked));
        climbing = in_either(climbing, unless(open, blocked));
    }
    int goes_on = any_bits(climbing);
    leave_lanes();
    return goes_on;
}

static APART int climb_level(
    Climb *climb, int words, const uint64_t *field, const uint64_t *white, int carpet, int stripe, int allowance,
    uint64_t *doubted
) {
    /* Up to 320 columns, the compiler makes a copy without the loops over words. */
    return words == 1 ? climb_words(climb, 1, field, white, carpet, stripe, allowance, doubted)
                      : climb_words(climb, words, field, white, carpet, stripe, allowance, doubted);
}
