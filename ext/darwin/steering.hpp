// From speeds to strides that the robot can take without falling.
#pragma once

#include "gait.hpp"
#include "orders.hpp"

namespace touchline::darwin {

// How far a period takes the robot for each unit of amplitude. The last two are measured in the emulator.
constexpr Stride TRAVEL{4, 1.2, 0.9};

class Steering {
public:
    // Without the ankles' roll balance, a wide sidestep topples the robot. So does a long stride if the body
    // surges against the step, as it does with a negative ratio.
    explicit Steering(const GaitSettings& settings)
        : period_(settings.period_time),
          longest_{0.030 / (1 - 1.5 * std::min(settings.step_forward_back_ratio, 0.0)),
                   0.016 + 0.016 * std::min(settings.balance_ankle_roll_gain, 1.0), 25 * DEGREE} {}

    // m/s forward, m/s sideways, rad/s
    std::array<double, 3> top_speeds() const {
        return {longest_.x * TRAVEL.x / period_, longest_.y * TRAVEL.y / period_,
                longest_.turn * TRAVEL.turn / period_};
    }

    // Feet slip, most of all sideways, so the gyro keeps the robot on the heading that the orders add up to.
    void follow(const Order& order, double heading, bool walking) {
        const double error = std::remainder(heading_ + order.turn * PERIOD - heading, 2 * PI);
        error_ = walking ? within(error, LONGEST_ERROR) : 0;
        heading_ = heading + error_;
    }

    Stride next(const Order& order, const Stride& last) const {
        const Stride wanted{std::max(order.forward * period_ / TRAVEL.x, -LONGEST_BACKWARD),
                            order.sideways * period_ / TRAVEL.y,
                            (order.turn + STEERING_GAIN * error_) * period_ / TRAVEL.turn};
        const double effort =
            Vector{wanted.x / longest_.x, wanted.y / longest_.y, wanted.turn / longest_.turn}.length();
        const double scale = 1 / std::max(effort, 1.0);
        return {approach(last.x, scale * wanted.x, LONGEST_CHANGE.x),
                approach(last.y, scale * wanted.y, LONGEST_CHANGE.y),
                approach(last.turn, scale * wanted.turn, LONGEST_CHANGE.turn)};
    }

private:
    static constexpr Stride LONGEST_CHANGE{0.008, 0.015, 12 * DEGREE};  // from one step to the next
    static constexpr double LONGEST_BACKWARD = 0.015;                   // m
    static constexpr double STEERING_GAIN = 1.0, LONGEST_ERROR = 0.15;  // 1/s, rad

    // A stride may shrink at once, but grows by steps.
    static double approach(double last, double wanted, double growth) {
        return std::clamp(wanted, std::min(last, 0.0) - growth, std::max(last, 0.0) + growth);
    }

    const double period_;
    const Stride longest_;
    double heading_ = 0, error_ = 0;
};

}  // namespace touchline::darwin
