// Vectors in metres, and frames of reference: x forward, y left, z up.
#pragma once

#include <cmath>

namespace touchline::darwin {

struct Vector {
    double x = 0, y = 0, z = 0;

    Vector operator+(const Vector& other) const { return {x + other.x, y + other.y, z + other.z}; }
    Vector operator-(const Vector& other) const { return {x - other.x, y - other.y, z - other.z}; }
    Vector operator*(double scale) const { return {x * scale, y * scale, z * scale}; }
    double dot(const Vector& other) const { return x * other.x + y * other.y + z * other.z; }
    Vector cross(const Vector& other) const {
        return {y * other.z - z * other.y, z * other.x - x * other.z, x * other.y - y * other.x};
    }
    double length() const { return std::sqrt(dot(*this)); }
    Vector unit() const { return *this * (1 / (length() + 1e-12)); }
};

// Three axes, as an outer frame sees them. Each turn is about the frame's own axis.
struct Axes {
    Vector x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1};

    void roll(double angle) { turn(y, z, angle); }
    void pitch(double angle) { turn(z, x, angle); }
    void yaw(double angle) { turn(x, y, angle); }
    Vector to_outer(const Vector& local) const { return x * local.x + y * local.y + z * local.z; }
    Vector to_local(const Vector& outer) const { return {x.dot(outer), y.dot(outer), z.dot(outer)}; }

    // The level frame that faces the way the outer one does.
    static Axes level(const Vector& up) {
        const Vector left = up.cross({1, 0, 0}).unit();
        return {left.cross(up), left, up};
    }

private:
    static void turn(Vector& first, Vector& second, double angle) {
        const double cosine = std::cos(angle), sine = std::sin(angle);
        const Vector turned = first * cosine + second * sine;
        second = second * cosine - first * sine, first = turned;
    }
};

}  // namespace touchline::darwin
