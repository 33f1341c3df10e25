// A first look at the corrections in a box, with their distances in single bytes. It may let a distant
// correction through to the exact measure, but never holds back a close one.
#pragma once

#include "bounds.hpp"

#ifdef __SSE2__
#include <emmintrin.h>
#endif

namespace touchline {

// A point in a box, in steps of 2^coarseness mm from its low corner.
struct alignas(16) Sketch {
    using Bytes = std::array<uint8_t, LANES>;

    Bytes steps;

    // The finest steps that span the box, so that a tight cluster is sieved as well as a wide one.
    static int coarseness_for(const Bounds& box) {
        int widest = 0, coarseness = 0;
        for (int lane = 0; lane < LANES; ++lane) widest = std::max(widest, box.high[lane] - box.low[lane]);
        while (widest >> coarseness > UINT8_MAX) ++coarseness;
        return coarseness;
    }

    // A point outside the box is moved to the nearest one inside.
    Sketch(const Slots& slots, const Bounds& box, int coarseness) {
#pragma GCC unroll 1  // Left as loops, this one and those below become a few vector instructions.
        for (int lane = 0; lane < LANES; ++lane) {
            const int16_t offset = slots[lane] - box.low[lane], width = box.high[lane] - box.low[lane];
            steps[lane] = uint8_t(std::min(std::max<int16_t>(offset, 0), width) >> coarseness);
        }
    }
};

// An L1 distance is the distance to the box plus the distance inside it. The sieve estimates the second.
class Sieve {
public:
    Sieve(const AlignedQuery& query, const Bounds& box, int coarseness)
        : wanted(query.slots, box, coarseness), query(query), coarseness(coarseness) {
#pragma GCC unroll 1
        for (int lane = 0; lane < LANES; ++lane) {
            overlap[lane] = uint8_t(-query.counted[lane]);
            wanted.steps[lane] &= overlap[lane];
        }
    }

    // The most steps that a mean of `inside` can show as. Rounding adds under a step to each term.
    int limit(Mean inside) const {
        return (inside / query.unit + ((1 << coarseness) - 1) * query.terms) >> coarseness;
    }

    // The first sketch within the limit, or `last`.
    const Sketch* find(const Sketch* sketch, const Sketch* last, int limit) const {
#ifdef __SSE2__
        for (; last - sketch >= 4; sketch += 4) {
            const __m128i within = _mm_cmplt_epi32(steps_to_four(sketch), _mm_set1_epi32(limit + 1));
            if (const int bits = _mm_movemask_epi8(within)) return sketch + __builtin_ctz(bits) / 4;
        }
#endif
        while (sketch != last && steps_to(*sketch) > limit) ++sketch;
        return sketch;
    }

private:
#ifdef __SSE2__
    __m128i steps_to_four(const Sketch* stored) const {
        const auto load = [](const Sketch::Bytes& bytes) { return *reinterpret_cast<const __m128i*>(&bytes); };
        const auto half_sums = [&](int index) {
            return _mm_sad_epu8(load(stored[index].steps) & load(overlap), load(wanted.steps));
        };
        const __m128i halves = _mm_packs_epi32(_mm_packs_epi32(half_sums(0), half_sums(1)),
                                               _mm_packs_epi32(half_sums(2), half_sums(3)));
        return _mm_madd_epi16(halves, _mm_set1_epi16(1));
    }
#endif

    int steps_to(const Sketch& stored) const {
        int sum = 0;
#pragma GCC unroll 1
        for (int lane = 0; lane < LANES; ++lane)
            sum += std::abs(uint8_t(stored.steps[lane] & overlap[lane]) - wanted.steps[lane]);
        return sum;
    }

    Sketch wanted;
    alignas(16) Sketch::Bytes overlap;
    const AlignedQuery& query;
    int coarseness;
};

}  // namespace touchline
