// The name of the machine that this process runs on.
#pragma once

#include <unistd.h>

#include <array>
#include <string>

namespace hayate {

[[nodiscard]] inline std::string host_name() {
    std::array<char, 256> name{};
    return gethostname(name.data(), name.size() - 1) == 0 && name.front() != '\0' ? name.data() : "unknown";
}

}  // namespace hayate
