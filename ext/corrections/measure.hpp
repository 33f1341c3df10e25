// The distance between two states: Algorithm 3 of Mericli et al., in whole millimetres.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <tuple>

namespace touchline {

constexpr int SLOTS = 15;
constexpr int GOAL_LANE = SLOTS;  // Repeats the goal slot, which so counts twice. 0 when the goal is behind.
constexpr int LANES = SLOTS + 1;
constexpr int GOAL_BEHIND_RIGHT = -1;
constexpr int GOAL_BEHIND_LEFT = SLOTS;
constexpr int MAX_MILLIMETRES = 5000;

#if (defined(__SSE2__) || defined(__ARM_NEON)) && !defined(TOUCHLINE_SCALAR)
constexpr bool HAS_VECTORS = true;
#else
constexpr bool HAS_VECTORS = false;
#endif

using Slots = std::array<int16_t, LANES>;

// A mean difference, in units of 1/720720 mm. Every count of terms from 1 to 16 divides that number, so
// means over different overlaps compare exactly, and the largest mean still fits 32 bits.
using Mean = uint32_t;
constexpr Mean MEAN_PER_MILLIMETRE = 720720;

constexpr bool is_behind(int goal_slot) {
    return goal_slot == GOAL_BEHIND_RIGHT || goal_slot == GOAL_BEHIND_LEFT;
}

struct Correction {
    Slots slots;
    int64_t id;
    int64_t order;
    uint64_t serial;  // Counts additions, so it is unique and settles equal orders.
    int goal_slot;
    bool active = false;  // Whether it is in its tree.

    bool is_newer_than(const Correction& other) const {
        return std::tie(order, serial) > std::tie(other.order, other.serial);
    }
};

// A state shifted onto the slots of the corrections that share one goal slot. Against those, the measure
// is an L1 distance over some of the lanes.
struct AlignedQuery {
    Slots slots{};
    Slots counted{};  // 1 in the overlap and the goal lane, otherwise 0.
    int first, end;   // The overlap.
    int terms;
    Mean unit;  // What one millimetre of the sum adds to the mean.

    AlignedQuery(const Slots& state, int goal_slot, int stored_goal_slot) {
        const int shift = stored_goal_slot - goal_slot;
        first = std::max(0, shift);
        end = std::min(SLOTS, SLOTS + shift);
        for (int slot = first; slot < end; ++slot) {
            slots[slot] = state[slot - shift];
            counted[slot] = 1;
        }
        slots[GOAL_LANE] = is_behind(goal_slot) ? 0 : state[goal_slot];
        counted[GOAL_LANE] = 1;
        terms = end - first + !is_behind(goal_slot);
        unit = MEAN_PER_MILLIMETRE / terms;
    }

    // The mean of `gap(lane)`, a distance in millimetres.
    template <typename Function>
    Mean mean_of(Function gap) const {
        uint32_t sum = 0;
        if constexpr (HAS_VECTORS) {
#pragma GCC unroll 2  // Left as a loop, this becomes a few vector instructions.
            for (int lane = 0; lane < LANES; ++lane) sum += int16_t(gap(lane)) * counted[lane];
        } else {
            sum = gap(GOAL_LANE);
            for (int slot = first; slot < end; ++slot) sum += gap(slot);
        }
        return sum * unit;
    }
};

// The best correction so far. Until there is one, `mean` is the largest that the threshold allows.
struct Nearest {
    Mean mean;
    const Correction* correction = nullptr;

    bool is_beaten_by(Mean other_mean, const Correction* other) const {
        if (other_mean != mean) return other_mean < mean;
        return !correction || other->is_newer_than(*correction);
    }

    bool offer(const AlignedQuery& query, const Correction* other) {
        const Mean other_mean =
            query.mean_of([&](int lane) { return std::abs(int16_t(other->slots[lane] - query.slots[lane])); });
        if (!is_beaten_by(other_mean, other)) return false;
        *this = {other_mean, other};
        return true;
    }
};

}  // namespace touchline
