// Collective operations on arrays in the back ends' memory.
#pragma once

#include <functional>
#include <string>

#include "backend/buffer.hpp"
#include "core/communicator.hpp"

namespace hayate {

class Reduction {
public:
    using Work = std::function<void()>;

    Reduction() = default;
    Reduction(const Reduction&) = delete;
    Reduction& operator=(const Reduction&) = delete;
    virtual ~Reduction() = default;

    [[nodiscard]] virtual std::string name() const = 0;

    /// Replaces each value by its sum over the ranks. `meanwhile` gives the back end work that does not touch the
    /// values, and may run beside the sum.
    virtual void sum(Buffer<double>& values, const Work& meanwhile) = 0;
    /// Replaces each value by one rank's, in the same way.
    virtual void broadcast(Buffer<double>& values, int root, const Work& meanwhile) = 0;

    void sum(Buffer<double>& values) { sum(values, {}); }
    void broadcast(Buffer<double>& values, int root = 0) { broadcast(values, root, {}); }
};

/// Goes through host memory and the communicator.
class HostReduction final : public Reduction {
public:
    explicit HostReduction(const Communicator& ranks) : ranks_(ranks) {}

    [[nodiscard]] std::string name() const override { return "mpi"; }

    using Reduction::broadcast, Reduction::sum;

    void sum(Buffer<double>& values, const Work& meanwhile) override {
        if (ranks_.size() > 1) {
            std::vector<double> host = values.download();
            ranks_.sum(host);
            values.upload(host);
        }
        if (meanwhile) meanwhile();
    }

    void broadcast(Buffer<double>& values, int root, const Work& meanwhile) override {
        if (ranks_.size() > 1) {
            const bool sends = ranks_.rank() == root;
            std::vector<double> host = sends ? values.download() : std::vector<double>(values.size());
            ranks_.copy_from(root, host);
            if (!sends) values.upload(host);
        }
        if (meanwhile) meanwhile();
    }

private:
    const Communicator& ranks_;
};

}  // namespace hayate
