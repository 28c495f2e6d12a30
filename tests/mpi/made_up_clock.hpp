// A rank's clock that moves only as a test says.
#pragma once

#include "core/timings.hpp"

namespace hayate::support {

class MadeUpClock final : public RankClock {
public:
    MadeUpClock() { in_use = this; }
    MadeUpClock(const MadeUpClock&) = delete;
    MadeUpClock& operator=(const MadeUpClock&) = delete;
    ~MadeUpClock() override { in_use = nullptr; }

    [[nodiscard]] double now() const override { return time += tick; }
    void start_timings() override {}
    void lap(Part /*step*/) override {}

    mutable double time = 0;
    double tick = 0;  ///< by which it goes on whenever it is read
};

}  // namespace hayate::support
