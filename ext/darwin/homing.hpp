// A kick is aimed from where the robot is when it is ordered, but the step under way carries the robot on.
// So, before it kicks, it steps back to that place.
#pragma once

#include "orders.hpp"

namespace touchline::darwin {

class Homing {
public:
    explicit Homing(double period) : period_(period) {}

    void mark(const Odometry& place) { home_ = place, tries_ = 2, cycles_ = 0; }

    // For a robot that stands: whether it takes another pair of steps.
    bool sets_out(const Odometry& here) {
        Axes facing;
        facing.yaw(here.heading);
        const Vector way = facing.to_local({home_.x - here.x, home_.y - here.y});
        const double turn = std::remainder(home_.heading - here.heading, 2 * PI);
        if (!tries_ || (std::abs(way.x) < NEAR.x && std::abs(way.y) < NEAR.y && std::abs(turn) < AIMED)) return false;
        --tries_, cycles_ = cycles_in(period_);
        speeds_.forward = way.x / period_, speeds_.sideways = way.y / period_, speeds_.turn = turn / period_;
        return true;
    }

    Order next_speeds() { return cycles_ && cycles_-- ? speeds_ : Order{}; }

private:
    static constexpr Vector NEAR{0.008, 0.015};  // m
    static constexpr double AIMED = 0.06;        // rad

    const double period_;
    Odometry home_;
    Order speeds_;
    int tries_ = 0, cycles_ = 0;
};

}  // namespace touchline::darwin
