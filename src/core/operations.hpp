#pragma once

namespace hayate {

/// A count of work, by precision.
struct Operations {
    double in_single = 0, in_double = 0;

    Operations& operator+=(const Operations& more) {
        in_single += more.in_single;
        in_double += more.in_double;
        return *this;
    }

    [[nodiscard]] double single_share() const { return in_single > 0 ? in_single / (in_single + in_double) : 0; }
};

/// What a Coulomb or exchange engine has done.
struct QuartetCount {
    Operations quartets;  ///< of primitives
    Operations flops;
};

}  // namespace hayate
