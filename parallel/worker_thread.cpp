#include "parallel/worker_thread.hpp"

#include <fmt/format.h>
#include <sys/resource.h>

#include <cstring>
#include <utility>

#include "core/errors.hpp"

namespace hayate {
namespace {

/// As much as the main thread may have. Under `ulimit -s unlimited`, a thread would by default get only 2 MB.
std::size_t stack_bytes() {
    constexpr rlim_t most = rlim_t{256} << 20;
    rlimit limit{};
    return getrlimit(RLIMIT_STACK, &limit) == 0 ? std::min(limit.rlim_cur, most) : most;
}

}  // namespace

WorkerThread::WorkerThread() {
    const auto enter = [](void* self) -> void* {
        static_cast<WorkerThread*>(self)->work();
        return nullptr;
    };
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes());
    const int error = pthread_create(&thread_, &attributes, enter, this);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw MachineError(fmt::format("cannot start a thread: {}", std::strerror(error)));
}

WorkerThread::~WorkerThread() {
    {
        const std::scoped_lock lock(mutex_);
        is_dismissed_ = true;
    }
    has_changed_.notify_all();
    pthread_join(thread_, nullptr);
}

void WorkerThread::start(Task task) {
    const std::scoped_lock lock(mutex_);
    task_ = std::packaged_task<void()>(std::move(task));
    outcome_ = task_.get_future();
    has_changed_.notify_all();
}

bool WorkerThread::wait(std::chrono::duration<double> limit) {
    std::unique_lock lock(mutex_);
    has_changed_.wait_for(lock, limit, [&] { return task_has_ended_ || call_.valid(); });
    if (call_.valid()) std::exchange(call_, {})();
    if (!std::exchange(task_has_ended_, false)) return false;
    outcome_.get();
    return true;
}

void WorkerThread::run(Task task) {
    start(std::move(task));
    while (is_busy()) wait(std::chrono::hours(1));
}

void WorkerThread::call_on_main_thread(Task call) {
    std::unique_lock lock(mutex_);
    call_ = std::packaged_task<void()>(std::move(call));
    std::future<void> answer = call_.get_future();
    lock.unlock();
    has_changed_.notify_all();
    answer.get();
}

std::chrono::nanoseconds WorkerThread::time_used() const {
    clockid_t clock{};
    timespec used{};
    if (pthread_getcpuclockid(thread_, &clock) != 0 || clock_gettime(clock, &used) != 0)
        throw MachineError("cannot read a thread's processor time");
    return std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec);
}

void WorkerThread::work() {
    for (std::unique_lock lock(mutex_);;) {
        has_changed_.wait(lock, [&] { return task_.valid() || is_dismissed_; });
        if (is_dismissed_) return;
        std::packaged_task<void()> task = std::move(task_);
        lock.unlock();
        task();
        lock.lock();
        task_has_ended_ = true;
        has_changed_.notify_all();
    }
}

}  // namespace hayate
