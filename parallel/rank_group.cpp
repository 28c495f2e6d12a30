#include "parallel/rank_group.hpp"

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <limits>
#include <numeric>

#include "core/waiting.hpp"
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

MpiHandle part_of(const MpiHandle& all, int number, int rank) {
    const Waiting waiting;
    MpiHandle part;
    check_mpi(MPI_Comm_split(all.ranks, number, rank, &part.ranks), "MPI_Comm_split");
    return part;
}

}  // namespace

RankGroup::RankGroup(const MpiHandle& handle) : handle_(std::make_unique<MpiHandle>(handle)) {
    check_mpi(MPI_Comm_rank(handle.ranks, &rank_), "MPI_Comm_rank");
    check_mpi(MPI_Comm_size(handle.ranks, &size_), "MPI_Comm_size");
}

RankGroup::RankGroup(const RankGroup& all, int number) : RankGroup(part_of(*all.handle_, number, all.rank_)) {}

RankGroup::~RankGroup() {
    if (handle_->ranks == MPI_COMM_WORLD || std::uncaught_exceptions() > 0) return;
    if (MPI_Comm_free(&handle_->ranks) != MPI_SUCCESS)
        std::fputs("warning: a group of ranks did not end cleanly\n", stderr);
}

void RankGroup::sum(std::span<double> values) const {
    for_each_piece(values, [&](double* piece, int count) {
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, piece, count, MPI_DOUBLE, MPI_SUM, handle_->ranks), "MPI_Allreduce");
    });
}

void RankGroup::broadcast(std::span<std::byte> bytes, int root) const {
    for_each_piece(bytes, [&](std::byte* piece, int count) {
        check_mpi(MPI_Bcast(piece, count, MPI_BYTE, root, handle_->ranks), "MPI_Bcast");
    });
}

// Messages between two ranks arrive in the order in which they were sent, so all can have one tag.
void RankGroup::exchange(const Messages& to, const Messages& from) const {
    std::vector<MPI_Request> requests;
    for (int rank = 0; rank < size_; ++rank) {
        for_each_piece(from[rank], [&](std::byte* piece, int count) {
            check_mpi(MPI_Irecv(piece, count, MPI_BYTE, rank, 0, handle_->ranks, &requests.emplace_back()),
                      "MPI_Irecv");
        });
        for_each_piece(to[rank], [&](std::byte* piece, int count) {
            check_mpi(MPI_Isend(piece, count, MPI_BYTE, rank, 0, handle_->ranks, &requests.emplace_back()),
                      "MPI_Isend");
        });
    }
    const Waiting waiting;
    check_mpi(MPI_Waitall(int(requests.size()), requests.data(), MPI_STATUSES_IGNORE), "MPI_Waitall");
}

std::vector<std::string> RankGroup::gather(const std::string& text) const {
    const Waiting waiting;
    const std::uint64_t length = text.size();
    std::vector<std::uint64_t> lengths(static_cast<std::size_t>(size_));
    check_mpi(MPI_Allgather(&length, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, handle_->ranks),
              "MPI_Allgather");
    const std::uint64_t total = std::reduce(lengths.begin(), lengths.end());
    if (total > std::numeric_limits<int>::max()) throw MachineError("the ranks cannot exchange over 2 GB of text");

    const std::vector<int> counts(lengths.begin(), lengths.end());
    std::vector<int> offsets(counts.size());
    std::exclusive_scan(counts.begin(), counts.end(), offsets.begin(), 0);
    std::string joined(total, '\0');
    check_mpi(MPI_Allgatherv(text.data(), static_cast<int>(length), MPI_CHAR, joined.data(), counts.data(),
                             offsets.data(), MPI_CHAR, handle_->ranks),
              "MPI_Allgatherv");

    std::vector<std::string> texts;
    for (std::size_t i = 0; i < lengths.size(); ++i) texts.emplace_back(joined.data() + offsets[i], lengths[i]);
    return texts;
}

}  // namespace hayate
