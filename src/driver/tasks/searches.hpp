// Optimisations and searches for transition states that are checked where they end, and go on if that is the wrong
// place: a saddle point of the orbitals, or a geometry with the wrong number of imaginary modes.
#pragma once

#include "driver/results/prefix_files.hpp"
#include "driver/tasks/hessians.hpp"

namespace hayate {

struct SearchRequest {
    std::string name;  ///< of its trail in the checkpoint
    Sample start;
    Constraints constraints{};
    bool saddle = false;
    const Curvature* curvature = nullptr;  ///< in place of the model
    /// An end of a reaction path has this file. Any other search has the final one, and adds to the trajectory.
    std::optional<std::string> side{};
    bool with_hessian = false;  ///< of its end, which a later task needs

    [[nodiscard]] std::string file_name() const { return side.value_or("final"); }
};

struct CheckedSearch {
    SearchResult result;                         ///< with the gradients of all its rounds
    std::optional<SecondDerivatives> hessian{};  ///< of its end, if one has been computed
};

/// On rank 0.
struct Searches {
    const TaskPlan& plan;
    const Molecule& molecule;
    Calculator& calculator;
    Hessians& hessians;
    Journal& journal;
    PrefixFiles& files;
    const Log& log;

    [[nodiscard]] CheckedSearch run(const SearchRequest& request) const;
    /// In extended XYZ, with some more keys.
    [[nodiscard]] std::string frame(const Sample& sample, std::string_view keys = "") const;
};

[[nodiscard]] inline std::string_view converged_key(bool converged) {
    return converged ? "converged=T" : "converged=F";
}

}  // namespace hayate
