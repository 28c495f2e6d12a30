// The steps over the kets and sites of a Coulomb build, and over the boxes that hold them.
#pragma once

#include <variant>

#include "backend/backend.hpp"
#include "integrals/coulomb/kernels/ket_steps.hpp"
#include "integrals/coulomb/kernels/leaf_steps.hpp"
#include "integrals/coulomb/kernels/octree_steps.hpp"
#include "integrals/coulomb/kernels/parcel_steps.hpp"
#include "integrals/coulomb/kernels/site_steps.hpp"

namespace hayate {

/// Never called: its type has the steps that come in a version for each tier or class.
template <class... Tiers, int... L>
std::variant<step::PlanWalks, step::DifferentiateCoulomb, step::PassMomentsUp, step::ReduceMoments,
             step::TranslateMoments, step::PassLocalsDown, step::ExpandDerivatives, step::WeighSites, step::WriteSites,
             step::GatherSites, step::FindLeafKets, step::PackKets, step::LocateKets, step::UnpackKets,
             step::AddLocalPotential<TopTier>, step::WeighKets<Tiers>..., step::WriteKets<Tiers>...,
             step::AddLocalPotential<Tiers>..., step::AddMoments<L>...>
coulomb_steps(std::integer_sequence<int, L...> classes);

using AnyCoulombStep = decltype(coulomb_steps<LowTier, HighTier>(std::make_integer_sequence<int, max_pair_l + 1>{}));

struct CoulombStep : AnyCoulombStep {
    using AnyCoulombStep::variant;
};

}  // namespace hayate
