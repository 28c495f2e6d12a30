#include "seminumerical/grid_exchange.hpp"

#include <cmath>
#include <numeric>

#include "backend/gradient_buffer.hpp"
#include "grid/partition.hpp"
#include "grid/steps.hpp"
#include "seminumerical/patch_batch.hpp"
#include "seminumerical/steps.hpp"

namespace hayate {
namespace {

using Stage = GridExchange::Stage;
using Purpose = GridExchange::Purpose;

/// Of a batch's tables and lists.
std::size_t bytes_of(const BatchShape& shape, Precision precision, Purpose purpose) {
    std::size_t rows = shape.columns + 2 * shape.rows;
    if (purpose != Purpose::matrices)
        rows += shape.columns + (purpose == Purpose::forces ? 3 * shape.slots : 4 * shape.rows);
    const std::size_t numbers = rows * row_pitch + std::size_t(shape.rows) * shape.columns;
    const std::size_t lists = 24 * patch_points + sizeof(int) * (patch_blocks * shape.slots + 3 * shape.columns);
    return shape.patches * (numbers * (precision == Precision::mixed ? sizeof(float) : sizeof(double)) + lists);
}

/// A batch's X, and the F and G of one density after another.
template <class Real>
class BatchTables {
public:
    BatchTables(Backend& backend, const PairTiles& tiles, const PatchBatch& batch, const GridExchange::Request& request)
        : backend_(backend),
          batch_(batch),
          request_(request),
          shape_(batch.shape()),
          x_(backend, shape_, shape_.columns),
          f_(backend, shape_, shape_.rows),
          g_(backend, shape_, shape_.rows),
          matrices_(backend, std::size_t(shape_.patches) * shape_.rows * shape_.columns),
          x_norms_(Buffer<int>::zeros(backend, shape_.blocks())),
          f_norms_(backend, std::size_t(shape_.blocks()) * shape_.slots),
          pair_flops_(Buffer<double>::zeros(backend, shape_.blocks())) {
        finish(Stage::lists);
        batch.describe(work_);
        tiles.describe(request.form, work_);
        work_.x_norms = x_norms_.data();
        work_.f_norms = f_norms_.data();
        work_.threshold = float(request.skip / (std::abs(request.form.full) + std::abs(request.form.attenuated)));
        work_.matrix_weight = float(1 / request.slack);
        work_.f = f_.view();
        work_.flops = pair_flops_.data();

        x_.values.zero();
        backend.for_each(Index(shape_.patches) * shape_.live_shells * patch_points,
                         step::TabulateOnPatches<Real>{batch.points<Real>(), x_.view()});
        backend.for_each(Index(shape_.blocks()) * shape_.columns,
                         step::MeasureRows<Real>{x_.view(), nullptr, 1, x_norms_.data()});
        finish(Stage::values);
    }

    /// K += X Gᵀ
    void add_exchange(const DensityMatrix& density, OperatorMatrix& exchange) {
        make_f_and_g(density);
        make_matrices(x_);
        backend_.for_each(matrix_items(), step::ScatterPatchExchange<Real>{matrices(), exchange.layout().index(),
                                                                           mirror(exchange), exchange.data()});
        finish(Stage::matrix);
    }

    [[nodiscard]] Index points() const { return batch_.view().points; }

    /// δE = Σ δX (D G) + ½ Σ Fᵀ δA F + Σ ε δw. It adds the first two, and ε = ½ Fᵀ G / w at each point.
    void add_gradient(std::span<const DensityMatrix> densities, GradientSums gradient, double* energy_density) {
        const PatchPoints<Real> points = batch_.points<Real>();
        const GridView grid = batch_.view();
        work_.matrix_weight = 0;
        Table z(backend_, shape_, shape_.columns), forces(backend_, shape_, 3 * shape_.slots);
        forces.values.zero();
        for (const DensityMatrix& density : densities) {
            make_f_and_g(density);
            multiply({g_.factor(), matrix_factor().t(), z.values.data(), row_pitch, shape_.patches, g_.step(),
                      matrix_step(), z.step()});
            backend_.for_each(Index(shape_.blocks()) * shape_.live_shells,
                              step::DifferentiatePatchValues<Real>{points, z.view(), gradient});
            backend_.for_each(grid.points, step::AddExchangeEnergyDensity<Real>{f_.view(), g_.view(), points.weights,
                                                                                energy_density});
            finish(Stage::matrix);
            walk(PairResult::forces, forces);
            finish(Stage::forces);
        }
        backend_.for_each(Index(shape_.blocks()) * shape_.slots,
                          step::SumPairForces<Real>{grid, batch_.reach(), forces.view(), gradient});
        finish(Stage::matrix);
    }

    /// As kernels/field_steps.hpp has it, with seven walks.
    void add_magnetic_slopes(const DensityMatrix& density, const Vec3* centres, std::span<OperatorMatrix> slopes) {
        const auto rows = [&] { return Table(backend_, shape_, shape_.rows); };
        Table weighed(backend_, shape_, shape_.columns), plain = rows(), by_centre[3] = {rows(), rows(), rows()};
        const auto weigh = [&](bool by_point, int axis) -> const Table& {
            backend_.for_each(elements_of(x_), step::WeighPatchValues<Real>{batch_.view(), centres, by_point, axis,
                                                                            x_.view(), weighed.view()});
            return weighed;
        };
        const auto add = [&](LondonTerm term, int axis, const Table& values) {
            make_matrices(values);
            backend_.for_each(matrix_items(),
                              step::ScatterPatchSlopes<Real>{matrices(),
                                                             density.layout().index(),
                                                             centres,
                                                             term,
                                                             axis,
                                                             {slopes[0].data(), slopes[1].data(), slopes[2].data()}});
        };
        make_f_and_g(density);
        backend_.copy(plain.values.data(), f_.values.data(), f_.values.size() * sizeof(Real));
        for (int axis = 0; axis < 3; ++axis) make_f(weigh(false, axis), by_centre[axis]);
        add(LondonTerm::of_centres, 0, x_);
        for (int axis = 0; axis < 3; ++axis) add(LondonTerm::moment, axis, weigh(true, axis));
        for (const LondonTerm term : {LondonTerm::turned, LondonTerm::balancing}) {
            for (int axis = 0; axis < 3; ++axis) {
                backend_.for_each(elements_of(f_), step::WeighPatchDensity<Real>{
                                                       batch_.view(),
                                                       batch_.reach(),
                                                       batch_.slot_of_row(),
                                                       centres,
                                                       term,
                                                       axis,
                                                       plain.view(),
                                                       {by_centre[0].view(), by_centre[1].view(), by_centre[2].view()},
                                                       f_.view()});
                make_g();
                add(term, axis, x_);
            }
        }
    }

    [[nodiscard]] Operations flops() const {
        const std::vector<double> by_block = pair_flops_.download();
        const double count = std::reduce(by_block.begin(), by_block.end(), product_flops_);
        return is_single<Real> ? Operations{count, 0} : Operations{0, count};
    }

private:
    /// As a factor, each patch's part has a row for each point.
    struct Table {
        Table(Memory& memory, const BatchShape& shape, int row_count)
            : values(memory, std::size_t(shape.patches) * row_count * row_pitch), rows(row_count) {}

        [[nodiscard]] PatchTable<Real> view() { return {values.data(), rows}; }
        [[nodiscard]] FactorOf<Real> factor() const { return {values.data(), patch_points, rows, row_pitch}; }
        [[nodiscard]] Index step() const { return Index(rows) * row_pitch; }

        Buffer<Real> values;
        int rows;
    };

    template <class Role>
    static double mirror(const PackedMatrix<Role>& matrix) {
        return int(matrix.symmetry());
    }

    [[nodiscard]] PatchMatrices<Real> matrices() {
        return {batch_.view(), batch_.reach(), shape_.columns, matrices_.data()};
    }
    [[nodiscard]] FactorOf<Real> matrix_factor() const {
        return {matrices_.data(), shape_.columns, shape_.rows, shape_.columns};
    }
    [[nodiscard]] Index elements_of(const Table& table) const {
        return Index(shape_.patches) * table.rows * patch_points;
    }
    [[nodiscard]] Index matrix_step() const { return Index(shape_.rows) * shape_.columns; }
    [[nodiscard]] Index matrix_items() const { return Index(shape_.patches) * shape_.slots * shape_.columns; }

    /// It leaves the density in the patches' matrices.
    void make_f_and_g(const DensityMatrix& density) {
        backend_.for_each(matrix_items(), step::GatherPatchDensity<Real>{matrices(), density.layout().index(),
                                                                         density.data(), mirror(density)});
        make_f(x_, f_);
        make_g();
    }

    void make_f(const Table& values, Table& f) {
        multiply({values.factor(), matrix_factor(), f.values.data(), row_pitch, shape_.patches, values.step(),
                  matrix_step(), f.step()});
    }

    void make_g() {
        f_norms_.zero();
        backend_.for_each(Index(shape_.blocks()) * shape_.rows,
                          step::MeasureRows<Real>{f_.view(), batch_.slot_of_row(), shape_.slots, f_norms_.data()});
        finish(Stage::density);
        g_.values.zero();
        walk(PairResult::potentials, g_);
        finish(Stage::integrals);
    }

    void make_matrices(const Table& values) {
        multiply({values.factor().t(), g_.factor(), matrices_.data(), shape_.columns, shape_.patches, values.step(),
                  g_.step(), matrix_step()});
    }

    void walk(PairResult result, Table& sums) {
        work_.result = result;
        work_.sums = sums.view();
        backend_.kernels<Real>().add_pairs_at_points(work_);
    }

    void multiply(Products<Real> products) {
        products.in_tf32 = request_.in_tf32;
        backend_.multiply(products);
        product_flops_ += 2.0 * products.count * products.a.rows * products.a.columns * products.b.columns;
    }

    void finish(Stage stage) const {
        if (request_.after) request_.after(stage);
    }

    Backend& backend_;
    const PatchBatch& batch_;
    const GridExchange::Request& request_;
    BatchShape shape_;
    Table x_, f_, g_;
    Buffer<Real> matrices_;
    Buffer<int> x_norms_, f_norms_;
    Buffer<double> pair_flops_;
    double product_flops_ = 0;
    PairWork<Real> work_{};
};

}  // namespace

template <class Use>
void GridExchange::for_each_batch(const Request& request, Purpose purpose, const Use& use) const {
    constexpr std::size_t most_patches = 4096;  // a CUDA launch's second dimension must hold their blocks
    Backend& backend = layout_.backend();
    const std::size_t room = std::min(most_batch_bytes, backend.available() / 2);
    for (std::span<const Patch> left = patches_.of(request.share); !left.empty();) {
        // Growing from the first patch, the batch's reach stays small even if the rest of the share's is not.
        std::span<const Patch> some = left.first(1);
        std::vector<int> in_reach;
        const auto fitting = [&] {
            in_reach = patches_.shells_in_reach(some);
            const std::size_t bytes = bytes_of({tiles_.shells(), some, in_reach}, request.precision, purpose);
            return std::clamp<std::size_t>(room * some.size() / bytes, 1, std::min(left.size(), most_patches));
        };
        std::size_t count = fitting();
        do {
            some = left.first(count);
            count = fitting();
        } while (count < some.size());

        const PatchBatch batch(grid_, tiles_, some, in_reach);
        if (request.precision == Precision::mixed) {
            use(BatchTables<float>(backend, tiles_, batch, request));
        } else {
            use(BatchTables<double>(backend, tiles_, batch, request));
        }
        left = left.subspan(some.size());
    }
}

std::vector<OperatorMatrix> GridExchange::matrices(std::span<const DensityMatrix> densities, const Request& request,
                                                   Operations& flops) const {
    std::vector<OperatorMatrix> results;
    for (const DensityMatrix& density : densities)
        results.push_back(OperatorMatrix::zeros(layout_, density.symmetry()));
    for_each_batch(request, Purpose::matrices, [&](auto tables) {
        for (std::size_t i = 0; i < densities.size(); ++i) tables.add_exchange(densities[i], results[i]);
        flops += tables.flops();
    });
    return results;
}

std::vector<OperatorMatrix> GridExchange::magnetic_slopes(const DensityMatrix& density, const Request& request) const {
    const Buffer centres(layout_.backend(), tiles_.basis().centres());
    std::vector<OperatorMatrix> slopes(3);
    for (OperatorMatrix& slope : slopes) slope = OperatorMatrix::zeros(layout_, MatrixSymmetry::antisymmetric);
    for_each_batch(request, Purpose::field,
                   [&](auto tables) { tables.add_magnetic_slopes(density, centres.data(), slopes); });
    return slopes;
}

void GridExchange::add_gradient(std::span<const DensityMatrix> densities, const Request& request,
                                std::span<Vec3> gradient) const {
    Backend& backend = layout_.backend();
    GradientBuffer sums(backend, gradient.size());
    std::vector<Patch> without_shells;
    for (const Patch& patch : patches_.of(request.share)) without_shells.push_back({patch.blocks, {}});
    // A batch has too few points for the weights' derivatives to fill a card.
    const PatchBatch all(grid_, tiles_, without_shells, {});
    auto energy_density = Buffer<double>::zeros(backend, all.view().points);
    Index done = 0;
    for_each_batch(request, Purpose::forces, [&](auto tables) {
        tables.add_gradient(densities, sums.view(), energy_density.data() + done);
        done += tables.points();
    });
    const Partition partition = grid_.partition(tiles_.basis().atoms());
    backend.for_each(done, step::DifferentiateWeights{partition.view(), all.view(), all.points<double>().weights,
                                                      energy_density.data(), sums.view()});
    sums.add_to(gradient);
}

}  // namespace hayate
