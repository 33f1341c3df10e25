// Whether the bus can be trusted, and the start button.
#pragma once

#include "orders.hpp"

namespace touchline::darwin {

constexpr int PATIENCE = cycles_in(0.1);  // unanswered requests before a device counts as silent

inline Ailments shutdowns(const Bus& bus) {
    Ailments found;
    found.overheated = bus.servos_where([](const Servo& servo) { return servo.errors & Servo::OVERHEATED; });
    found.overloaded = bus.servos_where([](const Servo& servo) { return servo.errors & Servo::OVERLOADED; });
    return found;
}

inline Ailments ailments_while_running(const Bus& bus) {
    Ailments found = shutdowns(bus);
    const JointSet unheard = bus.servos_where([](const Servo& servo) { return servo.unanswered >= PATIENCE; });
    found.silent = unheard & -unheard;  // those after the first only wait for it
    return found;
}

inline Ailments ailments_in_survey(const Bus& bus) {
    const auto where = [&](auto test) {
        return bus.servos_where([&](const Servo& servo) { return servo.surveyed && test(servo); });
    };
    Ailments found = shutdowns(bus);
    found.silent = bus.servos_where([](const Servo& servo) { return servo.unanswered >= 3; });
    found.wrong_model = where([](const Servo& servo) { return servo.word(Servo::MODEL) != 29; });
    found.old_firmware =
        where([](const Servo& servo) { return servo.table[Servo::FIRMWARE] < 27; }) & ~found.wrong_model;
    // Equal limits select wheel or multi-turn mode.
    found.wrong_mode = where([](const Servo& servo) { return servo.word(Servo::LEAST) >= servo.word(Servo::MOST); });
    int delay = 0;  // of all servos together, in units of 2 microseconds
    for (const Servo& servo : bus.servos) delay += servo.surveyed * servo.table[Servo::REPLY_DELAY];
    if (delay > 500) found.slow = where([](const Servo& servo) { return servo.table[Servo::REPLY_DELAY] > 25; });
    return found;
}

// Reports a press once it has lasted two readings, and not again until it has been up for four.
class Button {
public:
    bool is_pressed(bool down) {
        history_ = history_ << 1 | down;
        if ((history_ & 15) == 0) armed_ = true;
        if (!armed_ || (history_ & 3) != 3) return false;
        armed_ = false;
        return true;
    }

private:
    unsigned history_ = ~0u;  // a button that is down from the start is stuck, not pressed
    bool armed_ = false;
};

}  // namespace touchline::darwin
