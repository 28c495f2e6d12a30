#pragma once

namespace hayate {

/// `mixed` does the many small terms in single precision, and the few large ones and all long sums in double.
enum class Precision { mixed, double_only };

}  // namespace hayate
