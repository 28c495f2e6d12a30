#include <fmt/core.h>

#include <iostream>
#include <new>
#include <optional>
#include <sstream>

#include "app/job.hpp"

namespace hayate {
namespace {

/// If every rank has failed, as they do on bad input, rank 0 speaks for all. A rank that fails alone ends the job.
ExitStatus fail(const std::optional<MpiCommunicator>& mpi, ExitStatus status, const std::string& message) {
    constexpr std::chrono::seconds patience{5};
    if (mpi && !mpi->all_fail_within(patience)) {
        std::cerr << fmt::format("hayate: rank {}: {}\n", mpi->rank(), message);
        mpi->abort(int(status));
    }
    if (!mpi || mpi->rank() == 0) std::cerr << fmt::format("hayate: {}\n", message);
    return status;
}

ExitStatus run(int argc, const char* const* argv) {
    const Stopwatch process;
    std::optional<MpiCommunicator> mpi;
    try {
        if (MpiCommunicator::launched()) mpi.emplace();
        std::ostringstream unheard;
        const std::optional<Options> options =
            parse_options(argc, argv, !mpi || mpi->rank() == 0 ? std::cout : unheard);
        if (!options) return ExitStatus::converged;
        if (!mpi && options->eigensolver == EigensolverChoice::scalapack) mpi.emplace();
        return mpi ? run_job(*options, *mpi, &*mpi, process) : run_job(*options, SingleRank(), nullptr, process);
    } catch (const InputError& error) {
        return fail(mpi, ExitStatus::bad_input, error.what());
    } catch (const std::bad_alloc&) {
        return fail(mpi, ExitStatus::machine_failure, "the host is out of memory");
    } catch (const std::exception& error) {
        return fail(mpi, ExitStatus::machine_failure, error.what());
    }
}

}  // namespace
}  // namespace hayate

int main(int argc, char** argv) { return int(hayate::run(argc, argv)); }
