// The newest values of one writer, for a reader in another process. Neither ever waits for the other.
#pragma once

#include <atomic>
#include <cstdint>

namespace touchline::darwin {

template <typename Value, uint32_t SIZE>
class Ring {
public:
    void put(const Value& value) {
        const uint32_t next = newest_.load(std::memory_order_relaxed) + 1;
        values_[next % SIZE] = value;
        newest_.store(next, std::memory_order_release);
        std::atomic_thread_fence(std::memory_order_release);
    }

    // The value put `age` before the newest. It is read again if the writer came round to it meanwhile.
    Value get(uint32_t age = 0) const {
        while (true) {
            const uint32_t index = newest_.load(std::memory_order_acquire) - age;
            const Value value = values_[index % SIZE];
            std::atomic_thread_fence(std::memory_order_acquire);
            if (newest_.load(std::memory_order_relaxed) - index < SIZE - 1) return value;
        }
    }

private:
    static_assert(std::atomic<uint32_t>::is_always_lock_free && (SIZE & (SIZE - 1)) == 0);
    std::atomic<uint32_t> newest_{0};
    Value values_[SIZE];
};

}  // namespace touchline::darwin
