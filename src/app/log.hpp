// The log on standard output. Only rank 0 writes, and each line at once, so that it can be followed live.
#pragma once

#include <fmt/core.h>

#include "app/checks.hpp"
#include "app/hardware.hpp"
#include "app/outcome.hpp"

namespace hayate {

class Log {
public:
    explicit Log(bool writes) : writes_(writes) {}

    void title() const;
    void job(const Options& options, const KohnShamModel& model) const;
    void hardware(const Hardware& hardware) const;
    void plans(const KohnSham& calculation, const KohnShamModel& model) const;
    void cycle(const Cycle& cycle) const;
    void outcome(const Outcome& outcome) const;

    void check(const std::string& subject, const Finding& finding) const;
    void checks_passed(double seconds, std::size_t warnings) const;

private:
    void spins(const KohnShamModel& model) const;
    /// The frontier levels, the spin density and the stability.
    void state(const Outcome& outcome) const;
    void frontier(const Outcome& outcome) const;
    void spin_properties(const Outcome& outcome) const;
    void results(const Outcome& outcome) const;
    void costs(const Outcome& outcome) const;
    void rank_times(const Outcome& outcome) const;
    void write(const std::string& line) const;

    template <class... Values>
    void line(fmt::format_string<Values...> format, Values&&... values) const {
        write(fmt::format(format, std::forward<Values>(values)...));
    }

    template <class... Values>
    void entry(std::string_view label, fmt::format_string<Values...> format, Values&&... values) const {
        line("  {:<24}{}", label, fmt::format(format, std::forward<Values>(values)...));
    }

    bool writes_;
};

}  // namespace hayate
