// The DARwIn-OP's 20 joints. A joint's index is its servo's id less one; right comes before left.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace touchline::darwin {

constexpr double PI = 3.14159265358979323846;
constexpr double DEGREE = PI / 180;
constexpr double PERIOD = 0.008;  // s

enum Joint {
    SHOULDER_PITCH = 0,
    SHOULDER_ROLL = 2,
    ELBOW = 4,
    HIP_YAW = 6,
    HIP_ROLL = 8,
    HIP_PITCH = 10,
    KNEE = 12,
    ANKLE_PITCH = 14,
    ANKLE_ROLL = 16,
    PAN = 18,
    TILT = 19,
    JOINTS = 20
};
enum Side { RIGHT, LEFT };

using JointSet = uint32_t;  // bit n is joint n
constexpr JointSet ALL = (1u << JOINTS) - 1, HEAD = 3u << PAN, BODY = ALL & ~HEAD;
constexpr JointSet LEGS = BODY & ~((1u << HIP_YAW) - 1);
constexpr bool has(JointSet set, int joint) { return set >> joint & 1; }

constexpr int CENTRE = 2048, LAST_TICK = 4095;
constexpr double TICKS_PER_RADIAN = 2048 / PI;

using Ticks = std::array<double, JOINTS>;
using Gains = std::array<uint8_t, JOINTS>;  // each servo's proportional gain

// Whether more ticks turn a joint with or against its body axis (x forward, y left, z up).
constexpr int DIRECTION[JOINTS] = {-1, 1, -1, -1, -1, 1, -1, -1, -1, -1, 1, -1, 1, -1, -1, 1, 1, 1, 1, -1};

inline double ticks_of(int joint, double angle) { return CENTRE + DIRECTION[joint] * angle * TICKS_PER_RADIAN; }
inline double angle_of(int joint, double ticks) { return DIRECTION[joint] * (ticks - CENTRE) / TICKS_PER_RADIAN; }

inline double within(double value, double limit) { return std::clamp(value, -limit, limit); }
constexpr int cycles_in(double seconds) { return int(seconds / PERIOD + 0.5); }

// m
constexpr double THIGH = 0.093, ANKLE_HEIGHT = 0.0335, HIP_SPREAD = 0.037;  // the shin is as long as the thigh

}  // namespace touchline::darwin
