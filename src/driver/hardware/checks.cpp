#include "driver/hardware/checks.hpp"

#include <fmt/format.h>

#include <cmath>

#include "backend/slab.hpp"
#include "core/units.hpp"
#include "hamiltonian/hamiltonian.hpp"
#include "io/basis/basis_library.hpp"
#include "parallel/known_sum.hpp"
#include "scf/driver.hpp"

namespace hayate {
namespace {

/// Keeps a NaN, where std::max could drop it.
void raise_to(double& largest, double error) {
    if (std::isnan(error) || std::abs(error) > largest) largest = std::abs(error);
}

/// In seconds. Longer trials would add little, and a slow network must not make the self-test slow.
constexpr double long_trial = 0.1;

/// The best of three trials or more, whose number of sums doubles while they are short. The first also connects.
double seconds_per_sum(std::size_t bytes, const TimeOfSums& time_of) {
    constexpr int most_sums = 256;
    double best = INFINITY;
    for (int sums = 1, last_trials = 3; last_trials > 0;) {
        const double seconds = time_of(bytes, sums);
        best = std::min(best, seconds / sums);
        if (seconds < long_trial / 4 && sums < most_sums) {
            sums *= 2;
        } else {
            --last_trials;
        }
    }
    return best;
}

}  // namespace

Finding check_device(Backend& backend, Eigensolver& eigensolver) {
    constexpr double pyscf_energy = -76.387489760, tolerance = 2e-6;  // PySCF 2.15, whose grid differs
    Molecule water;
    water.atoms = {{8, {0.01, -0.02, 0.12}}, {1, {0.05, 0.76, -0.47}}, {1, {-0.03, -0.75, -0.48}}};
    for (Atom& atom : water.atoms) atom.position = (1 / angstrom_per_bohr) * atom.position;
    const KohnShamModel model{water, load_basis("6-31g(d)", water.elements(), AngularForm::by_family),
                              Functional("blyp"), GridChoice("ultrafine")};

    const SingleRank alone;
    HostReduction reduction(alone);
    const Machine machine{alone, backend, reduction, eigensolver, false};
    Timings timings;
    Hamiltonian hamiltonian(machine, model, timings);
    const ScfResult scf = run_scf(hamiltonian, {.max_cycles = 20});
    const double error = std::abs(scf.energy - pyscf_energy);
    return {scf.converged && error < tolerance, fmt::format("water's energy is off by {:.1e} hartree{}", error,
                                                            scf.converged ? "" : ", and has not converged")};
}

Finding check_sums(const Communicator& ranks, Backend& backend, Reduction& reduction) {
    constexpr std::size_t long_count = 2'000'000;
    const int last = ranks.size() - 1;
    Buffer<double> sent(backend, known_summand(long_count, ranks.rank()));
    reduction.broadcast(sent, last);
    const bool broadcast_right = sent.download() == known_summand(long_count, last);

    bool sums_right = true;
    double seconds = 0;
    for (const std::size_t count : {std::size_t{3}, long_count, long_count}) {  // the last is warm
        Buffer<double> values(backend, known_summand(count, ranks.rank()));
        std::ignore = ranks.total(0);  // the ranks start together
        const Stopwatch watch;
        reduction.sum(values);
        backend.wait();
        seconds = watch.seconds();
        sums_right &= values.download() == known_sum(count, ranks.size());
    }
    if (!sums_right || !broadcast_right) return {false, sums_right ? "a broadcast is wrong" : "a sum is wrong"};
    return {true,
            fmt::format("exact; {} MB summed in {:.2f} ms", sizeof(double) * long_count / 1'000'000, 1e3 * seconds)};
}

// In a ring of n ranks, each receives 2 (n - 1) / n of a sum's B bytes, so t = latency + 2 B (n - 1) / (n bandwidth).
Network fit_network(int ranks, std::size_t most_bytes, const TimeOfSums& time_of) {
    const double latency = seconds_per_sum(sizeof(double), time_of);
    for (std::size_t bytes = most_bytes / 64;; bytes *= 4) {
        const double seconds = seconds_per_sum(bytes, time_of);
        if (4 * bytes <= most_bytes && seconds < latency + long_trial / 2) continue;
        // On a busy machine, the latency may come out as long as the whole.
        return {2.0 * double(bytes) * (ranks - 1) / ranks / std::max(seconds - latency, seconds / 2), latency};
    }
}

Network measure_network(const Communicator& ranks, Backend& backend, Reduction& reduction) {
    constexpr double like_a_large_matrix = 128 << 20;
    const double most_bytes = ranks.least(std::min(like_a_large_matrix, double(backend.available()) / 4));
    return fit_network(ranks.size(), std::size_t(most_bytes), [&](std::size_t bytes, int sums) {
        auto values = Buffer<double>::zeros(backend, bytes / sizeof(double));
        backend.wait();
        std::ignore = ranks.total(0);  // the ranks start together
        const Stopwatch watch;
        for (int sum = 0; sum < sums; ++sum) reduction.sum(values);
        backend.wait();
        return ranks.largest(watch.seconds());
    });
}

// The matrix min(i, j), counted from 1, is the inverse of a second difference. With θ = (2k - 1) π / (2n + 1), its
// k-th largest eigenvalue is 1 / (2 sin(θ/2))², and that eigenvector is proportional to sin(i θ).
Finding check_eigensolver(const Communicator& ranks, Backend& backend, Eigensolver& eigensolver) {
    const int n = 101 + 128 * int(std::ceil(std::sqrt(ranks.size())));
    const auto [first, columns] =
        eigensolver.distributed() ? ColumnSlab::of(n, ranks.rank(), ranks.size()) : ColumnSlab{0, n};
    std::vector<double> elements;
    for (int j = first; j < first + columns; ++j) {
        for (int i = 0; i < n; ++i) elements.push_back(std::min(i, j) + 1);
    }
    Matrix matrix(backend, n, columns);
    matrix.values().upload(elements);
    const std::vector<double> values = eigensolver.solve(matrix);
    elements = matrix.values().download();

    const auto angle = [n](int j) { return (2 * (n - j) - 1) * pi / (2 * n + 1); };
    const auto exact = [&](int j) { return std::pow(2 * std::sin(angle(j) / 2), -2); };
    double value_error = 0, vector_error = 0;
    for (int j = 0; j < n; ++j) raise_to(value_error, (values.at(j) - exact(j)) / exact(n - 1));
    for (int j = 0; j < columns; ++j) {
        double overlap = 0;
        for (int i = 0; i < n; ++i) overlap += elements[std::size_t(j) * n + i] * std::sin((i + 1) * angle(first + j));
        raise_to(vector_error, 1 - std::abs(overlap) * 2 / std::sqrt(2 * n + 1));
    }
    constexpr double tolerance = 1e-10;  // a thousand times the rounding of a sound solver, or more
    return {value_error < tolerance && vector_error < tolerance,
            fmt::format("order {}: eigenvalues off by {:.1e}, eigenvectors by {:.1e}", n, value_error, vector_error)};
}

}  // namespace hayate
