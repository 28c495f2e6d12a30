// Collective operations on arrays in the back ends' memory.
#pragma once

#include <string>

#include "backend/buffer.hpp"
#include "core/communicator.hpp"

namespace hayate {

class Reduction {
public:
    Reduction() = default;
    Reduction(const Reduction&) = delete;
    Reduction& operator=(const Reduction&) = delete;
    virtual ~Reduction() = default;

    [[nodiscard]] virtual std::string name() const = 0;
    /// Replaces each value by its sum over the ranks.
    virtual void sum(Buffer<double>& values) = 0;
    /// Replaces each value by rank 0's.
    virtual void broadcast(Buffer<double>& values) = 0;
};

/// Goes through host memory and the communicator.
class HostReduction final : public Reduction {
public:
    explicit HostReduction(const Communicator& ranks) : ranks_(ranks) {}

    [[nodiscard]] std::string name() const override { return "mpi"; }

    void sum(Buffer<double>& values) override {
        if (ranks_.size() == 1) return;
        std::vector<double> host = values.download();
        ranks_.sum(host);
        values.upload(host);
    }

    void broadcast(Buffer<double>& values) override {
        if (ranks_.size() == 1) return;
        std::vector<double> host = values.download();
        ranks_.broadcast(std::as_writable_bytes(std::span(host)));
        values.upload(host);
    }

private:
    const Communicator& ranks_;
};

}  // namespace hayate
