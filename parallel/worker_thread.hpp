// A thread that computes, so that the main one, which alone may call MPI, stays free to answer the other ranks.
#pragma once

#include <pthread.h>

#include <chrono>
#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>

#include "core/communicator.hpp"

namespace hayate {

/// All tasks run on the same thread, so what one sets for it, such as CUDA's device and OpenMP's number of threads,
/// holds for the next.
class WorkerThread {
public:
    using Task = std::function<void()>;

    WorkerThread();
    WorkerThread(const WorkerThread&) = delete;
    WorkerThread& operator=(const WorkerThread&) = delete;
    /// No task may be running.
    ~WorkerThread();

    void start(Task task);
    /// From start() until wait() has seen the task's end.
    [[nodiscard]] bool is_busy() const { return outcome_.valid(); }
    /// True as soon as a task has ended, and false after the limit. Throws what the task has thrown.
    bool wait(std::chrono::duration<double> limit);
    /// Starts a task and waits for its end.
    void run(Task task);

    /// For a task. The main thread makes the call when it next waits.
    void call_on_main_thread(Task call);

    /// The processor time that the thread has used.
    [[nodiscard]] std::chrono::nanoseconds time_used() const;

private:
    void work();

    std::mutex mutex_;
    std::condition_variable has_changed_;
    std::packaged_task<void()> task_, call_;
    std::future<void> outcome_;
    bool task_has_ended_ = false, is_dismissed_ = false;
    pthread_t thread_{};
};

/// The same ranks, for a worker's tasks.
class FunnelledRanks final : public Communicator {
public:
    FunnelledRanks(const Communicator& ranks, WorkerThread& worker) : ranks_(ranks), worker_(worker) {}

    [[nodiscard]] int rank() const override { return ranks_.rank(); }
    [[nodiscard]] int size() const override { return ranks_.size(); }
    void sum(std::span<double> values) const override {
        worker_.call_on_main_thread([&] { ranks_.sum(values); });
    }
    void broadcast(std::span<std::byte> bytes, int root) const override {
        worker_.call_on_main_thread([&] { ranks_.broadcast(bytes, root); });
    }
    void exchange(const Messages& to, const Messages& from) const override {
        worker_.call_on_main_thread([&] { ranks_.exchange(to, from); });
    }
    [[nodiscard]] std::vector<std::string> gather(const std::string& text) const override {
        std::vector<std::string> texts;
        worker_.call_on_main_thread([&] { texts = ranks_.gather(text); });
        return texts;
    }

private:
    const Communicator& ranks_;
    WorkerThread& worker_;
};

}  // namespace hayate
