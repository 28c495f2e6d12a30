#pragma once

#include <fmt/format.h>
#include <mpi.h>

#include <array>
#include <string_view>

#include "core/errors.hpp"

namespace hayate {

/// Headers name it without including MPI's.
struct MpiHandle {
    MPI_Comm ranks = MPI_COMM_NULL;
};

/// Throws MachineError unless an MPI call has succeeded.
inline void check_mpi(int status, std::string_view call) {
    if (status == MPI_SUCCESS) return;
    std::array<char, MPI_MAX_ERROR_STRING> cause{};
    int length = 0;
    const bool explained = MPI_Error_string(status, cause.data(), &length) == MPI_SUCCESS;
    throw MachineError(fmt::format("{} failed with status {}: {}", call, status, explained ? cause.data() : "unknown"));
}

}  // namespace hayate
