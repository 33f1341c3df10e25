// Plays key frames with the timing of the maker's player, for which kicks and get-ups are tuned.
#pragma once

#include <vector>

#include "joints.hpp"

namespace touchline::darwin {

constexpr int KEEP = -1;  // as a target: stay at the one before

struct KeyFrame {
    std::array<int, JOINTS> targets;
    Gains gains;
    int cycles, ramp, pause;  // 2 * ramp < cycles, or both are 0
};
using Script = std::vector<KeyFrame>;

// Each key frame is reached in sections: speeding up, cruising, arriving and pausing. A still cycle parts them.
class KeyFrames {
public:
    bool is_playing() const { return script_; }
    void abandon() { script_ = nullptr; }

    void start(const Script& script, JointSet joints, const Ticks& goals) {
        script_ = &script, joints_ = joints, frame_ = -1;
        section_ = PAUSE, cycle_ = length_ = 0;
        for (int joint = 0; joint < JOINTS; ++joint) paths_[joint] = Path{goals[joint], goals[joint]};
    }

    void step(Ticks& goals, Gains& gains) {
        if (cycle_ < length_)
            ++cycle_;
        else if (!next_section())
            return abandon();
        if (cycle_ == 0 && key().cycles) return;
        for (int joint = 0; joint < JOINTS; ++joint)
            if (has(joints_, joint)) goals[joint] = position(paths_[joint]), gains[joint] = key().gains[joint];
    }

private:
    enum Section { SPEED_UP, CRUISE, ARRIVE, PAUSE };
    static constexpr double TOP_SPEED = 19.2;  // ticks per cycle

    struct Path {
        double start, target;
        double entry_speed = 0, speed = 0;  // ticks per cycle
        double cruise_start = 0, cruise_end = 0;
        bool brakes = true;
    };

    const KeyFrame& key() const { return (*script_)[frame_]; }

    bool next_section() {
        cycle_ = 0;
        if (section_ == PAUSE || (section_ == ARRIVE && !key().pause)) {
            if (++frame_ == int(script_->size())) return false;
            for (int joint = 0; joint < JOINTS; ++joint) plan(joint, paths_[joint]);
            section_ = SPEED_UP;
        } else {
            section_ = Section(section_ + 1);
        }
        length_ = section_ == CRUISE ? key().cycles - 2 * key().ramp : section_ == PAUSE ? key().pause : key().ramp;
        return true;
    }

    void plan(int joint, Path& path) const {
        const auto aim = [&](int frame, double before) {
            const int target = frame < int(script_->size()) ? (*script_)[frame].targets[joint] : KEEP;
            return target == KEEP ? before : target;
        };
        path.entry_speed = path.brakes ? 0 : path.speed;
        path.start = path.target, path.target = aim(frame_, path.start);
        const double way = path.target - path.start, cycles = key().cycles, ramp = key().ramp;
        path.brakes = key().pause || !cycles || way * (aim(frame_ + 1, path.target) - path.target) <= 0;
        if (!cycles) return;
        path.speed =
            within((way - ramp * path.entry_speed / 2) / (cycles - (path.brakes ? ramp : ramp / 2)), TOP_SPEED);
        path.cruise_start = path.start + ramp * (path.entry_speed + path.speed) / 2;
        // Cruising makes up for the cap on speed, which gives a kick its snap.
        const double last_stretch = path.brakes ? path.speed : (path.target - path.cruise_start) * 2 / (cycles - ramp);
        path.cruise_end = path.target - ramp * last_stretch / 2;
    }

    double position(const Path& path) const {
        if (section_ == PAUSE || !key().cycles || (section_ == ARRIVE && cycle_ == length_ - 1)) return path.target;
        const double share = double(cycle_) / length_;
        if (section_ == SPEED_UP)
            return path.start + cycle_ * (path.entry_speed + (path.speed - path.entry_speed) * share / 2);
        if (section_ == CRUISE) return path.cruise_start + share * (path.cruise_end - path.cruise_start);
        return path.cruise_end + (path.brakes ? share * (2 - share) : share) * (path.target - path.cruise_end);
    }

    const Script* script_ = nullptr;
    JointSet joints_ = 0;
    Path paths_[JOINTS];
    Section section_ = PAUSE;
    int frame_ = 0, cycle_ = 0, length_ = 0;
};

// A smooth move from any pose to another, which takes longer the further it goes.
class Glide {
public:
    bool is_playing() const { return cycle_ < length_; }
    void abandon() { length_ = 0; }

    void start(const Ticks& from, const Ticks& to) {
        from_ = from, to_ = to;
        double furthest = 0;
        for (int joint = 0; joint < PAN; ++joint) furthest = std::max(furthest, std::abs(to[joint] - from[joint]));
        cycle_ = 0, length_ = 1 + int(std::max(furthest / MEAN_SPEED, 3 * std::sqrt(furthest)));
    }

    void step(Ticks& goals) {
        const double time = double(++cycle_) / length_, share = time * time * (3 - 2 * time);
        for (int joint = 0; joint < PAN; ++joint) goals[joint] = from_[joint] + share * (to_[joint] - from_[joint]);
    }

private:
    static constexpr double MEAN_SPEED = 6;  // ticks per cycle; a second from sitting to standing

    Ticks from_{}, to_{};
    int cycle_ = 0, length_ = 0;
};

}  // namespace touchline::darwin
