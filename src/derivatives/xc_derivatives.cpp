#include "derivatives/xc_derivatives.hpp"

#include "backend/steps.hpp"
#include "core/components.hpp"
#include "derivatives/block_tables.hpp"
#include "derivatives/nuclear_steps.hpp"
#include "xc/xc_values.hpp"

namespace hayate {
namespace {

void add_function_curvatures(const BlockTables& tables, const DensityMatrix& density, const Field& potential,
                             HessianSums hessian) {
    Backend& backend = density.layout().backend();
    const Buffer<double> squares = tables.gather(density);
    backend.for_each(
        tables.items(step::AddCurvaturesOfShells::parts),
        step::AddCurvaturesOfShells{tables.blocks(),
                                    tables.weighted(potential, tables.functions_times(squares).view).view, hessian});
    for (int y = 0; y < 3; ++y) {
        const BlockTables::Columns weighted = tables.weighted(potential, tables.functions(), 1 + y);
        for (int x = 0; x <= y; ++x) {
            backend.for_each(tables.items(1),
                             step::AddCurvaturesOfPairs{tables.blocks(), tables.overlaps(1 + x, weighted).data(),
                                                        squares.data(), x, y, hessian});
        }
    }
}

/// The outer products are one product of matrices, for as many points at a time as fit.
void add_weight_curvatures(const Partition& partition, const GroundFields& ground, HessianSums hessian) {
    constexpr std::size_t most_bytes = 200'000'000;
    Backend& backend = ground.batch.backend();
    const step::OnCells cells{partition.view(), ground.batch.view(), ground.batch.weights().data(),
                              ground.energy_density.data()};
    Buffer<int> counted(backend, ground.batch.points());
    backend.for_each(ground.batch.points(), step::CountWeightProducts{cells, counted.data()});
    const std::vector<int> counts = counted.download();
    const int rows = 3 * hessian.atoms;
    const auto most_columns = Index(std::min(most_bytes, backend.available() / 4) / sizeof(double) / rows);
    for (Index first = 0, end = 0; first < std::ssize(counts); first = end) {
        std::vector<int> first_column;
        int columns = 0;
        for (; end < std::ssize(counts) && (end == first || columns < most_columns); columns += counts[end++])
            first_column.push_back(columns);
        if (columns == 0) continue;
        Matrix vectors(Buffer<double>::zeros(backend, std::size_t(rows) * columns), rows, columns);
        Buffer<double> factors(backend, columns);
        backend.for_each(end - first, step::CurveWeights{cells, first, Buffer(backend, first_column).data(),
                                                         vectors.data(), factors.data(), hessian});
        Matrix scaled = vectors.clone();
        backend.for_each(scaled.size(), step::ScaleColumns{scaled.data(), rows, factors.data()});
        backend.multiply(1, scaled, vectors.t(), 1, hessian.sums);
    }
}

/// The slopes n^x and w^x / w on one batch, for all atoms.
class DisplacedFields {
public:
    DisplacedFields(const Hamiltonian& hamiltonian, const GroundFields& ground)
        : hamiltonian_(hamiltonian),
          ground_(ground),
          backend_(ground.batch.backend()),
          atoms_(hamiltonian.basis().atom_count()),
          slopes_(new_fields(3 * atoms_)) {
        slopes_.values().zero();
    }

    /// It also adds the first term of F^x.
    void move_functions(const BlockTables& tables, int spin, const DensityMatrix& density, MatrixSlopes focks) {
        backend_.for_each(
            tables.items(block_points),
            step::DisplaceDensity{tables.blocks(), tables.functions(),
                                  tables.functions_times(tables.gather(density)).view, spin, view(slopes_)});
        const BlockTables::Columns weighted = tables.weighted(ground_.fields.spins[spin].potential, tables.functions());
        for (int x = 0; x < 3; ++x) {
            backend_.for_each(
                tables.items(tables.blocks().columns),
                step::AddFunctionSlopes{tables.blocks(), tables.overlaps(1 + x, weighted).data(), x, spin, focks});
        }
    }

    /// After the functions.
    void move_points(const Partition& partition) {
        const GridBatch& batch = ground_.batch;
        backend_.for_each(batch.points(),
                          step::DisplaceWeights{partition.view(), batch.view(), batch.weights().data(),
                                                ground_.fields.spins.front().density.data(), view(slopes_)});
        backend_.for_each(Index{3} * slopes_.rows(), step::DisplaceOwners{batch.view(), atoms_, view(slopes_)});
    }

    /// Adds the matrices of u^x, and the Hessian's rows.
    void add_potentials(Displacements& moved) {
        const GridBatch& batch = ground_.batch;
        const Buffer kernel(backend_, functional_kernel(hamiltonian_.model().functional, batch, ground_.fields));
        const FieldSlopes slopes = view(slopes_);
        Matrix partners = new_fields(moved.size());
        std::vector<Field> changes;
        for (const KeptFields::OfSpin& spin : ground_.fields.spins) changes.emplace_back(backend_, spin.density.size());
        for (int i = 0; i < moved.size(); ++i) {
            for (int s = 0; s < slopes.spins; ++s)
                backend_.copy(changes[s].data(), slopes.field(moved.coordinate(i), s),
                              sizeof(double) * changes[s].size());
            apply_kernel(kernel, batch, ground_.fields, changes);
            for (int s = 0; s < slopes.spins; ++s) {
                backend_.for_each(batch.points(),
                                  step::DisplacePotential{slopes, view(partners), moved.coordinate(i), i, s,
                                                          ground_.fields.spins[s].potential.data(), changes[s].data()});
                batch.add_matrix(hamiltonian_.pairs().layout(), changes[s], hamiltonian_.accuracy().grid,
                                 moved.focks[i][s]);
            }
        }
        const std::vector<double> rows = backend_.product(slopes_.t(), partners).values().download();
        auto next = rows.begin();
        for (std::vector<Vec3>& row : moved.rows) {
            for (double& element : components(row)) element += *next++;
        }
    }

private:
    [[nodiscard]] FieldSlopes view(Matrix& fields) const {
        return {fields.data(), ground_.batch.points(), int(ground_.fields.spins.size()),
                field_components(hamiltonian_.model().functional.needs_tau())};
    }
    [[nodiscard]] Matrix new_fields(int columns) const {
        Matrix none;
        return {backend_, int(view(none).rows()), columns};
    }

    const Hamiltonian& hamiltonian_;
    const GroundFields& ground_;
    Backend& backend_;
    int atoms_;
    Matrix slopes_;
};

}  // namespace

void add_xc_hessian(const Hamiltonian& hamiltonian, std::span<const DensityMatrix> densities, HessianSums hessian) {
    const Grid& grid = hamiltonian.grid().value();
    const Partition partition = grid.partition(hamiltonian.basis().atoms());
    for_each_ground_field(grid, hamiltonian.model().functional, densities, 1, [&](const GroundFields& ground) {
        BlockTables::for_each(
            grid, hamiltonian.basis(), hamiltonian.pairs().layout(), ground, true, [&](const BlockTables& tables) {
                for (std::size_t spin = 0; spin < densities.size(); ++spin)
                    add_function_curvatures(tables, densities[spin], ground.fields.spins[spin].potential, hessian);
            });
        add_weight_curvatures(partition, ground, hessian);
    });
}

void add_xc_slopes(const Hamiltonian& hamiltonian, std::span<const DensityMatrix> densities, Displacements& moved) {
    const Grid& grid = hamiltonian.grid().value();
    const Functional& functional = hamiltonian.model().functional;
    const Partition partition = grid.partition(hamiltonian.basis().atoms());
    const SlopeTable focks = moved.table_of(moved.focks.matrices);
    const FieldShape shape{int(densities.size()), functional.needs_tau()};
    const int numbers = (shape.values() + 1) * (3 * hamiltonian.basis().atom_count() + moved.size() + 1) +
                        KernelShape{shape.spins, shape.with_tau}.size();
    for_each_ground_field(grid, functional, densities, numbers, [&](const GroundFields& ground) {
        DisplacedFields displaced(hamiltonian, ground);
        BlockTables::for_each(grid, hamiltonian.basis(), hamiltonian.pairs().layout(), ground, true,
                              [&](const BlockTables& tables) {
                                  for (int spin = 0; spin < shape.spins; ++spin)
                                      displaced.move_functions(tables, spin, densities[spin], focks.view());
                              });
        displaced.move_points(partition);
        displaced.add_potentials(moved);
    });
}

}  // namespace hayate
