// The two ways in which a job fails, and the exit statuses.
#pragma once

#include <stdexcept>

namespace hayate {

enum class ExitStatus { converged = 0, machine_failure = 1, bad_input = 2, not_converged = 3 };

/// The user can mend it by changing a file or an option. The message names the file, the line and the cause.
struct InputError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

/// Memory, a GPU, a library or a rank has failed.
struct MachineError : std::runtime_error {
    using std::runtime_error::runtime_error;
};

}  // namespace hayate
