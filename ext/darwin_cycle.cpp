// The Python face of the DARwIn-OP's motion cycle. darwin_bridge/ checks the users' files before they get here.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>
#include <sys/mman.h>

#include <memory>

#include "darwin/process.hpp"

namespace py = pybind11;
using namespace py::literals;
using namespace touchline::darwin;

namespace {

using PlainKeyFrame = std::tuple<std::array<int, JOINTS>, Gains, int, int, int>;

[[noreturn]] void raise_errno() {
    PyErr_SetFromErrno(PyExc_OSError);
    throw py::error_already_set();
}

GaitSettings read_gait(const py::dict& values) {
#define READ(name) values[#name].cast<double>()
    return {READ(x_offset),
            READ(y_offset),
            READ(z_offset),
            READ(roll_offset),
            READ(pitch_offset),
            READ(yaw_offset),
            READ(hip_pitch_offset),
            READ(period_time),
            READ(dsp_ratio),
            READ(step_forward_back_ratio),
            READ(foot_height),
            READ(swing_right_left),
            READ(swing_top_down),
            READ(pelvis_offset),
            READ(arm_swing_gain),
            READ(balance_knee_gain),
            READ(balance_ankle_pitch_gain),
            READ(balance_hip_roll_gain),
            READ(balance_ankle_roll_gain),
            READ(p_gain),
            READ(i_gain),
            READ(d_gain)};
#undef READ
}

Script read_script(const std::vector<PlainKeyFrame>& frames) {
    Script script;
    for (const auto& [targets, gains, cycles, ramp, pause] : frames) {
        if (ramp < 0 || pause < 0 || ((cycles || ramp) && 2 * ramp >= cycles))
            throw py::value_error("a key frame's ramps must be shorter than it is");
        script.push_back({targets, gains, cycles, ramp, pause});
    }
    return script;
}

std::vector<Ticks> trace_gait(const py::dict& settings, std::array<double, 3> stride, int cycles) {
    Gait gait(read_gait(settings));
    std::vector<Ticks> trace(std::max(cycles, 0));
    for (Ticks& goals : trace) gait.step(true, {stride[0], stride[1], stride[2]}, goals);
    return trace;
}

std::vector<Ticks> trace_script(const std::vector<PlainKeyFrame>& frames, Ticks goals) {
    const Script script = read_script(frames);
    KeyFrames key_frames;
    Gains gains;
    std::vector<Ticks> trace;
    for (key_frames.start(script, ALL, goals); key_frames.is_playing(); trace.push_back(goals)) key_frames.step(goals, gains);
    return trace;
}

// A process that is forked later finds the cycle as the last one left it.
struct Shared {
    explicit Shared(const CycleSettings& settings) : cycle(settings, exchange) {}

    static void* operator new(size_t size) {
        void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
        if (memory == MAP_FAILED) raise_errno();
        return memory;
    }
    static void operator delete(void* memory, size_t size) { munmap(memory, size); }

    Exchange exchange;
    Cycle cycle;
};

// The deciding loop's end of the exchange, and the cycle itself until it is forked off.
class Motor {
public:
    explicit Motor(const CycleSettings& settings)
        : scripts_(int(settings.scripts.size())), shared_(std::make_unique<Shared>(settings)) {}

    // Once forked, the cycle may outlive this end, and its file is not this process's to close.
    ~Motor() {
        if (forked_) munmap(shared_.release(), sizeof(Shared));
    }

    void step(double now) { shared_->cycle.step(now, true); }
    void close() { shared_->cycle.port().close(); }

    int fork(int lifeline) {
        forked_ = true;
        const pid_t child = ::fork();
        if (child == 0) run_until_orphaned(shared_->cycle, lifeline);
        if (child < 0) raise_errno();
        return child;
    }

    void order(Wish wish, double forward, double sideways, double turn, std::optional<std::array<double, 2>> look,
               std::optional<int> kick, bool stops, uint16_t eyes) {
        const auto [yaw, pitch] = look.value_or(std::array<double, 2>{});
        if (kick && (*kick < 0 || FIRST_KICK + *kick >= scripts_)) throw py::value_error("there is no such kick");
        const Report report = this->report();
        const bool kicks = kick && !report.busy && report.posture == Posture::STANDING && wish != Wish::SIT;
        Order next{order_.number + 1,
                   wish,
                   within(forward, 1),
                   within(sideways, 1),
                   within(turn, 10),
                   bool(look),
                   yaw,
                   pitch,
                   order_.kicks + kicks,
                   kicks ? FIRST_KICK + *kick : order_.kick,
                   stops && !kicks,
                   eyes};
        if (!std::isfinite(forward + sideways + turn + yaw + pitch))
            next = {order_.number + 1}, next.kicks = order_.kicks;
        else if (kicks || Mover::changes_posture(next.wish, report.posture, report.limp))
            awaited_ = next.number;
        shared_->exchange.orders.put(order_ = next);
    }

    // A motion counts as under way from its order on, though the cycle may not have seen that yet.
    Report report() const {
        Report report = shared_->exchange.reports.get();
        report.busy |= int32_t(report.order - awaited_) < 0;
        return report;
    }

    // The camera at that time, seen from where the robot is now. None if that is too long ago.
    py::object camera_at(double time) const {
        const Report now = shared_->exchange.reports.get();
        Report after = now, before = now;
        for (uint32_t age = 1; age < std::min(HISTORY, now.cycles) && before.time > time; ++age)
            after = before, before = shared_->exchange.reports.get(age);
        if (before.time > time) return py::none();
        const Report& then = after.time - time < time - before.time ? after : before;
        Axes present, past;
        present.yaw(now.odometry.heading), past.yaw(then.odometry.heading);
        const CameraPose& camera = then.camera;
        const Vector moved{then.odometry.x - now.odometry.x, then.odometry.y - now.odometry.y};
        const Vector lens = present.to_local(moved + past.to_outer({camera.x, camera.y}));
        const double yaw = std::remainder(camera.yaw + then.odometry.heading - now.odometry.heading, 2 * PI);
        return py::make_tuple(lens.x, lens.y, camera.height, yaw, camera.pitch, camera.roll);
    }

private:
    const int scripts_;
    std::unique_ptr<Shared> shared_;
    bool forked_ = false;
    Order order_;
    uint32_t awaited_ = 0;
};

}  // namespace

PYBIND11_MODULE(darwin_cycle, module) {
    module.attr("PERIOD") = PERIOD;
    module.attr("PROCESS_NAME") = PROCESS_NAME;
    module.def("top_speeds", [](const py::dict& settings) { return Steering(read_gait(settings)).top_speeds(); });
    module.def("trace_gait", trace_gait, "settings"_a, "stride"_a, "cycles"_a);
    module.def("trace_script", trace_script, "script"_a, "start"_a);

    py::enum_<Wish>(module, "Wish")
        .value("HOLD", Wish::HOLD)
        .value("STAND", Wish::STAND)
        .value("SIT", Wish::SIT)
        .value("GET_UP", Wish::GET_UP);

    py::enum_<Trouble>(module, "Trouble")
        .value("NONE", Trouble::NONE)
        .value("CHECKING", Trouble::CHECKING)
        .value("PORT", Trouble::PORT)
        .value("NOISE", Trouble::NOISE)
        .value("SILENT_BOARD", Trouble::SILENT_BOARD)
        .value("WRONG_BOARD", Trouble::WRONG_BOARD)
        .value("SERVOS", Trouble::SERVOS)
        .value("RELEASED", Trouble::RELEASED)
        .value("STUCK", Trouble::STUCK)
        .value("GYRO", Trouble::GYRO);

    py::class_<Ailments>(module, "Ailments")
        .def_readonly("silent", &Ailments::silent)
        .def_readonly("wrong_model", &Ailments::wrong_model)
        .def_readonly("old_firmware", &Ailments::old_firmware)
        .def_readonly("wrong_mode", &Ailments::wrong_mode)
        .def_readonly("slow", &Ailments::slow)
        .def_readonly("overheated", &Ailments::overheated)
        .def_readonly("overloaded", &Ailments::overloaded);

    py::class_<Report>(module, "Report")
        .def_property_readonly("x", [](const Report& report) { return report.odometry.x; })
        .def_property_readonly("y", [](const Report& report) { return report.odometry.y; })
        .def_property_readonly("heading", [](const Report& report) { return report.odometry.heading; })
        .def_property_readonly("fallen", [](const Report& report) { return report.posture == Posture::LYING; })
        .def_property_readonly("troubled", [](const Report& report) { return report.trouble != Trouble::NONE; })
        .def_property_readonly("trouble", [](const Report& report) { return report.trouble; })
        .def_readonly("ailments", &Report::ailments)
        .def_readonly("busy", &Report::busy)
        .def_readonly("voltage", &Report::voltage)
        .def_readonly("temperature", &Report::temperature)
        .def_readonly("start_presses", &Report::start_presses)
        .def_readonly("port_error", &Report::port_error)
        .def_readonly("board_model", &Report::board_model)
        .def_readonly("hottest", &Report::hottest)
        .def_readonly("cycles", &Report::cycles)
        .def_readonly("late_cycles", &Report::late_cycles)
        .def_readonly("garbled", &Report::garbled);

    py::class_<Motor>(module, "Motor")
        .def(py::init([](const py::bytes& device, const py::dict& gait, const Ticks& offsets,
                         const std::vector<std::vector<PlainKeyFrame>>& scripts, double gyro_scale, double lens_pitch) {
                 if (scripts.size() <= FIRST_KICK) throw py::value_error("scripts are missing");
                 CycleSettings settings{device, read_gait(gait), offsets, {}, gyro_scale, lens_pitch};
                 for (const auto& script : scripts) settings.scripts.push_back(read_script(script));
                 return std::make_unique<Motor>(settings);
             }),
             "device"_a, "gait"_a, "offsets"_a, "scripts"_a, "gyro_scale"_a, "lens_pitch"_a)
        .def("step", &Motor::step)
        .def("fork", &Motor::fork)
        .def("close", &Motor::close)
        .def("order", &Motor::order)
        .def("report", &Motor::report)
        .def("camera_at", &Motor::camera_at);
}
