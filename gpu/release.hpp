#pragma once

#include <cstdio>
#include <exception>

namespace hayate::gpu {

/// Checks the status of a call that gives something back, where nothing may be thrown. All of CUDA's libraries return 0
/// for success. After an error every such call fails, which is not news.
template <class Status>
void check_release(Status status, const char* what) noexcept {
    if (status != Status{} && std::uncaught_exceptions() == 0)
        std::fprintf(stderr, "warning: the GPU did not take back %s (status %d)\n", what, int(status));
}

}  // namespace hayate::gpu
