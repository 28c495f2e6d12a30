#include "backend/memory.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/errors.hpp"

namespace hayate {

void* Memory::allocate(std::size_t bytes) {
    const auto repays = [](const std::function<bool()>& repay) { return repay(); };
    void* data = nullptr;
    while (bytes > available() || (data = obtain(bytes)) == nullptr) {
        if (std::ranges::any_of(loans_, repays)) continue;
        const bool allowed = bytes <= available();
        throw MachineError(fmt::format("out of memory: {:.3f} GB are in use, and {:.3f} GB more are needed{}",
                                       double(used_) / 1e9, double(bytes) / 1e9,
                                       allowed ? "" : fmt::format(", but the cap is {:.3f} GB", double(cap_) / 1e9)));
    }
    peak_ = std::max(peak_, used_ += bytes);
    return data;
}

void Memory::release(void* data, std::size_t bytes) noexcept {
    give_back(data);
    used_ -= bytes;
}

void Memory::cap_at(std::size_t bytes) { cap_ = bytes; }

}  // namespace hayate
