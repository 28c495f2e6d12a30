#include "parallel/mpi.hpp"

#include <mpi.h>

#include <cstdio>
#include <cstdlib>
#include <thread>

#include "core/errors.hpp"
#include "core/waiting.hpp"
#include "parallel/launcher.hpp"
#include "parallel/mpi_status.hpp"

namespace hayate {
namespace {

/// Returns all ranks.
MPI_Comm start_mpi() {
    // A lone task of srun's needs nothing from it. Open MPI would see the step, and abort for want of PMI.
    if (!MpiCommunicator::launched()) unsetenv("SLURM_STEP_ID");
    const Waiting waiting;
    int threading = MPI_THREAD_SINGLE;
    check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading), "MPI_Init_thread");
    if (threading < MPI_THREAD_FUNNELED) throw MachineError("this MPI library does not allow threads");
    check_mpi(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
    return MPI_COMM_WORLD;
}

}  // namespace

MpiCommunicator::MpiCommunicator() : RankGroup(MpiHandle{start_mpi()}), failures_(std::make_unique<MpiHandle>()) {
    const Waiting waiting;
    check_mpi(MPI_Comm_dup(MPI_COMM_WORLD, &failures_->ranks), "MPI_Comm_dup");
}

MpiCommunicator::~MpiCommunicator() {
    const Waiting waiting;
    const bool freed = MPI_Comm_free(&failures_->ranks) == MPI_SUCCESS;
    const bool finalised = MPI_Finalize() == MPI_SUCCESS;
    if (!freed || !finalised) std::fprintf(stderr, "warning: MPI did not end cleanly on rank %d\n", rank());
}

bool MpiCommunicator::launched() {
    const Launcher launcher;
#ifdef OPEN_MPI  // it aborts in a step that srun has not prepared for it, before the cause can be named
    return launcher.started_ranks();
#else  // it may reach srun through Slurm's PMI library, of which the environment shows nothing
    return launcher.started_ranks() || launcher.step_tasks() > 1;
#endif
}

bool MpiCommunicator::all_fail_within(std::chrono::seconds patience) const {
    using Clock = std::chrono::steady_clock;
    const Clock::time_point deadline = Clock::now() + patience;
    MPI_Request barrier = MPI_REQUEST_NULL;
    if (MPI_Ibarrier(failures_->ranks, &barrier) != MPI_SUCCESS) return false;
    do {
        int all_arrived = 0;
        if (MPI_Test(&barrier, &all_arrived, MPI_STATUS_IGNORE) != MPI_SUCCESS) return false;
        if (all_arrived != 0) return true;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
    } while (Clock::now() < deadline);
    return false;
}

void MpiCommunicator::abort(int status) const {
    std::fflush(nullptr);
    std::this_thread::sleep_for(std::chrono::milliseconds(500));  // MPICH's launcher drops what it has not yet printed
    MPI_Abort(MPI_COMM_WORLD, status);
    std::_Exit(status);  // MPI_Abort may return
}

}  // namespace hayate
