#include "hamiltonian/xc_term.hpp"

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <utility>

#include "backend/gradient_buffer.hpp"
#include "core/timings.hpp"
#include "grid/density_change.hpp"
#include "hamiltonian/balance.hpp"
#include "xc/functional_on_grid.hpp"

namespace hayate {
namespace {

/// An estimate for the report of the arithmetic: the exponentials of the free atoms.
constexpr double atoms_flops_per_live_function = 30;

}  // namespace

XcTerm::XcTerm(const Grid& grid, const Promolecule& atoms, const DensityMatrix& atoms_density, Functional functional,
               const Accuracy& accuracy, std::size_t matrix_bytes)
    : backend_(grid.backend()),
      grid_(grid),
      atoms_(atoms),
      atoms_density_(atoms_density),
      functional_(std::move(functional)),
      accuracy_(accuracy),
      lasting_room_(backend_.cap() - std::min(matrix_bytes, backend_.cap())),
      shape_{1, functional_.needs_tau()} {
    take(grid.first_share());
}

void XcTerm::use_model_potential(const PairList& pairs) {
    OperatorMatrix matrix = subtract_model_potential(pairs);
    model_.value().matrix = std::move(matrix);
}

OperatorMatrix XcTerm::subtract_model_potential(const PairList& pairs) {
    model_.emplace(Model{GaussianSum(backend_, atoms_.model_potential(functional_)), {}});
    return pairs.gaussian_potential(model_->potential.gaussians());
}

std::optional<double> XcTerm::cost_of_moving() const {
    if (grid_.has_regions() || builds_ >= builds_until_settled) return std::nullopt;
    return load_seconds_ + start_seconds_;
}

void XcTerm::take(Share share) {
    forget();
    loaded_.reset();
    backend_.wait();
    const Stopwatch watch;
    share_ = share;
    loaded_.emplace(grid_, share, shape_, room(), lasting_room_);
    backend_.wait();
    load_seconds_ = watch.seconds();
}

std::size_t XcTerm::room() const {
    const std::size_t matrices = (last_ ? 1 : 3) * shape_.spins * atoms_density_.size() * sizeof(double);
    return backend_.available() - std::min(matrices, backend_.available());
}

void XcTerm::follow(std::span<const DensityMatrix> densities, const Visit& visit) {
    const int spins = int(densities.size());
    if (spins < 1 || spins > 2) throw std::invalid_argument("a functional takes one density or two");
    // Others may have taken the memory that the batches were cut for. The kernels' tables need the other half.
    if (std::exchange(shape_.spins, spins) != spins || loaded_->visit_bytes() > room() / 2) take(share_);

    const bool afresh = !last_;
    if (afresh) {
        last_ = first_build();
        start_seconds_ = 0;
    }
    std::vector<DensityChange> changes;
    std::vector<bool> empty;
    for (int s = 0; s < spins; ++s) {
        // A spin without electrons is cleared. A change would leave noise, and the energy goes with its power 2/3.
        empty.push_back(spins == 2 && backend_.dot(densities[s], densities[s]) == 0);
        if (empty[s]) last_->densities[s].zero();
        changes.emplace_back(last_->densities[s], densities[s], accuracy_.grid);
    }
    loaded_->for_each_batch([&](const GridBatch& batch, KeptFields& fields) {
        if (afresh) start(batch, fields);
        for (int s = 0; s < spins; ++s) {
            Field& density = fields.spins[s].density;
            if (empty[s]) density.zero();
            if (changes[s].is_zero()) continue;
            changes[s].add_to(batch, density);
            flops_ += batch.flops(density, accuracy_.grid);
        }
        visit(batch, fields);
    });
}

double XcTerm::add(std::span<const DensityMatrix> densities, std::span<OperatorMatrix> focks) {
    double energy = 0;
    if (last_) last_->electrons = 0;
    follow(densities, [&](const GridBatch& batch, KeptFields& fields) { energy += integrate(batch, fields); });
    for (std::size_t s = 0; s < densities.size(); ++s) {
        focks[s].add(1, last_->matrices[s]);
        if (model_ && model_->matrix) energy += expectation(densities[s], *model_->matrix);
    }
    ++builds_;
    return energy;
}

void XcTerm::add_gradient(std::span<const DensityMatrix> densities, std::span<Vec3> gradient) {
    if (model_) throw std::invalid_argument("the model potential has no gradient");
    std::vector<DensityChange> wholes;
    for (const DensityMatrix& density : densities) wholes.push_back(DensityChange::whole(density, accuracy_.grid));
    const Partition partition = grid_.partition(atoms_.basis().atoms());
    GradientBuffer sums(backend_, gradient.size());
    follow(densities, [&](const GridBatch& batch, KeptFields& fields) {
        batch.add_weights_gradient(partition, apply_functional(functional_, batch, fields).energy_density, sums.view());
        for (int s = 0; s < shape_.spins; ++s) wholes[s].add_gradient(batch, fields.spins[s].potential, sums.view());
    });
    sums.add_to(gradient);
    forget();  // the matrices have not followed the potentials
}

ResponseKernel XcTerm::linearise(std::span<const DensityMatrix> densities, ResponseRequest request) {
    const auto kernels = std::make_shared<std::vector<Kernel>>();
    std::size_t room_left = std::min(room(), lasting_room_) / 4;
    follow(densities, [&](const GridBatch& batch, const KeptFields& fields) {
        std::vector<double> values = (request.triplet ? triplet_kernel : functional_kernel)(functional_, batch, fields);
        const std::size_t bytes = values.size() * sizeof(double);
        if (bytes > room_left) return void(kernels->emplace_back(std::move(values)));
        room_left -= bytes;
        kernels->emplace_back(Buffer(backend_, values));
    });
    return [this, kernels](const DensityBatch& trials, OperatorBatch& responses) {
        add_responses(*kernels, trials, responses);
    };
}

// The functional knows no currents, so an antisymmetric density has no response.
void XcTerm::add_responses(std::span<const Kernel> kernels, const DensityBatch& trials, OperatorBatch& responses) {
    std::vector<DensityChange> changes;
    for (const DensityMatrix& trial : trials.matrices) changes.push_back(DensityChange::whole(trial, accuracy_.grid));
    auto next = kernels.begin();
    loaded_->for_each_batch([&](const GridBatch& batch, const KeptFields& fields) {
        const auto* parked = std::get_if<std::vector<double>>(&*next);
        const Buffer<double> fetched = parked != nullptr ? Buffer(backend_, *parked) : Buffer<double>();
        const Buffer<double>& kernel = parked != nullptr ? fetched : std::get<Buffer<double>>(*next);
        ++next;
        for (int i = 0; i < trials.size(); ++i) {
            if (!trials[i].front().is_symmetric()) continue;
            std::vector<Field> trial;
            for (int s = 0; s < trials.spins; ++s)
                changes[i * trials.spins + s].add_to(batch, trial.emplace_back(batch.zero_field(shape_.with_tau)));
            apply_kernel(kernel, batch, fields, trial);
            for (int s = 0; s < trials.spins; ++s) {
                batch.add_matrix(atoms_density_.layout(), trial[s], accuracy_.grid, responses[i][s]);
                for (int pass = 0; pass < 2; ++pass) flops_ += batch.flops(trial[s], accuracy_.grid);
            }
        }
    });
}

XcTerm::Build XcTerm::first_build() const {
    Build build;
    for (int s = 0; s < shape_.spins; ++s) {
        build.densities.push_back((1.0 / shape_.spins) * atoms_density_);
        build.matrices.push_back(model_ && model_->matrix ? model_->matrix->clone()
                                                          : OperatorMatrix::zeros(atoms_density_.layout()));
    }
    return build;
}

void XcTerm::start(const GridBatch& batch, KeptFields& fields) {
    const Stopwatch watch;
    Field& first = fields.spins.front().density;
    atoms_.put_density(batch, 1.0 / shape_.spins, first);
    if (shape_.spins == 2)
        backend_.copy(fields.spins.back().density.data(), first.data(), first.size() * sizeof(double));
    for (KeptFields::OfSpin& spin : fields.spins) spin.potential.zero();
    if (model_ && fields.model_potential.size() == 0) fields.model_potential = model_->potential.on(batch);
    backend_.wait();
    start_seconds_ += watch.seconds();
    flops_.in_double += atoms_flops_per_live_function * grid_.mean_live_functions() * double(batch.points());
}

double XcTerm::integrate(const GridBatch& batch, KeptFields& fields) {
    const auto [energy_density, potential_changes] = apply_functional(functional_, batch, fields);
    flops_.in_double += functional_flops_per_point(shape_) * double(batch.points());
    for (int s = 0; s < shape_.spins; ++s) {
        batch.add_matrix(atoms_density_.layout(), potential_changes[s], accuracy_.grid, last_->matrices[s]);
        flops_ += batch.flops(potential_changes[s], accuracy_.grid);
        last_->electrons += backend_.dot(batch.points(), batch.weights().data(), fields.spins[s].density.data());
    }
    return backend_.dot(batch.weights(), energy_density);
}

}  // namespace hayate
