// The board and the servos: what is asked of them, and what is known of them from their replies.
#pragma once

#include "joints.hpp"
#include "packets.hpp"

namespace touchline::darwin {

// A copy of one device's registers, as far as they have been read.
struct Device {
    uint8_t table[LONGEST_REPLY] = {};
    uint8_t errors = 0;
    int unanswered = 0;     // requests in a row
    bool surveyed = false;  // the whole table has been read since `Bus::forget`

    int word(int address) const { return table[address] | table[address + 1] << 8; }
};

struct Board : Device {
    enum { MODEL = 0, POWER = 24, PANEL = 25, HEAD_LIGHT = 26, EYE_LIGHT = 28, BUTTONS = 30 };
    enum { GYRO_Z = 38, GYRO_Y = 40, GYRO_X = 42, FORCE_X = 44, FORCE_Y = 46, FORCE_Z = 48, VOLTAGE = 50, END };
    enum { START_BUTTON = 2 };
    bool fresh = false;  // it answered since the last cycle

    bool is_known_model() const { return word(MODEL) == 0x7300 || word(MODEL) == 0x7400; }
};

struct Servo : Device {
    enum { MODEL = 0, FIRMWARE = 2, REPLY_DELAY = 5, LEAST = 6, MOST = 8, TORQUE = 24, D_GAIN = 26, P_GAIN = 28 };
    enum { GOAL = 30, TORQUE_LIMIT = 34, POSITION = 36, TEMPERATURE = 43, END };
    enum { OVERHEATED = 1 << 2, OVERLOADED = 1 << 5 };
    int heat = 0;        // the lower of the last two temperatures, so that one stray reading stops no game
    int limp_reads = 0;  // in a row

    bool has_torque() const { return table[TORQUE] && word(TORQUE_LIMIT); }
};

struct Lights {
    uint16_t head = 0, eyes = 0;  // red + 32 green + 1024 blue
    uint8_t panel = 0;
};

class Bus {
public:
    Board board;
    Servo servos[JOINTS];
    double noise = 0;  // the share of garbled replies, among about the last 250
    uint32_t garbled = 0;

    template <typename Test>
    JointSet servos_where(Test test) const {
        JointSet found = 0;
        for (int joint = 0; joint < JOINTS; ++joint) found |= JointSet(bool(test(servos[joint]))) << joint;
        return found;
    }

    void forget_servos() {
        for (Servo& servo : servos) servo.surveyed = false, servo.unanswered = 0;
    }

    void hear(const Reply& reply) {
        noise -= noise * NOISE_WEIGHT;
        // A reply does not say where its bytes belong, so each kind of request has a length of its own.
        if (reply.id == BOARD && (reply.count == Board::END || reply.count == Board::END - Board::POWER)) {
            store(board, reply, Board::END - reply.count);
            board.fresh = true;
        } else if (reply.id >= 1 && reply.id <= JOINTS) {
            Servo& servo = servos[reply.id - 1];
            if (reply.count == 2) return store(servo, reply, Servo::POSITION);
            if (reply.count != Servo::END && reply.count != Servo::END - Servo::TORQUE) return;
            const int earlier = servo.table[Servo::TEMPERATURE];
            store(servo, reply, Servo::END - reply.count);
            servo.heat = std::min<int>(earlier, servo.table[Servo::TEMPERATURE]);
            servo.limp_reads = servo.has_torque() ? 0 : std::min(servo.limp_reads + 1, 2);
        }
    }

    void hear_noise() { noise += (1 - noise) * NOISE_WEIGHT, ++garbled; }

    // The board comes first in each bulk read, since a silent device mutes those after it.
    void survey(Outbox& out, bool with_a_servo) {
        out.begin_bulk_read();
        ask(out, board, BOARD, 0, Board::END);
        if (with_a_servo) ask(out, servos[next_turn()], 0, Servo::END);
        out.end();
    }

    // Every position, and the health of one servo in turn.
    void read(Outbox& out) {
        out.begin_bulk_read();
        ask(out, board, BOARD, Board::POWER, Board::END);
        const int examined = next_turn();
        for (int joint = 0; joint < JOINTS; ++joint) {
            if (joint == examined)
                ask(out, servos[joint], Servo::TORQUE, Servo::END);
            else
                ask(out, servos[joint], Servo::POSITION, Servo::POSITION + 2);
        }
        out.end();
    }

    // The board answers this, so no bulk read may follow it in the same cycle: the wire is half duplex.
    void switch_on(Outbox& out, const Lights& lights) const {
        out.begin_write(BOARD, Board::POWER);
        out.byte(1), out.byte(lights.panel), out.word(lights.head), out.word(lights.eyes);
        out.end();
    }

    bool shows(const Lights& lights) const {
        return board.table[Board::PANEL] == lights.panel && board.word(Board::HEAD_LIGHT) == lights.head &&
               board.word(Board::EYE_LIGHT) == lights.eyes;
    }

    void move(Outbox& out, JointSet joints, const Ticks& goals, const Gains& gains) const {
        sync_write(out, joints, Servo::P_GAIN, 4, [&](int joint) { aim(out, joint, goals, gains); });
    }

    // The goal goes first, so that the torque never finds an old one.
    void engage(Outbox& out, JointSet joints, const Ticks& goals, const Gains& gains, int i_gain, int d_gain) {
        sync_write(out, joints, Servo::D_GAIN, 10, [&](int joint) {
            out.byte(d_gain), out.byte(i_gain), aim(out, joint, goals, gains);
            out.word(0), out.word(1023);  // no limit of speed or torque
            servos[joint].limp_reads = 0;
        });
        sync_write(out, joints, Servo::TORQUE, 1, [&](int) { out.byte(1); });
    }

private:
    static constexpr double NOISE_WEIGHT = 1.0 / 250;

    static void store(Device& device, const Reply& reply, int address) {
        std::memcpy(device.table + address, reply.data, reply.count);
        device.errors = reply.errors, device.unanswered = 0, device.surveyed |= address == 0;
    }

    static void ask(Outbox& out, Device& device, int id, int first, int end) {
        out.ask(id, first, end - first);
        device.unanswered = std::min(device.unanswered + 1, 1000);
    }

    void ask(Outbox& out, Servo& servo, int first, int end) { ask(out, servo, int(&servo - servos) + 1, first, end); }

    template <typename Fill>
    static void sync_write(Outbox& out, JointSet joints, int address, int count, Fill fill) {
        if (!joints) return;
        out.begin_sync_write(address, count);
        for (int joint = 0; joint < JOINTS; ++joint)
            if (has(joints, joint)) out.byte(joint + 1), fill(joint);
        out.end();
    }

    // A servo ignores a goal beyond its own limits, rather than going as far as it may.
    void aim(Outbox& out, int joint, const Ticks& goals, const Gains& gains) const {
        const Servo& servo = servos[joint];
        out.byte(gains[joint]), out.byte(0);
        out.word(std::clamp(int(goals[joint] + 0.5), servo.word(Servo::LEAST), servo.word(Servo::MOST)));
    }

    int next_turn() { return turn_ = (turn_ + 1) % JOINTS; }

    int turn_ = JOINTS - 1;
};

}  // namespace touchline::darwin
