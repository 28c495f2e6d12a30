#include "parallel/mpi.hpp"

#include <mpi.h>

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <numeric>
#include <thread>

#include "core/errors.hpp"
#include "core/waiting.hpp"
#include "parallel/launcher.hpp"
#include "parallel/mpi_status.hpp"

namespace hayate {
namespace {

/// MPI counts in 32 bits. Pieces of this size run at full bandwidth and keep the library's own buffers small.
constexpr std::size_t piece_bytes = std::size_t{64} << 20;

template <class T, class Call>
void for_each_piece(std::span<T> whole, Call call) {
    while (!whole.empty()) {
        const Waiting waiting;
        const std::size_t count = std::min(whole.size(), piece_bytes / sizeof(T));
        call(whole.data(), static_cast<int>(count));
        whole = whole.subspan(count);
    }
}

}  // namespace

/// A communicator of its own, so that a failed rank's barrier cannot meet a collective that the others are in.
struct MpiCommunicator::FailureChannel {
    MPI_Comm ranks = MPI_COMM_NULL;
};

MpiCommunicator::MpiCommunicator() : failures_(std::make_unique<FailureChannel>()) {
    // A lone task of srun's needs nothing from it. Open MPI would see the step, and abort for want of PMI.
    if (!launched()) unsetenv("SLURM_STEP_ID");
    const Waiting waiting;
    int threading = MPI_THREAD_SINGLE;
    check_mpi(MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading), "MPI_Init_thread");
    if (threading < MPI_THREAD_FUNNELED) throw MachineError("this MPI library does not allow threads");
    check_mpi(MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN), "MPI_Comm_set_errhandler");
    check_mpi(MPI_Comm_rank(MPI_COMM_WORLD, &rank_), "MPI_Comm_rank");
    check_mpi(MPI_Comm_size(MPI_COMM_WORLD, &size_), "MPI_Comm_size");
    check_mpi(MPI_Comm_dup(MPI_COMM_WORLD, &failures_->ranks), "MPI_Comm_dup");
}

MpiCommunicator::~MpiCommunicator() {
    const Waiting waiting;
    const bool freed = MPI_Comm_free(&failures_->ranks) == MPI_SUCCESS;
    const bool finalised = MPI_Finalize() == MPI_SUCCESS;
    if (!freed || !finalised) std::fprintf(stderr, "warning: MPI did not end cleanly on rank %d\n", rank_);
}

bool MpiCommunicator::launched() {
    const Launcher launcher;
#ifdef OPEN_MPI  // it aborts in a step that srun has not prepared for it, before the cause can be named
    return launcher.started_ranks();
#else  // it may reach srun through Slurm's PMI library, of which the environment shows nothing
    return launcher.started_ranks() || launcher.step_tasks() > 1;
#endif
}

void MpiCommunicator::sum(std::span<double> values) const {
    for_each_piece(values, [](double* piece, int count) {
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, piece, count, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD), "MPI_Allreduce");
    });
}

void MpiCommunicator::broadcast(std::span<std::byte> bytes, int root) const {
    for_each_piece(bytes, [root](std::byte* piece, int count) {
        check_mpi(MPI_Bcast(piece, count, MPI_BYTE, root, MPI_COMM_WORLD), "MPI_Bcast");
    });
}

// Messages between two ranks arrive in the order in which they were sent, so all can have one tag.
void MpiCommunicator::exchange(const Messages& to, const Messages& from) const {
    std::vector<MPI_Request> requests;
    for (int rank = 0; rank < size_; ++rank) {
        for_each_piece(from[rank], [&](std::byte* piece, int count) {
            check_mpi(MPI_Irecv(piece, count, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &requests.emplace_back()),
                      "MPI_Irecv");
        });
        for_each_piece(to[rank], [&](std::byte* piece, int count) {
            check_mpi(MPI_Isend(piece, count, MPI_BYTE, rank, 0, MPI_COMM_WORLD, &requests.emplace_back()),
                      "MPI_Isend");
        });
    }
    const Waiting waiting;
    check_mpi(MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
}

std::vector<std::string> MpiCommunicator::gather(const std::string& text) const {
    const Waiting waiting;
    const std::uint64_t length = text.size();
    std::vector<std::uint64_t> lengths(static_cast<std::size_t>(size_));
    check_mpi(MPI_Allgather(&length, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, MPI_COMM_WORLD),
              "MPI_Allgather");
    const std::uint64_t total = std::reduce(lengths.begin(), lengths.end());
    if (total > std::numeric_limits<int>::max()) throw MachineError("the ranks cannot exchange over 2 GB of text");

    const std::vector<int> counts(lengths.begin(), lengths.end());
    std::vector<int> offsets(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
    std::string joined(total, '\0');
    check_mpi(MPI_Allgatherv(text.data(), static_cast<int>(length), MPI_CHAR, joined.data(), counts.data(),
                             offsets.data(), MPI_CHAR, MPI_COMM_WORLD),
              "MPI_Allgatherv");

    std::vector<std::string> texts;
    for (std::size_t i = 0; i < lengths.size(); ++i) texts.emplace_back(joined.data() + offsets[i], lengths[i]);
    return texts;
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
