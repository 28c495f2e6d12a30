// The steps over the tables of seminumerical exchange.
#pragma once

#include <variant>

#include "backend/backend.hpp"
#include "seminumerical/kernels/field_steps.hpp"

namespace hayate {

template <template <class> class... Steps>
using InBothPrecisions = std::variant<Steps<float>..., Steps<double>...>;

struct PatchStep
    : InBothPrecisions<step::TabulateOnPatches, step::MeasureRows, step::GatherPatchDensity, step::ScatterPatchExchange,
                       step::AddExchangeEnergyDensity, step::DifferentiatePatchValues, step::SumPairForces,
                       step::WeighPatchValues, step::WeighPatchDensity, step::ScatterPatchSlopes> {
    using variant::variant;
};

}  // namespace hayate
