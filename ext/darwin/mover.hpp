// Turns orders into goals for the joints: which of the gait, a script and a glide moves the body, and the head.
#pragma once

#include "homing.hpp"
#include "key_frames.hpp"
#include "steering.hpp"

namespace touchline::darwin {

class Mover {
public:
    Ticks goals{};
    Gains gains{};
    JointSet driven = 0;  // nothing is sent to the others, so a limp joint stays limp until it must move
    Posture posture = Posture::UNKNOWN;

    Mover(const GaitSettings& settings, std::vector<Script> scripts)
        : scripts_(std::move(scripts)), gait_(settings), steering_(settings), homing_(settings.period_time) {}

    bool is_busy() const { return key_frames_.is_playing() || glide_.is_playing() || next_script_ || changing_; }
    bool is_moving() const { return gait_.is_walking() || key_frames_.is_playing() || glide_.is_playing(); }
    bool is_at_rest() const { return !is_moving() && still_ == STEADYING; }

    // Another try would only overload the servos.
    bool is_stuck() const { return rises_ == 3 && !is_moving(); }
    void try_again() { rises_ = 0; }

    // The servos keep their last goals, and nothing is assumed about them afterwards.
    void let_go() { freeze(Posture::UNKNOWN), driven = 0; }

    void step(const Order& order, const Inertial& inertial, const Kinematics& kinematics, bool limp) {
        if (posture != Posture::LYING && inertial.fallen) freeze(Posture::LYING);
        if (posture == Posture::LYING && !inertial.fallen && !is_moving()) posture = Posture::UNKNOWN;
        if (posture != Posture::LYING) rises_ = 0;
        still_ = std::min(still_ + 1, STEADYING);
        if (order.kicks != kicks_ && posture == Posture::STANDING && !is_busy()) {
            next_script_ = &scripts_[order.kick];
            homing_.mark(kinematics.odometry);
        }
        kicks_ = order.kicks;
        if (order.stops || order.wish == Wish::SIT) next_script_ = nullptr;
        changing_ = changes_posture(order.wish, posture, limp);
        if (!is_moving() && still_ >= SETTLING) begin(order, inertial, kinematics.odometry);

        if (glide_.is_playing()) {
            glide_.step(goals);
        } else if (key_frames_.is_playing()) {
            key_frames_.step(goals, gains);
            if (!key_frames_.is_playing()) end_script(inertial);
        } else if (posture == Posture::STANDING) {
            walk(order, inertial, kinematics.odometry.heading);
        }
        if (posture != Posture::LYING) look(order, kinematics);
    }

    // A limp robot is at rest already, so it is not stiffened just to sit.
    static bool changes_posture(Wish wish, Posture posture, bool limp) {
        if (posture == Posture::LYING) return wish == Wish::GET_UP;
        if (wish == Wish::SIT) return posture != Posture::SITTING && !limp;
        return wish != Wish::HOLD && posture != Posture::STANDING;
    }

private:
    static constexpr double HEAD_SPEED = 2.5 * PERIOD * TICKS_PER_RADIAN;  // per cycle
    static constexpr double HEAD_ACCELERATION = HEAD_SPEED / 8;
    static constexpr double HEAD_LIMITS[2][2] = {{1024, 3072}, {1764, 2673}};  // pan 90, tilt -25 to 55 degrees
    static constexpr int SETTLING = cycles_in(0.15);                           // between the last step and a script
    static constexpr int STEADYING = cycles_in(0.6);                           // of balancing after the last step

    void freeze(Posture now) {
        gait_.abandon(), key_frames_.abandon(), glide_.abandon();
        posture = now, next_script_ = nullptr, changing_ = false, head_speeds_ = {};
    }

    void begin(const Order& order, const Inertial& inertial, const Odometry& odometry) {
        if (posture == Posture::LYING) {
            if (!changing_) return void(stretched_ = false);
            // The get-ups start from the stance. Taking it also rolls a robot off its side.
            if (!stretched_) return stretched_ = true, glide_to_stance();
            if (!inertial.has_settled()) return;
            stretched_ = false, ++rises_;
            key_frames_.start(scripts_[inertial.is_face_down() ? RISE_FROM_FRONT : RISE_FROM_BACK], ALL, goals);
        } else if (next_script_) {
            if (homing_.sets_out(odometry)) return;
            key_frames_.start(*next_script_, BODY, goals);
            next_script_ = nullptr;
        } else if (changing_ && order.wish == Wish::SIT) {
            posture = Posture::SITTING, driven = ALL;
            key_frames_.start(scripts_[SIT_DOWN], BODY, goals);
        } else if (changing_) {
            posture = Posture::STANDING;
            glide_to_stance();
        }
    }

    void end_script(const Inertial& inertial) {
        if (posture == Posture::SITTING || inertial.fallen) return;
        posture = Posture::STANDING;
        glide_to_stance();
    }

    void glide_to_stance() {
        Ticks stance = goals;
        gait_.pose(stance);
        glide_.start(goals, stance);
        driven = ALL;
    }

    void walk(const Order& order, const Inertial& inertial, double heading) {
        const Order speeds = next_script_ ? homing_.next_speeds() : changing_ ? Order{} : order;
        steering_.follow(speeds, heading, gait_.is_walking());
        const Stride wanted = gait_.takes_stride() ? steering_.next(speeds, gait_.stride()) : Stride{};
        gait_.step(speeds.forward || speeds.sideways || speeds.turn, wanted, goals);
        gait_.stiffness(gains);
        if (gait_.is_walking()) still_ = 0;
        // Balance fades after the last step, so that a robot which is picked up does not kick out.
        const Vector sway = inertial.counts * (1 - double(still_) / STEADYING);
        gait_.balance(sway.x, sway.y, goals);
    }

    void look(const Order& order, const Kinematics& kinematics) {
        if (order.looks) driven |= HEAD;
        const auto aim =
            order.looks ? kinematics.head_for(order.yaw, order.pitch, goals[PAN]) : std::array<double, 2>{};
        for (const int axis : {0, 1}) {
            double &goal = goals[PAN + axis], &speed = head_speeds_[axis];
            const double way =
                order.looks ? std::clamp(aim[axis], HEAD_LIMITS[axis][0], HEAD_LIMITS[axis][1]) - goal : 0;
            speed += within(within(way / 6, HEAD_SPEED) - speed, HEAD_ACCELERATION);
            goal += speed;
        }
    }

    const std::vector<Script> scripts_;
    Gait gait_;
    Steering steering_;
    Homing homing_;
    KeyFrames key_frames_;
    Glide glide_;
    const Script* next_script_ = nullptr;  // a kick that waits for the last step
    std::array<double, 2> head_speeds_{};
    uint32_t kicks_ = 0;
    int still_ = STEADYING;  // cycles since the last step
    int rises_ = 0;          // tries to get up from this fall
    bool changing_ = false, stretched_ = false;
};

}  // namespace touchline::darwin
