// A job's Hessians, which its checkpoint keeps row by row. They are analytic where they can be, and else differences of
// gradients.
#pragma once

#include "driver/tasks/calculator.hpp"
#include "driver/tasks/task_plan.hpp"

namespace hayate {

/// On rank 0.
class Hessians {
public:
    Hessians(const TaskPlan& plan, Calculator& calculator, Journal& journal, const Log& log)
        : plan_(plan), calculator_(calculator), journal_(journal), log_(log) {}

    /// Whether the journal has all of one under this name.
    [[nodiscard]] bool has(const std::string& name, const Positions& centre) const;
    /// Computes what the journal lacks of it, unless it is the last one again. Nothing if an SCF or the response fails,
    /// or the job must stop.
    [[nodiscard]] std::optional<SecondDerivatives> at(const std::string& name, const Sample& centre);
    /// All that this has taken. Nothing before the first.
    [[nodiscard]] std::optional<double> seconds() const { return seconds_; }

private:
    [[nodiscard]] bool complete(const std::string& name, const Positions& centre);
    [[nodiscard]] HessianEnd add_analytic_rows(const std::string& name, const Positions& centre);
    [[nodiscard]] bool add_differences(const std::string& name, const Positions& centre, std::string_view why);

    struct Finished {
        double energy;
        SecondDerivatives derivatives;
    };

    const TaskPlan& plan_;
    Calculator& calculator_;
    Journal& journal_;
    const Log& log_;
    std::optional<Finished> last_;
    std::optional<double> seconds_;
};

}  // namespace hayate
