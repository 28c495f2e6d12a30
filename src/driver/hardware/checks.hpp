// The checks of the self-test, each with an answer that is known beforehand, and its measurement of the network.
#pragma once

#include <functional>
#include <string>

#include "hamiltonian/machine.hpp"

namespace hayate {

struct Finding {
    bool passed;
    std::string detail;
};

/// A whole SCF of water on one rank's back end, with an eigensolver for whole matrices.
[[nodiscard]] Finding check_device(Backend& backend, Eigensolver& eigensolver);

/// A short and a long sum, and a broadcast from the last rank. Collective.
[[nodiscard]] Finding check_sums(const Communicator& ranks, Backend& backend, Reduction& reduction);

/// The eigenvalues and eigenvectors of a full matrix, large enough that all ranks get a part. Collective.
[[nodiscard]] Finding check_eigensolver(const Communicator& ranks, Backend& backend, Eigensolver& eigensolver);

/// As benchmarks/scaling_model.py sees it: an exchange takes the latency, and the time for what a rank receives.
struct Network {
    double bytes_per_second, latency;
};

/// The seconds that the slowest rank takes for some sums in a row, each of so many bytes.
using TimeOfSums = std::function<double(std::size_t bytes, int sums)>;

/// From sums of one number, and of up to `most_bytes` as far as they stay quick. It needs two ranks or more.
[[nodiscard]] Network fit_network(int ranks, std::size_t most_bytes, const TimeOfSums& time_of);

/// The same, with a reduction's sums. It takes a second or two. Collective.
[[nodiscard]] Network measure_network(const Communicator& ranks, Backend& backend, Reduction& reduction);

}  // namespace hayate
