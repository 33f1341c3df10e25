// Dynamixel protocol 1.0: FF FF id length code parameters checksum.
#pragma once

#include <cstdint>
#include <cstring>

namespace touchline::darwin {

constexpr uint8_t BOARD = 200, BROADCAST = 254;
constexpr int LONGEST_REPLY = 64;  // parameters; nothing longer is ever asked for

// Instructions that leave together, in one write.
class Outbox {
public:
    const uint8_t* data() const { return bytes_; }
    int size() const { return size_; }

    void begin_write(uint8_t id, uint8_t address) { begin(id, 0x03), byte(address); }
    // Each servo's id and `count` bytes follow.
    void begin_sync_write(uint8_t address, uint8_t count) { begin(BROADCAST, 0x83), byte(address), byte(count); }
    void begin_bulk_read() { begin(BROADCAST, 0x92), byte(0); }
    void ask(uint8_t id, uint8_t address, uint8_t count) { byte(count), byte(id), byte(address); }

    void byte(int value) { bytes_[size_++] = uint8_t(value); }
    void word(int value) { byte(value), byte(value >> 8); }

    void end() {
        bytes_[start_ + 3] = uint8_t(size_ - start_ - 3);
        unsigned sum = 0;
        for (int index = start_ + 2; index < size_; ++index) sum += bytes_[index];
        byte(~sum);
    }

private:
    void begin(uint8_t id, uint8_t code) { start_ = size_, word(0xFFFF), byte(id), byte(0), byte(code); }

    uint8_t bytes_[512];
    int size_ = 0, start_ = 0;
};

struct Reply {
    uint8_t id, errors;
    int count;
    const uint8_t* data;
};

// Finds replies in a stream that may be cut anywhere and may hold noise.
class Inbox {
public:
    uint8_t* space() { return bytes_ + size_; }
    int room() const { return int(sizeof bytes_) - size_; }

    // Takes `count` bytes that were put into `space`. Calls `garbled` once for each stretch that is no reply.
    template <typename Heard, typename Garbled>
    void take(int count, Heard heard, Garbled garbled) {
        size_ += count;
        int at = 0;
        while (size_ - at >= 6) {
            const uint8_t* packet = bytes_ + at;
            const int length = packet[3];
            if (packet[0] == 0xFF && packet[1] == 0xFF && packet[2] < BROADCAST && length >= 2 &&
                length <= LONGEST_REPLY + 2) {
                if (size_ - at < length + 4) break;
                unsigned sum = 0;
                for (int index = 2; index < length + 4; ++index) sum += packet[index];
                if ((sum & 0xFF) == 0xFF && packet[4] < 0x80) {
                    heard(Reply{packet[2], packet[4], length - 2, packet + 5});
                    at += length + 4, lost_ = false;
                    continue;
                }
                lost_ = false;  // a packet of its own, even straight after another bad one
            }
            // Only one byte is dropped: a false header may hide the start of a true one.
            if (!lost_) garbled();
            lost_ = true, ++at;
        }
        std::memmove(bytes_, bytes_ + at, size_ -= at);
    }

private:
    uint8_t bytes_[1024];
    int size_ = 0;
    bool lost_ = false;
};

}  // namespace touchline::darwin
