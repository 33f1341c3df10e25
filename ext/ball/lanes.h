/* Arithmetic on several 16-bit numbers at once: SSE2, the Geode's MMX, or plain C. All three agree exactly. */
#pragma once
#include <stdint.h>
#include <string.h>

#define ALWAYS static inline __attribute__((always_inline))
/* Out of line, a loop keeps the few registers of a 32-bit CPU to itself. */
#define APART __attribute__((noinline))

#if defined(__SSE2__) && !defined(TOUCHLINE_SCALAR)
#include <emmintrin.h>
typedef __m128i Lanes;
#define OP(name) _mm_##name##_epi16
#define PAIR_OP(name) _mm_##name##_epi32
#define BIT_OP(name) _mm_##name##_si128
ALWAYS Lanes load(const void *from) { return _mm_loadu_si128(from); }
ALWAYS void store(void *to, Lanes a) { _mm_storeu_si128(to, a); }
ALWAYS Lanes larger(Lanes a, Lanes b) { return _mm_max_epi16(a, b); }
ALWAYS Lanes mean_bytes(Lanes a, Lanes b) { return _mm_avg_epu8(a, b); }
ALWAYS int any_set(Lanes a) { return _mm_movemask_epi8(a); }
ALWAYS void leave_lanes(void) {}
#elif defined(__3dNOW_A__) && !defined(TOUCHLINE_SCALAR)
#include <mmintrin.h> /* and a few of AMD's additions to it, which the Geode has */
#define ONLY_MMX 1
typedef __m64 Lanes;
typedef Lanes __attribute__((aligned(1), may_alias)) LooseLanes;
#define OP(name) _mm_##name##_pi16
#define PAIR_OP(name) _mm_##name##_pi32
#define BIT_OP(name) _mm_##name##_si64
ALWAYS Lanes load(const void *from) { return *(const LooseLanes *)from; }
ALWAYS void store(void *to, Lanes a) { *(LooseLanes *)to = a; }
ALWAYS Lanes larger(Lanes a, Lanes b) { return (Lanes)__builtin_ia32_pmaxsw((__v4hi)a, (__v4hi)b); }
ALWAYS Lanes mean_bytes(Lanes a, Lanes b) { return (Lanes)__builtin_ia32_pavgb((__v8qi)a, (__v8qi)b); }
ALWAYS int any_set(Lanes a) { return __builtin_ia32_pmovmskb((__v8qi)a); }
ALWAYS void leave_lanes(void) { _mm_empty(); } /* MMX borrows the floating-point registers */
#endif
#ifndef ONLY_MMX
#define ONLY_MMX 0
#endif

/* A pair is two neighbouring lanes, taken as one 32-bit number. `any_set` gives the top bit of each byte. */
#ifdef OP
enum { LANES = sizeof(Lanes) / 2 };
ALWAYS Lanes every_pair(int32_t value) { return PAIR_OP(set1)(value); }
ALWAYS Lanes add(Lanes a, Lanes b) { return OP(add)(a, b); }
ALWAYS Lanes subtract(Lanes a, Lanes b) { return OP(sub)(a, b); }
ALWAYS Lanes both(Lanes a, Lanes b) { return BIT_OP(and)(a, b); }
ALWAYS Lanes exceeds(Lanes a, Lanes b) { return OP(cmpgt)(a, b); }
ALWAYS Lanes shift_up(Lanes a, int bits) { return OP(slli)(a, bits); }
ALWAYS Lanes shift_down(Lanes a, int bits) { return OP(srli)(a, bits); }
ALWAYS Lanes high_product(Lanes a, Lanes b) { return OP(mulhi)(a, b); }
ALWAYS Lanes pair_products(Lanes a, Lanes b) { return OP(madd)(a, b); }
ALWAYS Lanes add_pairs(Lanes a, Lanes b) { return PAIR_OP(add)(a, b); }
ALWAYS Lanes shift_pairs_down(Lanes a, int bits) { return PAIR_OP(srai)(a, bits); }
ALWAYS Lanes narrow(Lanes a, Lanes b) { return PAIR_OP(packs)(a, b); }
#else
enum { LANES = 8 };
typedef union { uint8_t byte[2 * LANES]; int16_t lane[LANES]; int32_t pair[LANES / 2]; } Lanes;
#define EACH(part, value) \
    Lanes out; \
    for (unsigned i = 0; i < sizeof out.part / sizeof *out.part; i++) out.part[i] = (value); \
    return out
ALWAYS Lanes load(const void *from) { Lanes a; memcpy(&a, from, sizeof a); return a; }
ALWAYS void store(void *to, Lanes a) { memcpy(to, &a, sizeof a); }
ALWAYS Lanes larger(Lanes a, Lanes b) { EACH(lane, a.lane[i] > b.lane[i] ? a.lane[i] : b.lane[i]); }
ALWAYS Lanes mean_bytes(Lanes a, Lanes b) { EACH(byte, (a.byte[i] + b.byte[i] + 1) >> 1); }
ALWAYS int any_set(Lanes a) {
    int bits = 0;
    if (a.pair[0] | a.pair[1] | a.pair[2] | a.pair[3])
        for (int i = 0; i < 2 * LANES; i++) bits |= a.byte[i] >> 7 << i;
    return bits;
}
ALWAYS void leave_lanes(void) {}
ALWAYS Lanes every_pair(int32_t value) { EACH(pair, value); }
ALWAYS Lanes add(Lanes a, Lanes b) { EACH(lane, a.lane[i] + b.lane[i]); }
ALWAYS Lanes subtract(Lanes a, Lanes b) { EACH(lane, a.lane[i] - b.lane[i]); }
ALWAYS Lanes both(Lanes a, Lanes b) { EACH(lane, a.lane[i] & b.lane[i]); }
ALWAYS Lanes exceeds(Lanes a, Lanes b) { EACH(lane, -(a.lane[i] > b.lane[i])); }
ALWAYS Lanes shift_up(Lanes a, int bits) { EACH(lane, (uint16_t)a.lane[i] << bits); }
ALWAYS Lanes shift_down(Lanes a, int bits) { EACH(lane, (uint16_t)a.lane[i] >> bits); }
ALWAYS Lanes high_product(Lanes a, Lanes b) { EACH(lane, a.lane[i] * b.lane[i] >> 16); }
ALWAYS Lanes pair_products(Lanes a, Lanes b) {
    EACH(pair, (uint32_t)(a.lane[2 * i] * b.lane[2 * i]) + a.lane[2 * i + 1] * b.lane[2 * i + 1]);
}
ALWAYS Lanes add_pairs(Lanes a, Lanes b) { EACH(pair, (uint32_t)a.pair[i] + b.pair[i]); }
ALWAYS Lanes shift_pairs_down(Lanes a, int bits) { EACH(pair, a.pair[i] >> bits); }
ALWAYS int16_t saturated(int32_t value) { return value < -32768 ? -32768 : value > 32767 ? 32767 : value; }
ALWAYS Lanes narrow(Lanes a, Lanes b) { EACH(lane, saturated(i < 4 ? a.pair[i] : b.pair[i - 4])); }
#endif

ALWAYS Lanes every(int value) { return every_pair((uint16_t)value * 0x10001u); }

/* The sums of neighbours: those of `a`, then those of `b`. */
ALWAYS Lanes fold(Lanes a, Lanes b) { return narrow(pair_products(a, every(1)), pair_products(b, every(1))); }

ALWAYS int between(int value, int least, int most) { return value < least ? least : value > most ? most : value; }

/* Without this the compiler reorders long sums, and runs out of registers. */
#ifndef OP
#define KEEP_IN_REGISTER(lanes)
#elif defined(__SSE2__)
#define KEEP_IN_REGISTER(lanes) __asm__("" : "+x"(lanes))
#else
#define KEEP_IN_REGISTER(lanes) __asm__("" : "+y"(lanes))
#endif
