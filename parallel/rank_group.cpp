#include "parallel/rank_group.hpp"

#include <cstdio>
#include <exception>
#include <limits>

#include "core/waiting.hpp"
#include "parallel/mpi_status.hpp"

namespace hayate {
namespace {

class RankGroup final : public Communicator {
public:
    RankGroup(const MpiCommunicator& ranks, int number) {
        const Waiting waiting;
        check_mpi(MPI_Comm_split(MPI_COMM_WORLD, number, ranks.rank(), &group_), "MPI_Comm_split");
        check_mpi(MPI_Comm_rank(group_, &rank_), "MPI_Comm_rank");
        check_mpi(MPI_Comm_size(group_, &size_), "MPI_Comm_size");
    }

    ~RankGroup() override {
        if (std::uncaught_exceptions() == 0 && MPI_Comm_free(&group_) != MPI_SUCCESS)
            std::fputs("warning: a group of ranks did not end cleanly\n", stderr);
    }

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int size() const override { return size_; }

    void sum(std::span<double> values) const override {
        const Waiting waiting;
        check_mpi(MPI_Allreduce(MPI_IN_PLACE, values.data(), count_of(values), MPI_DOUBLE, MPI_SUM, group_),
                  "MPI_Allreduce");
    }

    void broadcast(std::span<std::byte> bytes, int root) const override {
        const Waiting waiting;
        check_mpi(MPI_Bcast(bytes.data(), count_of(bytes), MPI_BYTE, root, group_), "MPI_Bcast");
    }

    void exchange(const Messages& to, const Messages& from) const override {
        const Waiting waiting;
        for (int step = 0; step < size_; ++step) {
            const int ahead = (rank_ + step) % size_, behind = (rank_ + size_ - step) % size_;
            check_mpi(MPI_Sendrecv(to[ahead].data(), count_of(to[ahead]), MPI_BYTE, ahead, 0, from[behind].data(),
                                   count_of(from[behind]), MPI_BYTE, behind, 0, group_, MPI_STATUS_IGNORE),
                      "MPI_Sendrecv");
        }
    }

    [[nodiscard]] std::vector<std::string> gather(const std::string& text) const override {
        std::vector<std::string> texts(size_, text);
        for (int root = 0; root < size_; ++root) {
            std::size_t length = text.size();
            copy_from(root, std::span(&length, 1));
            texts[root].resize(length);
            copy_from(root, texts[root]);
        }
        return texts;
    }

private:
    template <class T>
    static int count_of(std::span<T> array) {
        if (array.size_bytes() > std::numeric_limits<int>::max())
            throw MachineError("a group of ranks cannot exchange over 2 GB");
        return int(array.size());
    }

    MPI_Comm group_ = MPI_COMM_NULL;
    int rank_ = 0, size_ = 1;
};

}  // namespace

std::unique_ptr<Communicator> make_rank_group(const MpiCommunicator& ranks, int number) {
    return std::make_unique<RankGroup>(ranks, number);
}

}  // namespace hayate
