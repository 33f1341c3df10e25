// The Python face of the correction lookup. Every argument is checked here, before anything changes.
// Calls last microseconds and keep the GIL, which makes each one atomic.
#include <pybind11/pybind11.h>

#include <cstring>
#include <string_view>

#include "corrections/index.hpp"

namespace py = pybind11;
using namespace py::literals;
using namespace touchline;

namespace {

[[noreturn]] void refuse_type(const std::string& name, const char* wanted, py::handle value) {
    throw py::type_error(name + " must be " + wanted + ", not " + Py_TYPE(value.ptr())->tp_name);
}

// Empty when the value is an integer, but too large for 64 bits.
std::optional<int64_t> read_integer(const char* name, py::handle value) {
    if (!PyIndex_Check(value.ptr())) refuse_type(name, "an integer", value);
    int overflow;
    const int64_t number = PyLong_AsLongLongAndOverflow(value.ptr(), &overflow);
    if (number == -1 && PyErr_Occurred()) throw py::error_already_set();
    return overflow ? std::nullopt : std::optional(number);
}

int64_t read_between(const char* name, py::handle value, int64_t least = INT64_MIN, int64_t most = INT64_MAX) {
    const auto number = read_integer(name, value);
    if (number && *number >= least && *number <= most) return *number;
    throw py::value_error(std::string(name) + " must be from " + std::to_string(least) + " to " +
                          std::to_string(most) + (number ? ", not " + std::to_string(*number) : ""));
}

int read_goal_slot(py::handle value) {
    return int(read_between("goal_slot", value, GOAL_BEHIND_RIGHT, GOAL_BEHIND_LEFT));
}

// `name` is a function, so that good input never pays for building the text.
template <typename Name>
double read_number(Name name, py::handle value) {
    const double number = PyFloat_AsDouble(value.ptr());
    if (number != -1 || !PyErr_Occurred()) return number;
    const py::error_already_set error;
    if (error.matches(PyExc_TypeError)) refuse_type(name(), "a number", value);
    if (error.matches(PyExc_OverflowError)) throw py::value_error(name() + " is too large");
    throw error;
}

double read_setting(const char* name, py::handle value) {
    return read_number([name] { return std::string(name); }, value);
}

std::string slot_name(int slot) { return "slot " + std::to_string(slot); }

[[noreturn]] void refuse_distance(int slot, double metres) {
    throw py::value_error(slot_name(slot) + " must be a finite distance of 0 m or more, not " +
                          std::string(py::repr(py::float_(metres))));
}

int16_t to_millimetres(int slot, double metres) {
    if (!(std::isfinite(metres) && metres >= 0)) refuse_distance(slot, metres);
    // Volatile, or the x87 would keep extra bits and round halves unlike other CPUs.
    const volatile double millimetres = std::min(metres, MAX_MILLIMETRES / 1000.0) * 1000;
    return int16_t(std::lrint(millimetres));
}

void check_length(Py_ssize_t length) {
    if (length != SLOTS) throw py::value_error("slots must hold 15 distances, not " + std::to_string(length));
}

template <typename Float>
Slots read_floats(const Py_buffer& view) {
    check_length(view.shape[0]);
    const Py_ssize_t stride = view.strides ? view.strides[0] : view.itemsize;  // ctypes gives no strides.
    Slots slots{};
    for (int slot = 0; slot < SLOTS; ++slot) {
        Float metres;
        std::memcpy(&metres, static_cast<const char*>(view.buf) + slot * stride, sizeof metres);
        slots[slot] = to_millimetres(slot, metres);
    }
    return slots;
}

// Empty unless the value is a buffer of this CPU's own floats.
std::optional<Slots> read_buffer(py::handle value) {
    if (!PyObject_CheckBuffer(value.ptr())) return std::nullopt;
    Py_buffer view;
    if (PyObject_GetBuffer(value.ptr(), &view, PyBUF_RECORDS_RO) != 0) throw py::error_already_set();
    const std::unique_ptr<Py_buffer, decltype(&PyBuffer_Release)> release(&view, PyBuffer_Release);
    if (view.ndim == 0) refuse_type("slots", "a sequence of 15 distances", value);
    if (view.ndim != 1) throw py::value_error("slots must have 1 dimension, not " + std::to_string(view.ndim));
    const char* format = view.format ? view.format : "B";
    if (*format == '@' || *format == '=' || *format == (PY_LITTLE_ENDIAN ? '<' : '>')) ++format;
    if (std::string_view(format) == "d") return read_floats<double>(view);
    if (std::string_view(format) == "f") return read_floats<float>(view);
    return std::nullopt;
}

Slots read_slots(py::handle value) {
    PyObject* const object = value.ptr();
    if (const auto slots = read_buffer(value)) return *slots;
    if (!PySequence_Check(object) || PyUnicode_Check(object) || PyBytes_Check(object) || PyByteArray_Check(object))
        refuse_type("slots", "a sequence of 15 distances", value);
    const auto sequence = py::reinterpret_borrow<py::sequence>(value);
    check_length(sequence.size());
    Slots slots{};
    for (int slot = 0; slot < SLOTS; ++slot) {
        const py::object item = sequence[slot];
        slots[slot] = to_millimetres(slot, read_number([slot] { return slot_name(slot); }, item));
    }
    return slots;
}

std::unique_ptr<CorrectionIndex> create(py::handle scale, py::handle k, py::handle threshold,
                                        py::handle min_overlap) {
    return std::make_unique<CorrectionIndex>(read_setting("scale", scale), read_setting("k", k),
                                             read_setting("threshold", threshold),
                                             int(read_between("min_overlap", min_overlap, 1, SLOTS)));
}

void add(CorrectionIndex& index, py::handle id, py::handle slots, py::handle goal_slot, py::handle order) {
    index.add(read_between("correction_id", id), read_slots(slots), read_goal_slot(goal_slot),
              order.is_none() ? std::nullopt : std::optional(read_between("order", order)));
}

[[noreturn]] void refuse_id(py::handle id) {
    PyErr_SetObject(PyExc_KeyError, id.ptr());
    throw py::error_already_set();
}

void remove_known(CorrectionIndex& index, py::handle id) {
    const auto number = read_integer("correction_id", id);
    if (!number || !index.remove(*number)) refuse_id(id);
}

void switch_known(CorrectionIndex& index, py::iterable ids, bool active) {
    for (const py::handle id : ids) {
        const auto number = read_integer("correction_id", id);
        if (!number || !index.set_active(*number, active)) refuse_id(id);
    }
}

py::object match(const CorrectionIndex& index, py::handle slots, py::handle goal_slot) {
    const auto found = index.match(read_slots(slots), read_goal_slot(goal_slot));
    if (!found) return py::none();
    return py::make_tuple(found->id, found->similarity);
}

bool contains(const CorrectionIndex& index, py::handle id) {
    if (!PyIndex_Check(id.ptr())) return false;
    const auto number = read_integer("correction_id", id);
    return number && index.contains(*number);
}

}  // namespace

PYBIND11_MODULE(correction_index, module) {
    py::class_<CorrectionIndex>(module, "CorrectionIndex", "Finds the correction most similar to a state, exactly.")
        .def(py::init(&create), "scale"_a = 3.0, "k"_a = 5.0, "threshold"_a = 0.9, "min_overlap"_a = 8)
        .def("add", &add, "correction_id"_a, "slots"_a, "goal_slot"_a, py::kw_only(), "order"_a = py::none(),
             "Store 15 distances in metres. Among equally similar corrections the highest order wins.")
        .def("remove", &remove_known, "correction_id"_a, "Forget a correction, or raise KeyError.")
        .def("switch", &switch_known, "ids"_a, "active"_a, "Let corrections match, or keep them from it.")
        .def("match", &match, "slots"_a, "goal_slot"_a,
             "The best (correction_id, similarity) above the threshold, or None.")
        .def("__len__", &CorrectionIndex::size)
        .def("__contains__", &contains);
}
