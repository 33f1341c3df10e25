// The bounding box of some corrections, and the newest of them.
#pragma once

#include "measure.hpp"

namespace touchline {

struct Bounds {
    Slots low{}, high{};
    const Correction* newest = nullptr;

    void include(const Slots& other_low, const Slots& other_high, const Correction* other_newest) {
        if (!newest) *this = {other_low, other_high, other_newest};
        for (int lane = 0; lane < LANES; ++lane) {
            low[lane] = std::min(low[lane], other_low[lane]);
            high[lane] = std::max(high[lane], other_high[lane]);
        }
        if (other_newest->is_newer_than(*newest)) newest = other_newest;
    }
    void include(const Correction* correction) { include(correction->slots, correction->slots, correction); }
    void include(const Bounds& other) { include(other.low, other.high, other.newest); }

    bool contains(const Slots& slots) const {
        for (int lane = 0; lane < LANES; ++lane)
            if (slots[lane] < low[lane] || slots[lane] > high[lane]) return false;
        return newest;
    }

    // No correction in the box is closer than this.
    Mean least_mean(const AlignedQuery& query) const {
        return query.mean_of([&](int lane) {
            const int16_t below = low[lane] - query.slots[lane], above = query.slots[lane] - high[lane];
            return std::max<int16_t>(std::max(below, above), 0);
        });
    }
};

}  // namespace touchline
