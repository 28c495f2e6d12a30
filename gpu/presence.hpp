#pragma once

#include <cstdlib>
#include <filesystem>

namespace hayate::gpu {

/// Whether this process has been given a card, usable or not. It does not ask CUDA.
inline bool is_present() {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");
    std::error_code ignored;
    return (visible == nullptr || *visible != '\0') && std::filesystem::exists("/dev/nvidiactl", ignored);
}

}  // namespace hayate::gpu
