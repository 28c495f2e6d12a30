#pragma once

namespace hayate {

enum class DispersionChoice { none, d3bj, d3zero, d4 };

}  // namespace hayate
