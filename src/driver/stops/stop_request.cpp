#include "driver/stops/stop_request.hpp"

#include <array>

namespace hayate {
namespace {

std::atomic<int> signal_count{0};
static_assert(std::atomic<int>::is_always_lock_free);

}  // namespace

const char* key_of(StopReason reason) {
    return std::array{"not_converged", "signal", "time_limit"}.at(std::size_t(reason));
}

const char* in_words(StopReason reason) { return reason == StopReason::signal ? "a signal" : "the time limit"; }

void StopRequest::count_signal() { ++signal_count; }

void StopRequest::hang_up() {
    int none = 0;
    signal_count.compare_exchange_strong(none, 1);
}

int StopRequest::signals() { return signal_count; }

StopReason StopRequest::local() const {
    if (signals() > 0) return StopReason::signal;
    return process_.seconds() >= limit_ ? StopReason::time_limit : adopted_.load();
}

bool StopRequest::poll(const Communicator& ranks) {
    const StopReason own = local();
    std::array votes{double(own == StopReason::signal), double(own == StopReason::time_limit)};
    ranks.sum(votes);
    agreed_ = votes[0] > 0 ? StopReason::signal : votes[1] > 0 ? StopReason::time_limit : StopReason::none;
    return agreed_ != StopReason::none;
}

}  // namespace hayate
