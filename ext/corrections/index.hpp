// The most similar correction to a state, from one kd-tree per goal slot.
#pragma once

#include <cmath>
#include <map>
#include <stdexcept>
#include <string>

#include "kd_tree.hpp"

namespace touchline {

class CorrectionIndex {
public:
    struct Match {
        int64_t id;
        double similarity;
    };

    CorrectionIndex(double scale, double k, double threshold, int min_overlap)
        : scale(scale), k(k), max_shift(SLOTS - min_overlap) {
        if (!(std::isfinite(scale) && scale > 0))
            throw std::invalid_argument("scale must be a finite number of metres above 0");
        if (!(std::isfinite(k) && k > 0)) throw std::invalid_argument("k must be a finite number above 0");
        if (!(threshold >= 0 && threshold < 1))
            throw std::invalid_argument("threshold must be at least 0 and below 1");
        // Bisect, rather than invert the formula, so that the radius agrees with it to the last unit.
        for (Mean outside = MAX_MILLIMETRES * MEAN_PER_MILLIMETRE + 1; outside - radius > 1;) {
            const Mean middle = radius + (outside - radius) / 2;
            (similarity(middle) > threshold ? radius : outside) = middle;
        }
    }

    size_t size() const { return corrections.size(); }
    bool contains(int64_t id) const { return corrections.count(id); }

    void add(int64_t id, Slots slots, int goal_slot, std::optional<int64_t> order) {
        slots[GOAL_LANE] = is_behind(goal_slot) ? 0 : slots[goal_slot];
        // At the top of the range the serial still makes the later one newer.
        const int64_t next_order = highest_order + (highest_order < INT64_MAX);
        const auto [entry, is_new] =
            corrections.try_emplace(id, Correction{slots, id, order.value_or(next_order), additions, goal_slot});
        if (!is_new) throw std::invalid_argument("correction " + std::to_string(id) + " is already in the index");
        try {
            set_active(entry->second, true);
        } catch (const std::bad_alloc&) {
            corrections.erase(entry);
            throw;
        }
        highest_order = std::max(highest_order, entry->second.order);
        ++additions;
    }

    // False when there is no such correction.
    bool remove(int64_t id) {
        const auto entry = corrections.find(id);
        if (entry == corrections.end()) return false;
        set_active(entry->second, false);
        corrections.erase(entry);
        return true;
    }

    // An inactive correction is kept, but never matches. False when there is no such correction.
    bool set_active(int64_t id, bool active) {
        const auto entry = corrections.find(id);
        if (entry != corrections.end()) set_active(entry->second, active);
        return entry != corrections.end();
    }

    std::optional<Match> match(const Slots& slots, int goal_slot) const {
        const Nearest nearest = search(slots, goal_slot);
        if (!nearest.correction) return std::nullopt;
        return Match{nearest.correction->id, similarity(nearest.mean)};
    }

private:
    static int tree_number(int goal_slot) { return goal_slot - GOAL_BEHIND_RIGHT; }

    void set_active(Correction& correction, bool active) {
        if (correction.active == active) return;
        KdTree& tree = trees[tree_number(correction.goal_slot)];
        active ? tree.add(&correction) : tree.remove(&correction);
        correction.active = active;
    }

    double similarity(Mean mean) const {
        const double difference = mean / (MEAN_PER_MILLIMETRE * 1000.0) / scale;
        return std::exp(-k * difference * difference);
    }

    Nearest search(const Slots& slots, int goal_slot) const {
        Nearest nearest{radius};
        const int steps = is_behind(goal_slot) ? 0 : 2 * max_shift;
        // Shifts 0, 1, -1, 2, ...: an early close match prunes the later trees.
        for (int step = 0; step <= steps; ++step) {
            const int stored = goal_slot + (step % 2 ? (step + 1) / 2 : -step / 2);
            if (step > 0 && (stored < 0 || stored >= SLOTS)) continue;
            const KdTree& tree = trees[tree_number(stored)];
            if (!tree.empty()) tree.search(AlignedQuery(slots, goal_slot, stored), nearest);
        }
        return nearest;
    }

    double scale, k;
    int max_shift;
    Mean radius = 0;  // The largest mean whose similarity is above the threshold.
    int64_t highest_order = 0;
    uint64_t additions = 0;
    // Not a hash table, which stalls when it grows and never shrinks. The trees point into it.
    std::map<int64_t, Correction> corrections;
    std::array<KdTree, SLOTS + 2> trees;
};

}  // namespace touchline
