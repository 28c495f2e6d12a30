// Ranks that talk through MPI: all of a job's, or some, such as those of one host.
#pragma once

#include <memory>

#include "core/communicator.hpp"

namespace hayate {

struct MpiHandle;

class RankGroup : public Communicator {
public:
    /// Collective. The ranks that give the same number, from 0 on, make a group and keep their order.
    RankGroup(const RankGroup& all, int number);
    ~RankGroup() override;

    [[nodiscard]] int rank() const override { return rank_; }
    [[nodiscard]] int size() const override { return size_; }
    void sum(std::span<double> values) const override;
    void broadcast(std::span<std::byte> bytes, int root) const override;
    void exchange(const Messages& to, const Messages& from) const override;
    [[nodiscard]] std::vector<std::string> gather(const std::string& text) const override;

protected:
    explicit RankGroup(const MpiHandle& handle);

private:
    std::unique_ptr<MpiHandle> handle_;
    int rank_ = 0, size_ = 1;
};

}  // namespace hayate
