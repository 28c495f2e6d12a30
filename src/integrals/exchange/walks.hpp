// A batch of an exchange build. Its two precisions come together so that a back end can run them side by side.
#pragma once

#include <optional>

#include "integrals/exchange/derivatives.hpp"

namespace hayate {

struct ExchangeWalks {
    ExchangeWork<double> doubles;
    ExchangeWork<float> singles;
    std::optional<ExchangeDerivatives> derivatives{};  ///< in place of the works' matrices or gradient
};

}  // namespace hayate
