// Dual numbers: a value that carries its derivatives through a formula by the chain rule.
#pragma once

#include <cmath>

#include "core/host_device.hpp"

namespace hayate {

/// The functions are friends, found only through their argument, so they do not hide those of <cmath>.
template <int Variables>
struct Dual {
    double value = 0;
    double derivative[Variables] = {};

    friend HAYATE_HD Dual operator-(const Dual& a) { return chain(-a.value, -1, a); }

    friend HAYATE_HD Dual operator+(Dual a, const Dual& b) {
        a.value += b.value;
        for (int i = 0; i < Variables; ++i) a.derivative[i] += b.derivative[i];
        return a;
    }
    friend HAYATE_HD Dual operator+(const Dual& a, double b) { return chain(a.value + b, 1, a); }
    friend HAYATE_HD Dual operator+(double a, const Dual& b) { return b + a; }

    friend HAYATE_HD Dual operator-(const Dual& a, const Dual& b) { return a + -b; }
    friend HAYATE_HD Dual operator-(const Dual& a, double b) { return a + -b; }
    friend HAYATE_HD Dual operator-(double a, const Dual& b) { return a + -b; }

    friend HAYATE_HD Dual operator*(const Dual& a, const Dual& b) {
        return chain(a.value * b.value, b.value, a, a.value, b);
    }
    friend HAYATE_HD Dual operator*(const Dual& a, double b) { return chain(a.value * b, b, a); }
    friend HAYATE_HD Dual operator*(double a, const Dual& b) { return b * a; }

    // Each quotient costs one division, whatever the number of derivatives.
    friend HAYATE_HD Dual operator/(const Dual& a, const Dual& b) {
        const double inverse = 1 / b.value;
        const double quotient = a.value * inverse;
        return chain(quotient, inverse, a, -quotient * inverse, b);
    }
    friend HAYATE_HD Dual operator/(const Dual& a, double b) { return a * (1 / b); }
    friend HAYATE_HD Dual operator/(double a, const Dual& b) {
        const double inverse = 1 / b.value;
        const double quotient = a * inverse;
        return chain(quotient, -quotient * inverse, b);
    }

    friend HAYATE_HD bool operator<(const Dual& a, double b) { return a.value < b; }

    friend HAYATE_HD Dual sqrt(const Dual& a) {
        const double root = std::sqrt(a.value);
        return chain(root, 0.5 / root, a);
    }
    friend HAYATE_HD Dual exp(const Dual& a) {
        const double power = std::exp(a.value);
        return chain(power, power, a);
    }
    friend HAYATE_HD Dual expm1(const Dual& a) {
        const double excess = std::expm1(a.value);
        return chain(excess, excess + 1, a);
    }
    friend HAYATE_HD Dual log(const Dual& a) { return chain(std::log(a.value), 1 / a.value, a); }
    friend HAYATE_HD Dual log1p(const Dual& a) { return chain(std::log1p(a.value), 1 / (1 + a.value), a); }
    friend HAYATE_HD Dual atan(const Dual& a) { return chain(std::atan(a.value), 1 / (1 + a.value * a.value), a); }
    friend HAYATE_HD Dual asinh(const Dual& a) {
        return chain(std::asinh(a.value), 1 / std::sqrt(1 + a.value * a.value), a);
    }

private:
    /// f(a), given f and its slope.
    HAYATE_INLINE static Dual chain(double f, double by_a, const Dual& a) {
        Dual result{f};
        for (int i = 0; i < Variables; ++i) result.derivative[i] = by_a * a.derivative[i];
        return result;
    }

    /// f(a, b), given f and its two slopes.
    HAYATE_INLINE static Dual chain(double f, double by_a, const Dual& a, double by_b, const Dual& b) {
        Dual result{f};
        for (int i = 0; i < Variables; ++i) result.derivative[i] = by_a * a.derivative[i] + by_b * b.derivative[i];
        return result;
    }
};

}  // namespace hayate
