// An exact kd-tree over the corrections that share one goal slot.
//
// Every cut halves an aligned power-of-two range of one slot, as in a crit-bit tree. A path from the root
// can use each bit of each slot only once, so no order of edits can make the tree deep, and it is never
// rebuilt: an edit walks one path and divides or joins at most one leaf.
#pragma once

#include <memory>
#include <optional>

#include "bucket.hpp"

namespace touchline {

// The bounding box of some corrections, and the newest of them.
struct Bounds {
    Slots low{}, high{};
    const Correction* newest = nullptr;

    void include(const Slots& other_low, const Slots& other_high, const Correction* other_newest) {
        if (!newest) *this = {other_low, other_high, other_newest};
        for (int slot = 0; slot < LANES; ++slot) {
            low[slot] = std::min(low[slot], other_low[slot]);
            high[slot] = std::max(high[slot], other_high[slot]);
        }
        if (other_newest->is_newer_than(*newest)) newest = other_newest;
    }
    void include(const Correction* correction) { include(correction->slots, correction->slots, correction); }
    void include(const Bounds& other) { include(other.low, other.high, other.newest); }

    // No correction in the box is closer than this. A 16-bit sum that wraps is still a lower bound.
    Mean least_mean(const AlignedQuery& query) const {
        uint16_t sum = 0;
#pragma GCC unroll 2
        for (int slot = 0; slot < LANES; ++slot) {
            const int16_t below = low[slot] - query.slots[slot], above = query.slots[slot] - high[slot];
            sum += std::max<int16_t>(std::max(below, above), 0) * query.weights[slot];
        }
        return sum * query.unit;
    }
};

// Parts the values that agree above `bit` by that bit.
struct Cut {
    // The axis that parts corrections whose slots are all equal.
    static constexpr int SERIAL = SLOTS;

    uint8_t axis = 0, bit = 0;

    static uint64_t value(const Correction& correction, int axis) {
        return axis == SERIAL ? correction.serial : correction.slots[axis];
    }
    // The cut at the highest bit in which two unequal values differ.
    static Cut between(int axis, uint64_t one, uint64_t other) {
        return {uint8_t(axis), uint8_t(63 - __builtin_clzll(one ^ other))};
    }
    int side(const Correction& correction) const { return value(correction, axis) >> bit & 1; }
};

class KdTree {
public:
    bool empty() const { return !root.bounds.newest; }
    void add(const Correction* correction) { root.add(correction); }
    void remove(const Correction* correction) { root.remove(correction); }

    void search(const AlignedQuery& query, Nearest& nearest) const {
        struct Visit {
            const Node* node;
            Mean least;
        };
        Visit pending[MAX_DEPTH];
        int waiting = 0;
        Visit visit{&root, root.bounds.least_mean(query)};
        for (;;) {
            const Node& node = *visit.node;
            if (nearest.is_beaten_by(visit.least, node.bounds.newest)) {
                if (node.halves) {
                    const auto& [lower, upper] = *node.halves;
                    visit = {&lower, lower.bounds.least_mean(query)};
                    Visit later{&upper, upper.bounds.least_mean(query)};
                    // On a tie the newer half goes first, so that it can rule out all its equals.
                    if (later.least < visit.least ||
                        (later.least == visit.least && upper.bounds.newest == node.bounds.newest))
                        std::swap(visit, later);
                    pending[waiting] = later;
                    waiting += later.least <= nearest.mean;
                    continue;
                }
                node.bucket.search(query, nearest);
            }
            if (waiting == 0) return;
            visit = pending[--waiting];
        }
    }

private:
    static constexpr int SLOT_BITS = 13;
    static_assert(MAX_MILLIMETRES < 1 << SLOT_BITS);
    static constexpr int MAX_DEPTH = SLOTS * SLOT_BITS + 64;

    // Either a leaf with a bucket, or a cut with two halves. Only the root can be empty.
    struct Node {
        using Halves = std::array<Node, 2>;

        Bounds bounds;
        std::unique_ptr<Halves> halves;
        Bucket bucket;
        Cut cut;

        void add(const Correction* correction) {
            if (!halves && bucket.size() == Bucket::CAPACITY) divide();
            if (!halves) {
                bucket.add(correction);
            } else if (const auto wider = cut_to_admit(*correction)) {
                auto parted = std::make_unique<Halves>();
                const int side = wider->side(*correction);
                (*parted)[side].add(correction);
                (*parted)[!side] = std::move(*this);
                *this = {(*parted)[!side].bounds, std::move(parted), {}, *wider};
            } else {
                (*halves)[cut.side(*correction)].add(correction);
            }
            bounds.include(correction);
        }

        void remove(const Correction* correction) {
            if (halves) {
                const int side = cut.side(*correction);
                Node &shrunk = (*halves)[side], &other = (*halves)[!side];
                shrunk.remove(correction);
                const bool both_leaves = !shrunk.halves && !other.halves;
                if (!shrunk.bounds.newest ||
                    (both_leaves && shrunk.bucket.size() + other.bucket.size() <= Bucket::CAPACITY / 2)) {
                    for (int index = 0; index < shrunk.bucket.size(); ++index) other.add(shrunk.bucket[index]);
                    *this = Node(std::move(other));
                    return;
                }
                bounds = shrunk.bounds;
                bounds.include(other.bounds);
            } else {
                bucket.remove(correction);
                bounds = {};
                for (int index = 0; index < bucket.size(); ++index) bounds.include(bucket[index]);
            }
        }

        // The cut to put above this node when a correction lies outside the range that its own cut halves.
        std::optional<Cut> cut_to_admit(const Correction& correction) const {
            const Correction& member = *bounds.newest;
            int axis = cut.axis;
            if (axis == Cut::SERIAL) {
                // Only equal corrections may go below a cut by serial.
                int widest = 0;
                for (int slot = 0; slot < SLOTS; ++slot) {
                    const int gap = std::abs(correction.slots[slot] - member.slots[slot]);
                    if (gap > widest) widest = gap, axis = slot;
                }
            }
            const uint64_t inside = Cut::value(member, axis), value = Cut::value(correction, axis);
            if (axis == cut.axis && (inside ^ value) >> cut.bit <= 1) return std::nullopt;
            return Cut::between(axis, inside, value);
        }

        void divide() {
            cut = best_cut();
            auto parted = std::make_unique<Halves>();
            for (int index = 0; index < bucket.size(); ++index)
                (*parted)[cut.side(*bucket[index])].add(bucket[index]);
            halves = std::move(parted);
            bucket = {};
        }

        // The cut that puts the most distance between the most pairs.
        Cut best_cut() const {
            Cut best;
            int64_t best_gain = 0;
            for (int slot = 0; slot < SLOTS; ++slot) {
                if (bounds.low[slot] == bounds.high[slot]) continue;
                const Cut candidate = Cut::between(slot, bounds.low[slot], bounds.high[slot]);
                int counts[2] = {}, sums[2] = {};
                for (int index = 0; index < bucket.size(); ++index) {
                    const int side = candidate.side(*bucket[index]);
                    counts[side] += 1;
                    sums[side] += bucket[index]->slots[slot];
                }
                // A shift drops the outer slots first, and a cut outside the overlap rules nothing out.
                const int use = SLOTS - std::abs(slot - SLOTS / 2);
                const int64_t gain = int64_t(sums[1] * counts[0] - sums[0] * counts[1]) * use;
                if (gain > best_gain) best_gain = gain, best = candidate;
            }
            if (best_gain > 0) return best;
            uint64_t differing = 0;
            for (int index = 0; index < bucket.size(); ++index)
                differing |= bucket[index]->serial ^ bucket[0]->serial;
            return Cut::between(Cut::SERIAL, 0, differing);
        }
    };

    Node root;
};

}  // namespace touchline
