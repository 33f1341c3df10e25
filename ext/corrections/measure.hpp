// The distance between two states: Algorithm 3 of Mericli et al., in whole millimetres.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <tuple>

namespace touchline {

constexpr int SLOTS = 15;
constexpr int LANES = 16;  // The slots and one spare, which fills a vector.
constexpr int GOAL_BEHIND_RIGHT = -1;
constexpr int GOAL_BEHIND_LEFT = SLOTS;
constexpr int MAX_MILLIMETRES = 5000;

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

    bool is_newer_than(const Correction& other) const {
        return std::tie(order, serial) > std::tie(other.order, other.serial);
    }
};

// A state shifted onto the slots of the corrections that share one goal slot. Against those, the measure
// is a weighted L1 distance.
struct AlignedQuery {
    Slots slots{};
    Slots weights{};  // 0 outside the overlap, 2 at the goal slot, otherwise 1.
    int first, end;   // The overlap.
    int doubled;      // The slot that counts twice; outside the overlap when the goal is behind.
    Mean unit;        // What one millimetre of the sum adds to the mean.

    AlignedQuery(const Slots& state, int goal_slot, int stored_goal_slot) : doubled(stored_goal_slot) {
        const int shift = stored_goal_slot - goal_slot;
        first = std::max(0, shift);
        end = std::min(SLOTS, SLOTS + shift);
        for (int slot = first; slot < end; ++slot) {
            slots[slot] = state[slot - shift];
            weights[slot] = slot == doubled ? 2 : 1;
        }
        unit = MEAN_PER_MILLIMETRE / (end - first + !is_behind(goal_slot));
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
};

}  // namespace touchline
