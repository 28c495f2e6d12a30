// A spectrum of lines, broadened to a curve, as a table and as a plot.
#pragma once

#include <string>
#include <vector>

namespace hayate {

/// Its texts are the program's own, with no comma and nothing that XML would need escaped.
struct Spectrum {
    struct Line {
        double position, area;
    };

    std::string title, x_label, y_label;
    std::vector<Line> lines;  ///< at least one
    double width;             ///< of each line's Lorentzian, at half of its height

    /// Over all lines and 20 widths beyond, with ten points to a width, or at most 200,000.
    [[nodiscard]] std::string csv() const;
    /// The position falls from left to right, as is usual for IR, Raman and NMR. The comment is the file's second line.
    [[nodiscard]] std::string svg(std::string_view comment) const;
};

}  // namespace hayate
