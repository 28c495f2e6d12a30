// Measures how long a rank waits for the others, so that the rest of a term's time is its own work. Ranks with regions
// meet many times within a term, and all would otherwise seem as slow as the slowest.
#pragma once

#include "core/timings.hpp"
#include "linalg/matrix_distribution.hpp"

namespace hayate {

// NOLINTNEXTLINE(misc-multiple-inheritance): both are interfaces, and one clock times the calls of both
class WaitClock final : Communicator, Reduction {
public:
    explicit WaitClock(const MatrixDistribution& ranks) : inner_(ranks) {}

    /// The same ranks, with calls that this clock sees.
    [[nodiscard]] MatrixDistribution watched() { return {*this, inner_.backend, *this}; }

    /// While it runs, each call first lets the back end finish, and nothing runs beside it.
    void run(bool running) { running_ = running; }
    /// In all calls while it ran.
    [[nodiscard]] double seconds() const { return seconds_; }

private:
    template <class Call>
    void time(const Call& call) const {
        if (!running_) return call();
        inner_.backend.wait();
        const Stopwatch watch;
        call();
        inner_.backend.wait();
        seconds_ += watch.seconds();
    }
    /// The call takes the work that is to run beside it.
    template <class Call>
    void time(const Call& call, const Work& meanwhile) const {
        if (!running_) return call(meanwhile);
        time([&] { call(Work()); });
        if (meanwhile) meanwhile();
    }

    [[nodiscard]] int rank() const override { return inner_.ranks.rank(); }
    [[nodiscard]] int size() const override { return inner_.ranks.size(); }
    void sum(std::span<double> values) const override {
        time([&] { inner_.ranks.sum(values); });
    }
    void broadcast(std::span<std::byte> bytes, int root) const override {
        time([&] { inner_.ranks.broadcast(bytes, root); });
    }
    void exchange(const Messages& to, const Messages& from) const override {
        time([&] { inner_.ranks.exchange(to, from); });
    }
    [[nodiscard]] std::vector<std::string> gather(const std::string& text) const override {
        std::vector<std::string> texts;
        time([&] { texts = inner_.ranks.gather(text); });
        return texts;
    }

    [[nodiscard]] std::string name() const override { return inner_.reduction.name(); }
    [[nodiscard]] bool allows_overlap() const override { return !running_; }
    void sum(Buffer<double>& values, const Work& meanwhile) override {
        time([&](const Work& beside) { inner_.reduction.sum(values, beside); }, meanwhile);
    }
    void broadcast(Buffer<double>& values, int root, const Work& meanwhile) override {
        time([&](const Work& beside) { inner_.reduction.broadcast(values, root, beside); }, meanwhile);
    }
    void exchange(Memory& memory, const Messages& to, const Messages& from, const Work& meanwhile) override {
        time([&](const Work& beside) { inner_.reduction.exchange(memory, to, from, beside); }, meanwhile);
    }

    MatrixDistribution inner_;
    bool running_ = false;
    mutable double seconds_ = 0;
};

}  // namespace hayate
