// What --task asks for.
#pragma once

#include <string>
#include <vector>

#include "options/argument.hpp"

namespace hayate {

/// What is done beyond the energy, in this order. Each member has its name in tasks.cpp.
struct Tasks {
    bool gradient = false, optimize = false, ts = false, frequencies = false, irc = false;
    /// These three are at the geometry that a search ends on. Raman activities come with the frequencies.
    bool polarizability = false, raman = false, nmr = false;

    [[nodiscard]] bool searches() const { return optimize || ts; }
    [[nodiscard]] bool moves_atoms() const { return searches() || irc; }
    [[nodiscard]] bool need_gradient() const { return gradient || frequencies || moves_atoms(); }
    [[nodiscard]] bool need_response() const { return polarizability || raman || nmr; }
    /// Of those that are asked for.
    [[nodiscard]] std::vector<std::string> names() const;

    bool operator==(const Tasks&) const = default;
};

/// Reads "optimize+frequencies". Throws InputError.
[[nodiscard]] Tasks read_tasks(const Argument& list);

}  // namespace hayate
