// An exact kd-tree over the corrections that share one goal slot.
//
// Every cut halves an aligned power-of-two range of one slot, as in a crit-bit tree. A path from the root
// can use each bit of each slot only once, so no order of edits can make the tree deep, and it is never
// rebuilt: an edit walks one path and divides or joins only the leaves at its end.
#pragma once

#include <memory>
#include <optional>

#include "bucket.hpp"

namespace touchline {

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
                node.bucket.search(query, node.bounds, visit.least, nearest);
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

        static Node leaf(Members members) {
            Node node;
            for (const Correction* member : members) node.bounds.include(member);
            node.bucket = Bucket(std::move(members), node.bounds);
            return node;
        }

        void add(const Correction* correction, bool may_divide = true) {
            const bool divides = may_divide && !halves && bucket.is_full();
            if (divides) divide();
            if (!halves && bounds.contains(correction->slots)) {
                bucket.add_inside(bounds, correction);
            } else if (!halves) {
                *this = leaf(bucket.with({correction}));
            } else if (const auto wider = cut_to_admit(*correction)) {
                auto parted = std::make_unique<Halves>();
                const int side = wider->side(*correction);
                (*parted)[side].add(correction);
                (*parted)[!side] = std::move(*this);
                *this = {(*parted)[!side].bounds, std::move(parted), {}, *wider};
            } else {
                (*halves)[cut.side(*correction)].add(correction, !divides);
            }
            bounds.include(correction);
        }

        void remove(const Correction* correction) {
            if (!halves) {
                // A box that is too large is still right, so it shrinks only each time that the leaf halves.
                if (correction == bounds.newest || (bucket.size() & (bucket.size() - 1)) == 0)
                    *this = leaf(bucket.without(correction));
                else
                    bucket.remove(correction);
                return;
            }
            const int side = cut.side(*correction);
            Node &shrunk = (*halves)[side], &other = (*halves)[!side];
            shrunk.remove(correction);
            const bool both_leaves = !shrunk.halves && !other.halves;
            if (!shrunk.bounds.newest) {
                *this = Node(std::move(other));
            } else if (both_leaves && shrunk.bucket.size() + other.bucket.size() <= Bucket::CAPACITY / 2) {
                *this = leaf(other.bucket.with({shrunk.bucket.begin(), shrunk.bucket.end()}));
            } else {
                bounds = shrunk.bounds;
                bounds.include(other.bounds);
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
            bounds = {};  // A cut needs the tight box.
            for (const Correction* member : bucket) bounds.include(member);
            cut = best_cut();
            Members sides[2];
            for (const Correction* member : bucket) sides[cut.side(*member)].push_back(member);
            halves.reset(new Halves{leaf(std::move(sides[0])), leaf(std::move(sides[1]))});
            bucket = {};
        }

        // The cut that puts the most distance between the most pairs.
        Cut best_cut() const {
            Cut best;
            int64_t best_gain = 0;
            for (int slot = 0; slot < SLOTS; ++slot) {
                if (bounds.low[slot] == bounds.high[slot]) continue;
                const Cut candidate = Cut::between(slot, bounds.low[slot], bounds.high[slot]);
                int64_t counts[2] = {}, sums[2] = {};
                for (const Correction* member : bucket) {
                    const int side = candidate.side(*member);
                    counts[side] += 1;
                    sums[side] += member->slots[slot];
                }
                const int64_t gain = (sums[1] * counts[0] - sums[0] * counts[1]) * expected_weight(slot);
                if (gain > best_gain) best_gain = gain, best = candidate;
            }
            if (best_gain > 0) return best;
            uint64_t differing = 0;
            for (const Correction* member : bucket) differing |= member->serial ^ bounds.newest->serial;
            return Cut::between(Cut::SERIAL, 0, differing);
        }

        // A slot far from the goal slot is often outside the overlap, where a cut rules nothing out.
        int expected_weight(int slot) const {
            const int goal_slot = bounds.newest->goal_slot;
            if (is_behind(goal_slot)) return 1;
            return slot == goal_slot ? 2 * SLOTS : SLOTS - std::abs(slot - goal_slot);
        }
    };

    Node root;
};

}  // namespace touchline
