// The coupled-oscillator walk of Ha, Tamura and Asama: one oscillator sways the body, one moves each foot.
#pragma once

#include "joints.hpp"

namespace touchline::darwin {

// Metres, radians and seconds, under the names that config.ini uses.
struct GaitSettings {
    double x_offset, y_offset, z_offset, roll_offset, pitch_offset, yaw_offset, hip_pitch_offset;
    double period_time, dsp_ratio, step_forward_back_ratio, foot_height;
    double swing_right_left, swing_top_down, pelvis_offset, arm_swing_gain;
    double balance_knee_gain, balance_ankle_pitch_gain, balance_hip_roll_gain, balance_ankle_roll_gain;
    double p_gain, i_gain, d_gain;
};

// The amplitudes of the feet.
struct Stride {
    double x = 0, y = 0, turn = 0;
    bool is_zero() const { return !x && !y && !turn; }
};

class Gait {
public:
    explicit Gait(const GaitSettings& settings) : set_(settings) {}

    bool is_walking() const { return walking_; }
    const Stride& stride() const { return stride_; }
    void abandon() { walking_ = false, time_ = 0, stride_ = {}; }

    // A stride can change only with a foot at the top of its swing, where both feet are abreast.
    bool takes_stride() const { return is_at(0.25) || is_at(0.75); }

    // Sets the arms and legs for one cycle. Unless it is to `walk`, it stops once both feet are down and abreast.
    void step(bool walk, const Stride& wanted, Ticks& goals) {
        if (is_at(0.5)) time_ = set_.period_time / 2;
        if (time_ == 0 || is_at(0.5)) walking_ = walk || !stride_.is_zero();
        if (!walking_) time_ = 0;
        if (takes_stride()) stride_ = walk ? wanted : Stride{};
        pose(goals);
        if (walking_) time_ += PERIOD;
        if (time_ > set_.period_time - SLACK) time_ = 0;
    }

    void pose(Ticks& goals) const {
        const double phase = time_ / set_.period_time, sine = std::sin(2 * PI * phase),
                     cosine = std::cos(2 * PI * phase);
        const auto progress = [&](double start) {
            return std::clamp((phase - start - set_.dsp_ratio / 4) / ((1 - set_.dsp_ratio) / 2), 0.0, 1.0);
        };
        const double swing[2] = {progress(0.5), progress(0.0)};
        const double lift[2] = {squared(std::sin(PI * swing[RIGHT])), squared(std::sin(PI * swing[LEFT]))};
        const double lead = -std::cos(PI * (swing[RIGHT] + swing[LEFT]));  // 1 when the left foot is foremost
        const auto [x, y, turn] = stride_;
        for (const int side : {RIGHT, LEFT}) {
            const double out = side == LEFT ? 1 : -1;
            leg(side, goals, set_.x_offset + x * (out * lead - set_.step_forward_back_ratio * 2 * sine * cosine),
                (set_.swing_right_left + 0.02 * std::abs(y)) * sine +
                    out * (set_.y_offset + std::abs(y) + y * lead) / 2,
                set_.z_offset + 2 * set_.swing_top_down * cosine * cosine + set_.foot_height * (lift[side] - 0.25),
                out * set_.roll_offset / 2, out * (set_.yaw_offset + std::abs(turn) + turn * lead) / 2,
                out * set_.pelvis_offset * (lift[1 - side] + 0.35 * lift[side]));
        }
        const double arm_swing = within(set_.arm_swing_gain * x * 1000, WIDEST_SWING) * cosine;  // the gain is per mm
        for (int joint = 0; joint < HIP_YAW; ++joint)
            goals[joint] = CENTRE + (ARMS[joint] - (joint < SHOULDER_ROLL) * arm_swing) * DEGREE * TICKS_PER_RADIAN;
    }

    // `roll` and `pitch` are the gyro's X and Y counts, less their zero.
    void balance(double roll, double pitch, Ticks& goals) const {
        constexpr double TICKS_PER_COUNT = 4;  // the gains date from servos of 1024 ticks
        for (const int side : {RIGHT, LEFT}) {
            const auto lean = [&](int joint, double gain, double counts) {
                goals[joint + side] -= TICKS_PER_COUNT * gain * counts;
            };
            lean(HIP_ROLL, set_.balance_hip_roll_gain, roll);
            lean(ANKLE_ROLL, set_.balance_ankle_roll_gain, roll);
            lean(KNEE, set_.balance_knee_gain, DIRECTION[KNEE + side] * pitch);
            lean(ANKLE_PITCH, set_.balance_ankle_pitch_gain, DIRECTION[ANKLE_PITCH + side] * pitch);
        }
    }

    void stiffness(Gains& gains) const {
        for (int joint = 0; joint < PAN; ++joint) gains[joint] = joint < HIP_YAW ? SOFT_ARMS : uint8_t(set_.p_gain);
    }

private:
    static constexpr double SLACK = 1e-6;                                                      // s, against rounding
    static constexpr double ARMS[HIP_YAW] = {-48.345, 41.313, -17.873, 17.58, 29.3, -29.593};  // servo degrees
    static constexpr double WIDEST_SWING = 60;                                                 // degrees
    static constexpr uint8_t SOFT_ARMS = 8;
    // Exact geometry has 1. The maker's engine turns the hip by half, and every robot's tuning is made for that.
    static constexpr double HIP_SHARE = 0.5;

    static double squared(double value) { return value * value; }

    bool is_at(double phase) const {
        const double past = time_ - phase * set_.period_time + SLACK;
        return past >= -PERIOD / 2 && past < PERIOD / 2;
    }

    // The foot's place is measured from where a straight leg puts it. Its roll and pitch are small angles.
    void leg(int side, Ticks& goals, double x, double y, double z, double roll, double yaw, double pelvis) const {
        x += ANKLE_HEIGHT * set_.pitch_offset, y -= ANKLE_HEIGHT * roll;
        const double down = 2 * THIGH - z, reach = std::sqrt(x * x + y * y + down * down);
        const double splay = std::atan2(y * std::cos(yaw) - x * std::sin(yaw), down);
        const double knee = 2 * std::acos(std::min(reach / (2 * THIGH), 1.0)), hip_yaw = HIP_SHARE * yaw;
        const double hip = -std::asin((x * std::cos(hip_yaw) + y * std::sin(hip_yaw)) / reach) - knee / 2;
        const auto turn = [&](int joint, double angle) { goals[joint + side] = ticks_of(joint + side, angle); };
        turn(HIP_YAW, hip_yaw);
        turn(HIP_ROLL, HIP_SHARE * splay + pelvis);
        turn(HIP_PITCH, hip - set_.hip_pitch_offset);
        turn(KNEE, knee);
        turn(ANKLE_PITCH, HIP_SHARE * set_.pitch_offset - hip - knee);
        turn(ANKLE_ROLL, roll - splay);
    }

    const GaitSettings set_;
    Stride stride_;
    double time_ = 0;  // s into the period; the left foot swings first
    bool walking_ = false;
};

}  // namespace touchline::darwin
