// Lets another thread see that this rank is waiting for the others, and whether it is still the same wait.
#pragma once

#include <atomic>
#include <cstdint>

namespace hayate {

class Waiting {
public:
    Waiting() { begin(); }
    Waiting(const Waiting&) = delete;
    Waiting& operator=(const Waiting&) = delete;
    ~Waiting() { number() = 0; }

    /// For an exchange that goes on after its call has returned. It counts until the next wait has ended.
    static void begin() {
        static std::atomic<std::uint64_t> waits{0};
        number() = ++waits;
    }
    /// The present wait's number, or 0.
    [[nodiscard]] static std::uint64_t current() { return number(); }

private:
    static std::atomic<std::uint64_t>& number() {
        static std::atomic<std::uint64_t> value{0};
        return value;
    }
};

}  // namespace hayate
