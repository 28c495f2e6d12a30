// Collective operations on arrays in the back ends' memory.
#pragma once

#include <functional>
#include <memory>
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
    /// False while its calls are timed. No work should then be under way beside them.
    [[nodiscard]] virtual bool allows_overlap() const { return true; }

    /// Replaces each value by its sum over the ranks. `meanwhile` gives the back end work that does not touch the
    /// values, and may run beside the sum.
    virtual void sum(Buffer<double>& values, const Work& meanwhile) = 0;
    /// Replaces each value by one rank's, in the same way.
    virtual void broadcast(Buffer<double>& values, int root, const Work& meanwhile) = 0;
    /// As Communicator::exchange(), with messages in a back end's memory. `meanwhile` may read those that are sent.
    virtual void exchange(Memory& memory, const Messages& to, const Messages& from, const Work& meanwhile) = 0;

    void sum(Buffer<double>& values) { sum(values, {}); }
    void broadcast(Buffer<double>& values, int root = 0) { broadcast(values, root, {}); }
    void exchange(Memory& memory, const Messages& to, const Messages& from) { exchange(memory, to, from, {}); }
};

/// Goes through host memory and the communicator.
class HostReduction final : public Reduction {
public:
    explicit HostReduction(const Communicator& ranks) : ranks_(ranks) {}

    [[nodiscard]] std::string name() const override { return "mpi"; }

    using Reduction::broadcast, Reduction::exchange, Reduction::sum;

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

    void exchange(Memory& memory, const Messages& to, const Messages& from, const Work& meanwhile) override {
        memory.is_the_hosts() ? ranks_.exchange(to, from) : exchange_copies(memory, to, from);
        if (meanwhile) meanwhile();
    }

private:
    void exchange_copies(Memory& memory, const Messages& to, const Messages& from) const {
        std::vector<std::unique_ptr<std::byte[]>> room;
        const auto on_host = [&](const Messages& messages) {
            Messages twins;
            for (const std::span<std::byte> message : messages) {
                room.push_back(std::make_unique_for_overwrite<std::byte[]>(message.size()));
                twins.emplace_back(room.back().get(), message.size());
            }
            return twins;
        };
        const auto transfer = [&](const Messages& targets, const Messages& sources) {
            for (std::size_t rank = 0; rank < sources.size(); ++rank) {
                if (!sources[rank].empty())
                    memory.transfer(targets[rank].data(), sources[rank].data(), sources[rank].size());
            }
        };
        const Messages sent = on_host(to), received = on_host(from);
        transfer(sent, to);
        ranks_.exchange(sent, received);
        transfer(from, received);
    }

    const Communicator& ranks_;
};

}  // namespace hayate
