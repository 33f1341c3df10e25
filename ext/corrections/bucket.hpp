// The corrections in one leaf of a kd-tree, laid out so that a vector compares many of them at once.
#pragma once

#include <vector>

#include "measure.hpp"

namespace touchline {

#if defined(__SSE2__) || defined(__ARM_NEON)
constexpr bool HAS_VECTORS = true;
#else
constexpr bool HAS_VECTORS = false;
#endif

class Bucket {
public:
    static constexpr int CAPACITY = HAS_VECTORS ? 128 : 32;

    int size() const { return count; }
    const Correction* operator[](int index) const { return blocks[index / WIDTH].members[index % WIDTH]; }

    void add(const Correction* correction) {
        if (count % WIDTH == 0) {
            blocks.reserve(blocks.size() + 1);
            blocks.emplace_back();
        }
        put(count++, correction);
    }

    void remove(const Correction* correction) {
        int index = 0;
        while ((*this)[index] != correction) ++index;
        put(index, (*this)[--count]);
        if (count % WIDTH == 0) {
            blocks.pop_back();
            blocks.shrink_to_fit();
        }
    }

    void search(const AlignedQuery& query, Nearest& nearest) const {
        int left = count;
        for (const Block& block : blocks) {
            const int used = std::min(left, WIDTH);
            left -= used;
            if constexpr (HAS_VECTORS) {
                block.offer_close(used, query, nearest);
            } else {
                for (int lane = 0; lane < used; ++lane) block.offer(lane, query, nearest);
            }
        }
    }

private:
    static constexpr int WIDTH = 16;

    struct Block {
        alignas(32) int16_t slots[SLOTS][WIDTH];
        const Correction* members[WIDTH];

        void offer(int lane, const AlignedQuery& query, Nearest& nearest) const {
            uint32_t sum = 0;
            for (int slot = query.first; slot < query.end; ++slot)
                sum += std::abs(slots[slot][lane] - query.slots[slot]) * query.weights[slot];
            const Mean mean = sum * query.unit;
            if (nearest.is_beaten_by(mean, members[lane])) nearest = {mean, members[lane]};
        }

        // A 16-bit sum may wrap, but that only makes it smaller, so no close correction is missed.
        // The pragmas keep the lanes as loops, which the compiler turns into vectors.
        void offer_close(int used, const AlignedQuery& query, Nearest& nearest) const {
            uint16_t sums[WIDTH] = {};
            const auto add_slot = [&](int slot) {
#pragma GCC unroll 2
                for (int lane = 0; lane < WIDTH; ++lane)
                    sums[lane] += std::abs(int16_t(slots[slot][lane] - query.slots[slot]));
            };
            if (!is_behind(query.doubled)) add_slot(query.doubled);
            for (int slot = query.first; slot < query.end; ++slot) add_slot(slot);
            uint16_t least = UINT16_MAX;
#pragma GCC unroll 2
            for (int lane = 0; lane < WIDTH; ++lane) least = std::min(least, sums[lane]);
            if (least * query.unit > nearest.mean) return;
            for (int lane = 0; lane < used; ++lane)
                if (sums[lane] * query.unit <= nearest.mean) offer(lane, query, nearest);
        }
    };

    void put(int index, const Correction* correction) {
        Block& block = blocks[index / WIDTH];
        block.members[index % WIDTH] = correction;
        for (int slot = 0; slot < SLOTS; ++slot) block.slots[slot][index % WIDTH] = correction->slots[slot];
    }

    std::vector<Block> blocks;
    int count = 0;
};

}  // namespace touchline
