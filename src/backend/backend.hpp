// Where the arithmetic runs. The terms and the SCF are written once against this; cpu/ and gpu/ implement it.
// Calls may return before their work is done, but take effect in order.
#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <type_traits>

#include "backend/buffer.hpp"
#include "backend/matrix.hpp"

namespace hayate {

/// A step is a struct of arguments whose operator()(i) does item i, and is written once for both back ends. Items run
/// in any order and at the same time. Each subject's steps.hpp lists its steps, and cmake/steps.cmake the subjects.
struct MatrixStep;
struct BlockStep;
struct OneElectronStep;
struct CoulombStep;
struct ExchangeStep;
struct FitStep;
struct GridStep;
struct PatchStep;
struct XcStep;
struct SurfaceStep;
struct NuclearStep;
struct MagneticStep;
struct RotationStep;
struct OrbitalStep;

struct BlockSum;
struct CoulombWalks;
struct ExchangeWalks;
struct GradientSums;
struct GridBlock;
template <class Real>
struct GridWork;
template <class Real>
struct PairWork;

/// The grid's kernels in one precision.
template <class Real>
class Kernels {
public:
    Kernels() = default;
    Kernels(const Kernels&) = delete;
    Kernels& operator=(const Kernels&) = delete;
    virtual ~Kernels() = default;

    /// Adds to a field the density and gradient of a density matrix that is packed but not folded. `blocks` is the
    /// host's copy of the grid's.
    virtual void add_grid_density(const GridWork<Real>& work, std::span<const GridBlock> blocks, const Real* matrix,
                                  double* field) = 0;

    /// Adds the matrix of a field of weighted potentials to a packed one.
    virtual void add_grid_matrix(const GridWork<Real>& work, std::span<const GridBlock> blocks, const double* field,
                                 double* matrix) = 0;

    /// Adds to a gradient what the moving functions do to a density's energy in a field of weighted potentials.
    virtual void add_grid_gradient(const GridWork<Real>& work, std::span<const GridBlock> blocks, const Real* matrix,
                                   const double* field, const GradientSums& gradient) = 0;

    /// Walks pairs of shells for each block of points, and adds to a table of seminumerical exchange.
    virtual void add_pairs_at_points(const PairWork<Real>& work) = 0;
};

class Backend : public Memory {
public:
    /// "cpu", or the card's name.
    [[nodiscard]] virtual std::string name() const = 0;
    /// The most device memory that has been in use at once.
    [[nodiscard]] virtual std::size_t peak_device_bytes() const = 0;
    virtual void wait() = 0;

    virtual void for_each(Index count, const MatrixStep& step) = 0;
    virtual void for_each(Index count, const BlockStep& step) = 0;
    virtual void for_each(Index count, const OneElectronStep& step) = 0;
    virtual void for_each(Index count, const CoulombStep& step) = 0;
    virtual void for_each(Index count, const ExchangeStep& step) = 0;
    virtual void for_each(Index count, const FitStep& step) = 0;
    virtual void for_each(Index count, const GridStep& step) = 0;
    virtual void for_each(Index count, const PatchStep& step) = 0;
    virtual void for_each(Index count, const XcStep& step) = 0;
    virtual void for_each(Index count, const SurfaceStep& step) = 0;
    virtual void for_each(Index count, const NuclearStep& step) = 0;
    virtual void for_each(Index count, const MagneticStep& step) = 0;
    virtual void for_each(Index count, const RotationStep& step) = 0;
    virtual void for_each(Index count, const OrbitalStep& step) = 0;

    /// Walks every tile over its kets, and adds to the potentials. What `meanwhile` asks of the back end may run beside
    /// that, so it may change the potentials only by atomic additions.
    virtual void add_coulomb(const CoulombWalks& walks, const std::function<void()>& meanwhile) = 0;
    /// Walks some tiles of shell pairs over all bras, and adds to the exchange matrices or to their gradient.
    virtual void add_exchange(const ExchangeWalks& walks) = 0;

    /// Sorts keys that are all under `limit`, stably, and returns where each came from.
    virtual Buffer<int> sort(Buffer<std::uint32_t>& keys, std::uint32_t limit) = 0;

    /// c = alpha a b + beta c, with c's columns a.rows apart.
    virtual void multiply(double alpha, Factor a, Factor b, double beta, double* c) = 0;
    virtual void multiply(const Products<float>& products) = 0;
    virtual void multiply(const Products<double>& products) = 0;
    virtual void evaluate(const BlockSum& sum) = 0;
    /// Adds a aᵀ to c's lower triangle.
    virtual void add_square(Factor a, Matrix& c) = 0;
    /// Replaces L Lᵀ by the lower triangular L⁻¹. False, with the matrix spoilt, if it is not positive definite.
    [[nodiscard]] virtual bool invert_root(Matrix& matrix) = 0;
    virtual double dot(Index count, const double* x, const double* y) = 0;

    template <class Real>
    Kernels<Real>& kernels() {
        if constexpr (std::is_same_v<Real, float>) {
            return single_kernels();
        } else {
            return double_kernels();
        }
    }

    Matrix product(Factor a, Factor b) {
        Matrix c(*this, a.rows, b.columns);
        multiply(1, a, b, 0, c.data());
        return c;
    }

    double dot(const Buffer<double>& x, const Buffer<double>& y) { return dot(Index(x.size()), x.data(), y.data()); }

    /// y += factor x
    void add(double factor, const Buffer<double>& x, Buffer<double>& y);
    Buffer<double> difference(const Buffer<double>& x, const Buffer<double>& y);

private:
    virtual Kernels<float>& single_kernels() = 0;
    virtual Kernels<double>& double_kernels() = 0;
};

}  // namespace hayate
