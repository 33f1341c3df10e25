// One 8 ms cycle: take the replies to the last one, work out the goals, send them with the next requests.
// Replies arrive while the cycle sleeps, so it never waits for one, and the period is the only timeout.
#pragma once

#include "health.hpp"
#include "mover.hpp"
#include "port.hpp"
#include "ring.hpp"

namespace touchline::darwin {

constexpr uint32_t HISTORY = 32;  // reports that can be looked back on; a quarter of a second

struct Exchange {
    Ring<Order, 8> orders;
    Ring<Report, 2 * HISTORY> reports;
};

struct CycleSettings {
    std::string device;
    GaitSettings gait;
    Ticks offsets;
    std::vector<Script> scripts;
    double gyro_scale, lens_pitch;
};

class Cycle {
public:
    Cycle(const CycleSettings& settings, Exchange& exchange)
        : exchange_(exchange),
          offsets_(settings.offsets),
          i_gain_(int(settings.gait.i_gain)),
          d_gain_(int(settings.gait.d_gain)),
          port_(settings.device),
          inertial_(settings.gyro_scale),
          kinematics_(settings.lens_pitch),
          mover_(settings.gait, settings.scripts) {}

    bool is_at_rest() const { return !running_ || mover_.is_at_rest(); }
    void note_lateness() { ++report_.late_cycles; }
    Port& port() { return port_; }

    // Takes no new order unless it is to `obey`.
    void step(double now, bool obey) {
        if (!port_.is_open() && report_.cycles % cycles_in(0.2) == 0) port_.open(), inbox_ = {};
        if (port_.is_open()) receive();
        if (bus_.board.fresh) read_board();
        if (bus_.board.unanswered > 3) inertial_.counts = {};  // an old turn rate would lean the robot for good
        judge();
        const Order order = current_order(obey);
        if (running_) mover_.step(order, inertial_, kinematics_, report_.limp);
        if (port_.is_open()) send(order);
        publish(now);
    }

private:
    static constexpr int ORDER_LIFETIME = cycles_in(0.2);
    static constexpr int POWER_UP = cycles_in(0.3);  // until the servos answer
    static constexpr double NOISY = 0.10, QUIET = 0.03;
    static constexpr double TAUT = 100;  // ticks by which a working servo may miss its goal
    static constexpr uint16_t RED = 31, GREEN = 31 << 5;

    void receive() {
        inbox_.take(
            port_.read(inbox_.space(), inbox_.room()), [&](const Reply& reply) { bus_.hear(reply); },
            [&] { bus_.hear_noise(); });
    }

    void read_board() {
        const Board& board = bus_.board;
        inertial_.read(board, !mover_.is_moving());
        const double voltage = board.table[Board::VOLTAGE] / 10.0;  // each step makes it dip
        report_.voltage += report_.voltage ? (voltage - report_.voltage) * (PERIOD / 3) : voltage;
        if (start_button_.is_pressed(board.table[Board::BUTTONS] & Board::START_BUTTON)) {
            // The runtime is only paused while the cycle waits for this press, and would take it for a stop.
            if (report_.trouble == Trouble::RELEASED)
                released_ = false;
            else if (report_.trouble == Trouble::STUCK)
                mover_.try_again();
            else
                ++report_.start_presses;
        }
        if (!board.table[Board::POWER])
            powered_for_ = 0;
        else if (powered_for_ < POWER_UP)
            ++powered_for_;
        bus_.board.fresh = false;
    }

    Trouble bus_trouble() {
        noisy_ = bus_.noise > (noisy_ ? QUIET : NOISY);
        report_.ailments = running_ ? ailments_while_running(bus_) : ailments_in_survey(bus_);
        if (!port_.is_open()) return Trouble::PORT;
        if (noisy_) return Trouble::NOISE;
        if (bus_.board.unanswered >= PATIENCE) return Trouble::SILENT_BOARD;
        if (bus_.board.surveyed && !bus_.board.is_known_model()) return Trouble::WRONG_BOARD;
        if (powered_for_ < POWER_UP) return Trouble::CHECKING;
        if (report_.ailments.any()) return Trouble::SERVOS;
        const JointSet doubtful = bus_.servos_where(
            [&](const Servo& servo) { return running_ ? servo.limp_reads >= 2 : !servo.surveyed || servo.unanswered; });
        return doubtful & (running_ ? engaged_ : ALL) || halting_ ? Trouble::CHECKING : Trouble::NONE;
    }

    // Trouble ends the step under way, if the servos can still be reached, and then a survey looks for the cause.
    void judge() {
        const Trouble trouble = bus_trouble();
        if (running_ && trouble != Trouble::NONE) {
            halting_ = true;
            if (mover_.is_at_rest() || trouble == Trouble::PORT || !powered_for_) begin_survey();
        } else if (trouble == Trouble::NONE && !running_) {
            running_ = true;
            // After the reset button or a shutdown, somebody has their hands on the robot.
            released_ |= bool(stiff_ & bus_.servos_where([](const Servo& servo) { return !servo.has_torque(); }));
        } else if (trouble == Trouble::PORT || trouble == Trouble::SILENT_BOARD || !powered_for_) {
            bus_.forget_servos();
        }
        if (running_) follow_undriven_joints();
        report_.trouble = trouble != Trouble::NONE ? trouble
                          : released_              ? Trouble::RELEASED
                          : mover_.is_stuck()      ? Trouble::STUCK
                          : inertial_.calibrated   ? Trouble::NONE
                                                   : Trouble::GYRO;
    }

    void begin_survey() {
        running_ = halting_ = false, engaged_ = 0;
        mover_.let_go();
        bus_.forget_servos();
        for (int joint = 0; joint < JOINTS; ++joint)
            if (has(report_.ailments.silent, joint)) bus_.servos[joint].unanswered = PATIENCE;
    }

    // Any motion starts from where a joint is, or from the goal that already holds it there.
    void follow_undriven_joints() {
        stiff_ = engaged_;
        for (int joint = 0; joint < JOINTS && engaged_ != ALL; ++joint) {
            if (has(engaged_, joint)) continue;
            const Servo& servo = bus_.servos[joint];
            const int position = servo.word(Servo::POSITION), goal = servo.word(Servo::GOAL);
            const bool holds = servo.has_torque() && std::abs(goal - position) < TAUT;
            mover_.goals[joint] = (holds ? goal : position) - offsets_[joint];
            mover_.gains[joint] = holds ? servo.table[Servo::P_GAIN] : 32;
            stiff_ |= JointSet(servo.has_torque()) << joint;
        }
        report_.limp = !(stiff_ & LEGS);
    }

    Order current_order(bool obey) {
        const Order order = exchange_.orders.get();
        order_age_ = order.number == report_.order ? std::min(order_age_ + 1, ORDER_LIFETIME) : 0;
        report_.order = order.number;
        if (obey && order_age_ < ORDER_LIFETIME && report_.trouble == Trouble::NONE) return order;
        Order stand_still;
        stand_still.kicks = order.kicks;
        return stand_still;
    }

    void send(const Order& order) {
        Outbox out;
        Ticks goals;
        for (int joint = 0; joint < JOINTS; ++joint) goals[joint] = mover_.goals[joint] + offsets_[joint];
        const Lights lights{report_.trouble == Trouble::NONE ? GREEN : RED, order.eyes, battery_bars()};
        const bool board_is_due = report_.cycles % cycles_in(0.1) == 0 && bus_.board.is_known_model() &&
                                  !bus_.board.unanswered && !(powered_for_ && bus_.shows(lights));
        bus_.move(out, engaged_, goals, mover_.gains);
        if (mover_.driven != engaged_) {
            bus_.engage(out, mover_.driven & ~engaged_, goals, mover_.gains, i_gain_, d_gain_);
            engaged_ = mover_.driven;
        } else if (board_is_due) {
            bus_.switch_on(out, lights);
        } else if (running_) {
            bus_.read(out);
        } else {
            bus_.survey(out, powered_for_ == POWER_UP);
        }
        port_.write(out.data(), out.size());
    }

    uint8_t battery_bars() const { return report_.voltage > 11.7 ? 7 : report_.voltage > 11.1 ? 3 : 1; }

    void publish(double now) {
        if (running_) {
            Ticks joints;
            report_.temperature = 0;
            for (int joint = 0; joint < JOINTS; ++joint) {
                const Servo& servo = bus_.servos[joint];
                joints[joint] = servo.word(Servo::POSITION) - offsets_[joint];
                if (servo.heat > report_.temperature) report_.temperature = servo.heat, report_.hottest = joint;
            }
            const bool on_feet = mover_.posture != Posture::LYING && !report_.limp;
            kinematics_.update(joints, inertial_, on_feet, mover_.is_moving() || !inertial_.has_settled());
        }
        report_.time = now - PERIOD;
        report_.port_error = port_.error(), report_.board_model = bus_.board.word(Board::MODEL);
        report_.posture = !running_ && inertial_.fallen ? Posture::LYING : mover_.posture;
        report_.busy = mover_.is_busy();
        report_.odometry = kinematics_.odometry, report_.camera = kinematics_.camera;
        report_.garbled = bus_.garbled;
        ++report_.cycles;
        exchange_.reports.put(report_);
    }

    Exchange& exchange_;
    const Ticks offsets_;
    const int i_gain_, d_gain_;
    Port port_;
    Inbox inbox_;
    Bus bus_;
    Inertial inertial_;
    Kinematics kinematics_;
    Mover mover_;
    Button start_button_;
    Report report_;
    JointSet engaged_ = 0, stiff_ = 0;  // the joints that get goals, and those that have torque
    int powered_for_ = 0, order_age_ = ORDER_LIFETIME;
    bool running_ = false;  // otherwise it surveys the servos one by one, and sends no goals
    bool halting_ = false, noisy_ = false, released_ = false;
};

}  // namespace touchline::darwin
