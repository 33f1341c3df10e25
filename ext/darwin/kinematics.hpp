// From measured joints and the gyro to the camera's pose and odometry.
#pragma once

#include "inertial.hpp"

namespace touchline::darwin {

struct Odometry {
    double x = 0, y = 0, heading = 0;
};

// Seen from the ground between the feet, with the angles of `Camera` in runtime/bridge.py.
struct CameraPose {
    double x = 0, y = 0, height = 0.35, yaw = 0, pitch = 0, roll = 0;
};

class Kinematics {
public:
    Odometry odometry;
    CameraPose camera;

    // `lens_pitch` is how far the camera looks down when the tilt servo is centred.
    explicit Kinematics(double lens_pitch) : lens_pitch_(lens_pitch) {}

    void update(const Ticks& joints, const Inertial& inertial, bool on_feet, bool moving) {
        const Sole soles[2] = {sole(joints, RIGHT), sole(joints, LEFT)};
        const int support = (soles[LEFT].place - soles[RIGHT].place).dot(up_) < 0 ? LEFT : RIGHT;
        // The gyro follows the rocking of a step. The sole that carries the robot is level on average.
        const Vector rate = inertial.turn_rate(), reference = on_feet ? soles[support].normal : inertial.up.unit();
        if (moving) up_ = up_ - rate.cross(up_) * PERIOD;
        up_ = (up_ + (reference - up_) * (PERIOD / (moving ? 0.6 : 0.06))).unit();
        steady_up_ = steady_up_ + (up_ - steady_up_) * (PERIOD / 0.3);

        const Axes level = Axes::level(up_);
        const Vector middle = (soles[LEFT].place + soles[RIGHT].place) * 0.5;
        if (moving) odometry.heading = std::remainder(odometry.heading + rate.dot(up_) * PERIOD, 2 * PI);
        travel(level.to_local(soles[LEFT].place - middle), support, on_feet && moving);
        locate_camera(joints, level, middle + up_ * (soles[support].place - middle).dot(up_));
    }

    // The pan and tilt, in ticks, that point the camera this way. The torso leans, so the tilt is the one for
    // the present `pan`: a sweep then keeps its pitch all the way.
    std::array<double, 2> head_for(double yaw, double pitch, double pan) const {
        Axes aim = Axes::level(steady_up_.unit()), neck;
        aim.yaw(within(yaw, PI / 2)), aim.pitch(within(pitch, STEEPEST));
        neck.yaw(angle_of(PAN, pan));
        const Vector up = neck.to_local(steady_up_);
        const double down =
            std::atan2(up.x, up.z) + std::asin(within(std::sin(within(pitch, STEEPEST)) / std::hypot(up.x, up.z), 1));
        return {ticks_of(PAN, std::atan2(aim.x.y, aim.x.x)), ticks_of(TILT, down - lens_pitch_)};
    }

private:
    static constexpr double STEEPEST = 70 * DEGREE;
    static constexpr Vector NECK{0.005, 0, 0.1727};   // from the middle between the hips
    static constexpr Vector LENS{0.0332, 0, 0.0344};  // from the tilt axis, in the camera's axes

    struct Sole {
        Vector place, normal;
    };

    static Sole sole(const Ticks& joints, int side) {
        const auto angle = [&](int joint) { return angle_of(joint + side, joints[joint + side]); };
        Axes axes;
        axes.yaw(angle(HIP_YAW)), axes.roll(angle(HIP_ROLL)), axes.pitch(angle(HIP_PITCH));
        Vector place = Vector{0, side == LEFT ? HIP_SPREAD : -HIP_SPREAD, 0} - axes.z * THIGH;
        axes.pitch(angle(KNEE));
        place = place - axes.z * THIGH;
        axes.pitch(angle(ANKLE_PITCH)), axes.roll(angle(ANKLE_ROLL));
        return {place - axes.z * ANKLE_HEIGHT, axes.z};
    }

    // The supporting foot stays where it is, and the middle moves by half of what the other foot does.
    void travel(const Vector& to_left_foot, int support, bool counts) {
        Axes facing;
        facing.yaw(odometry.heading);
        const Vector now = facing.to_outer(to_left_foot), moved = (now - to_left_foot_) * (support == LEFT ? -1 : 1);
        to_left_foot_ = now;
        if (counts) odometry.x += moved.x, odometry.y += moved.y;
    }

    void locate_camera(const Ticks& joints, const Axes& level, const Vector& ground) {
        Axes head;
        head.yaw(angle_of(PAN, joints[PAN])), head.pitch(lens_pitch_ + angle_of(TILT, joints[TILT]));
        const Vector lens = level.to_local(NECK + head.to_outer(LENS) - ground), forward = level.to_local(head.x);
        camera = {lens.x,
                  lens.y,
                  std::max(lens.z, 0.03),  // a lying head is still above the ground
                  std::atan2(forward.y, forward.x),
                  std::asin(within(-forward.z, 1)),
                  std::atan2(head.y.dot(up_), head.z.dot(up_))};
    }

    const double lens_pitch_;
    Vector up_{0, 0, 1}, steady_up_{0, 0, 1};  // in the torso's axes; the second without the sway of a step
    Vector to_left_foot_;
};

}  // namespace touchline::darwin
