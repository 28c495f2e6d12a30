#include "io/results/spectrum.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "core/units.hpp"

namespace hayate {
namespace {

struct CurvePoint {
    double x, y;
};

// L(x) = area × γ / π ((x - x₀)² + γ²), with half the width for γ.
std::vector<CurvePoint> curve_of(const Spectrum& spectrum) {
    constexpr double margin = 20, most_points = 200'000;
    const auto [lowest, highest] = std::ranges::minmax(spectrum.lines, {}, &Spectrum::Line::position);
    const double first = lowest.position - margin * spectrum.width, last = highest.position + margin * spectrum.width;
    const double gamma = spectrum.width / 2, step = std::max(spectrum.width / 10, (last - first) / most_points);
    std::vector<CurvePoint> curve;
    for (auto i = std::int64_t(std::floor(first / step)); double(i - 1) * step < last; ++i) {
        CurvePoint& point = curve.emplace_back(CurvePoint{double(i) * step, 0});
        for (const auto [position, area] : spectrum.lines)
            point.y += area * gamma / pi / (std::pow(point.x - position, 2) + gamma * gamma);
    }
    return curve;
}

/// From values to the picture's pixels.
struct PlotAxis {
    double low, high, at_low, at_high;

    [[nodiscard]] double operator()(double value) const {
        return std::lerp(at_low, at_high, (value - low) / (high - low));
    }

    /// Up to ten multiples of 1, 2 or 5 times a power of ten.
    [[nodiscard]] std::vector<double> ticks() const {
        double step = std::pow(10.0, std::floor(std::log10((high - low) / 10)));
        for (const double factor : {2.0, 2.5, 2.0}) step *= (high - low) / step > 10 ? factor : 1;
        std::vector<double> values;
        for (auto i = std::int64_t(std::ceil(low / step)); double(i) * step <= high; ++i)
            values.push_back(double(i) * step);
        return values;
    }
};

}  // namespace

std::string Spectrum::csv() const {
    std::string text = fmt::format("{},{}\n", x_label, y_label);
    for (const auto [x, y] : curve_of(*this)) fmt::format_to(std::back_inserter(text), "{:.9g},{:.6g}\n", x, y);
    return text;
}

std::string Spectrum::svg(std::string_view comment) const {
    constexpr double left = 80, right = 780, top = 40, bottom = 390;
    const std::vector<CurvePoint> curve = curve_of(*this);
    const PlotAxis x{curve.front().x, curve.back().x, right, left};
    const PlotAxis y{0, std::max(1e-3, 1.05 * std::ranges::max(curve, {}, &CurvePoint::y).y), bottom, top};
    std::string text;
    const auto add = [&text]<class... Values>(fmt::format_string<Values...> format, Values&&... values) {
        text += fmt::format(format, std::forward<Values>(values)...) + '\n';
    };
    add(R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 450" font-family="sans-serif" font-size="14" text-anchor="middle">)");
    add("<!-- {} -->", comment);
    add(R"(<rect width="800" height="450" fill="white"/>)");
    add(R"(<text x="{}" y="25" font-size="16">{}</text>)", (left + right) / 2, title);
    add(R"(<text x="{}" y="438">{}</text>)", (left + right) / 2, x_label);
    add(R"svg(<text transform="translate(18 {}) rotate(-90)">{}</text>)svg", (top + bottom) / 2, y_label);
    add(R"(<path d="M{} {}V{}H{}" fill="none" stroke="black"/>)", left, top, bottom, right);
    for (const double tick : x.ticks()) {
        add(R"(<path d="M{0:.1f} {1}v5" stroke="black"/><text x="{0:.1f}" y="{2}">{3:g}</text>)", x(tick), bottom,
            bottom + 22, tick);
    }
    for (const double tick : y.ticks()) {
        add(R"(<path d="M{0} {1:.1f}h-5" stroke="black"/><text x="{2}" y="{1:.1f}" dy="5" text-anchor="end">{3:g}</text>)",
            left, y(tick), left - 8, tick);
    }
    add(R"(<polyline fill="none" stroke="#1f5fa8" stroke-width="1.2" points=")");
    for (const CurvePoint point : curve) add("{:.2f},{:.2f}", x(point.x), y(point.y));
    add("\"/>\n</svg>");
    return text;
}

}  // namespace hayate
