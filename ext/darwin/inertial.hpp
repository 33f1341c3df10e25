// The board's gyro and accelerometer, in the torso's axes.
#pragma once

#include "bus.hpp"
#include "vectors.hpp"

namespace touchline::darwin {

class Inertial {
public:
    Vector counts;       // of the gyro's X, Y and Z registers, less their zero
    Vector up{0, 0, 1};  // the specific force over the last quarter second, in g
    bool calibrated = false, fallen = false;

    explicit Inertial(double radians_per_count) : scale_(radians_per_count) {}

    Vector turn_rate() const { return Vector{-counts.x, -counts.y, counts.z} * scale_; }  // rad/s
    bool is_face_down() const { return up.x < 0; }
    bool has_settled() const { return calm_ >= cycles_in(0.3); }

    void read(const Board& board, bool at_rest) {
        const auto centred = [&](int address) { return board.word(address) - 512.0; };
        const Vector gyro{centred(Board::GYRO_X), centred(Board::GYRO_Y), centred(Board::GYRO_Z)};
        find_zero(gyro, at_rest);
        counts = calibrated ? gyro - zero_ : Vector{};
        const Vector force =
            Vector{centred(Board::FORCE_Y), -centred(Board::FORCE_X), centred(Board::FORCE_Z)} * (1 / 128.0);
        up = up + (force - up) * (1 / 15.0);
        calm_ = counts.length() < CALM ? std::min(calm_ + 1, 1000) : 0;
        // The stance leans forward, so the cone of upright poses does too.
        const double upright = up.unit().dot({-0.26, 0, 0.966});
        fallen = upright < (fallen ? 0.87 : 0.68);  // 30 and 47 degrees
    }

private:
    static constexpr int SAMPLES = 100;
    static constexpr double STILL = 2, CALM = 8;  // counts

    // The zero drifts as the board warms, so it is taken again whenever the robot is still.
    void find_zero(const Vector& gyro, bool at_rest) {
        if (at_rest) sum_ = sum_ + gyro, squares_ += gyro.dot(gyro), ++samples_;
        if (at_rest && samples_ < SAMPLES) return;
        const Vector mean = sum_ * (1.0 / SAMPLES);
        if (at_rest && squares_ / SAMPLES - mean.dot(mean) < 3 * STILL * STILL) {
            // A hand can turn the robot smoothly, but not at the same rate twice running.
            const bool confirmed = (mean - last_mean_).length() < 0.5;
            if (!calibrated || (confirmed && (mean - zero_).length() > 1))
                zero_ = mean;
            else if (confirmed)
                zero_ = zero_ + (mean - zero_) * 0.3;
            calibrated = true, last_mean_ = mean;
        }
        sum_ = {}, squares_ = 0, samples_ = 0;
    }

    const double scale_;
    Vector zero_, last_mean_, sum_;
    double squares_ = 0;
    int samples_ = 0, calm_ = 0;
};

}  // namespace touchline::darwin
