// The corrections in one leaf of a kd-tree. Every `box` here is the leaf's, which holds them all.
#pragma once

#include <vector>

#include "sieve.hpp"

namespace touchline {

// Sorted by slots and then newest first, so that a search can skip the older of equal corrections.
using Members = std::vector<const Correction*>;

class Bucket {
public:
    // With vectors, sieving a leaf is cheap beside the cost of testing boxes. Without, there is no sieve.
    static constexpr int CAPACITY = HAS_VECTORS ? 256 : 16;

    Bucket() = default;
    Bucket(Members all, const Bounds& box) : members(std::move(all)) {
        if constexpr (HAS_VECTORS) {
            coarseness = Sketch::coarseness_for(box);
            sketches.reserve(members.capacity());
            for (const Correction* member : members) sketches.emplace_back(member->slots, box, coarseness);
        }
    }

    int size() const { return int(members.size()); }
    // Finer steps let fewer corrections through, so a narrow leaf may hold more.
    bool is_full() const { return size() >= (HAS_VECTORS && coarseness < 4 ? 4 * CAPACITY : CAPACITY); }
    auto begin() const { return members.begin(); }
    auto end() const { return members.end(); }

    Members with(const Members& more) const {
        Members all(members.size() + more.size());
        std::merge(begin(), end(), more.begin(), more.end(), all.begin(), comes_before);
        return all;
    }

    Members without(const Correction* correction) const {
        Members rest = members;
        rest.erase(std::find(rest.begin(), rest.end(), correction));
        return rest;
    }

    void add_inside(const Bounds& box, const Correction* correction) {
        const auto index = std::lower_bound(begin(), end(), correction, comes_before) - begin();
        // Room first, so that running out of memory cannot leave the two lists unequal.
        if (members.size() == members.capacity()) members.reserve(size() + size() / 8 + 1);
        if constexpr (HAS_VECTORS) {
            sketches.reserve(members.capacity());
            sketches.emplace(sketches.begin() + index, correction->slots, box, coarseness);
        }
        members.insert(begin() + index, correction);
    }

    void remove(const Correction* correction) {
        const auto place = std::find(begin(), end(), correction);
        if constexpr (HAS_VECTORS) sketches.erase(sketches.begin() + (place - begin()));
        members.erase(place);
    }

    void search(const AlignedQuery& query, const Bounds& box, Mean to_box, Nearest& nearest) const {
        if constexpr (HAS_VECTORS) {
            const Sieve sieve(query, box, coarseness);
            const Sketch *const first = sketches.data(), *const last = first + size();
            int limit = sieve.limit(nearest.mean - to_box);
            for (const Sketch* close = first; (close = sieve.find(close, last, limit)) != last;) {
                const int index = int(close - first);
                if (nearest.offer(query, members[index])) limit = sieve.limit(nearest.mean - to_box);
                close = first + next_unequal(index);
            }
        } else {
            for (const Correction* member : members) nearest.offer(query, member);
        }
    }

private:
    static bool comes_before(const Correction* one, const Correction* other) {
        return one->slots == other->slots ? one->is_newer_than(*other) : one->slots < other->slots;
    }

    int next_unequal(int index) const {
        const auto is_equal = [&](const Correction* other) { return other->slots == members[index]->slots; };
        const int next = index + 1;
        if (next == size() || sketches[next].steps != sketches[index].steps || !is_equal(members[next])) return next;
        return int(std::partition_point(begin() + next, end(), is_equal) - begin());
    }

    Members members;
    std::vector<Sketch> sketches;  // In the order of the members.
    int coarseness = 0;
};

}  // namespace touchline
