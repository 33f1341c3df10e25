// What passes between the deciding loop and the motion cycle.
#pragma once

#include "kinematics.hpp"

namespace touchline::darwin {

enum class Posture { UNKNOWN, STANDING, SITTING, LYING };
enum class Wish { HOLD, STAND, SIT, GET_UP };
enum Scripts { SIT_DOWN, RISE_FROM_FRONT, RISE_FROM_BACK, FIRST_KICK };

struct Order {
    uint32_t number = 0;
    Wish wish = Wish::HOLD;
    double forward = 0, sideways = 0, turn = 0;  // m/s, rad/s
    bool looks = false;
    double yaw = 0, pitch = 0;
    // An order may be replaced before the cycle has read it, so kicks are counted and not flagged.
    uint32_t kicks = 0;
    int kick = FIRST_KICK;
    bool stops = true;  // drop a kick that has not begun
    uint16_t eyes = 0;
};

enum class Trouble { NONE, CHECKING, PORT, NOISE, SILENT_BOARD, WRONG_BOARD, SERVOS, RELEASED, STUCK, GYRO };

// What is wrong with which servos.
struct Ailments {
    JointSet silent = 0, wrong_model = 0, old_firmware = 0, wrong_mode = 0, slow = 0, overheated = 0, overloaded = 0;

    bool any() const { return silent | wrong_model | old_firmware | wrong_mode | slow | overheated | overloaded; }
};

struct Report {
    double time = 0;     // s, when the sensors were read
    uint32_t order = 0;  // the number of the newest one that it has seen
    Trouble trouble = Trouble::CHECKING;
    int port_error = 0, board_model = 0;
    Ailments ailments;
    Posture posture = Posture::UNKNOWN;
    bool busy = false, limp = true;
    Odometry odometry;
    CameraPose camera;
    double voltage = 0;
    int temperature = 0, hottest = 0;
    uint32_t start_presses = 0, cycles = 0, late_cycles = 0, garbled = 0;
};

}  // namespace touchline::darwin
