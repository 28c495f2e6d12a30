#include "gpu/exchange_launch.cuh"

#include "gpu/launches.cuh"
#include "gpu/step_kernel.cuh"
#include "integrals/exchange/walks.hpp"

namespace hayate::gpu {
namespace {

/// An item is an element of four matrices. Those past the last are 0.
struct Interleave {
    const double* matrices;
    int count;
    Index size;
    Quad<float>* quads;

    __device__ void operator()(Index i) const {
        const int first = 4 * int(i / size);
        Quad<float> quad{};
        for (int k = 0; k < 4; ++k) quad.at[k] = first + k < count ? float(matrices[(first + k) * size + i % size]) : 0;
        quads[i] = quad;
    }
};

struct AddInterleaved {
    const Quad<float>* quads;
    int count;
    Index size;
    double* matrices;

    __device__ void operator()(Index i) const {
        const int first = 4 * int(i / size);
        const Quad<float> quad = quads[i];
        for (int k = 0; k < 4; ++k) {
            if (first + k < count) matrices[(first + k) * size + i % size] += quad.at[k];
        }
    }
};

template <class Real>
void launch_class(Streams& streams, const ExchangeWalks& walks, const ExchangeWork<Real>& work, int bra, int ket) {
    if (!work.any()) return;
    if (walks.derivatives) return launch_derivatives(streams.side(), work, *walks.derivatives, bra, ket);
    const auto launch =
        work.for_gradient() ? launch_quartets<true, Real, double> : launch_quartets<false, Real, double>;
    launch(streams.side(), work, {work.batch_size, work.densities, work.matrices}, bra, ket);
}

/// On the side streams. The dearest classes go first, and the cheap ones fill the gaps that they leave.
template <class LaunchSingles>
void launch_classes(Streams& streams, const ExchangeWalks& walks, const LaunchSingles& launch_singles) {
    const int* first_bra = walks.doubles.pairs.first_bra;
    const int* first_tile = walks.doubles.batch.first;
    streams.fork();
    for (int bra = PairClass::count - 1; bra >= 0; --bra) {
        for (int ket = bra; ket >= 0; --ket) {
            if (first_bra[bra] == first_bra[bra + 1] || first_tile[ket] == first_tile[ket + 1]) continue;
            launch_class(streams, walks, walks.doubles, bra, ket);
            launch_singles(bra, ket);
        }
    }
    streams.join();
}

}  // namespace

// More than two densities are a response's. Their small terms are summed in single precision too.
void launch_exchange(Memory& memory, Streams& streams, const ExchangeWalks& walks) {
    const ExchangeWork<float>& singles = walks.singles;
    if (singles.batch_size <= 2 || !singles.any())
        return launch_classes(streams, walks,
                              [&](int bra, int ket) { launch_class(streams, walks, singles, bra, ket); });

    const Index size = singles.pairs.index.size();
    const int quads = pieces(singles.batch_size, 4);
    Buffer<Quad<float>> densities(memory, quads * size);
    auto sums = Buffer<Quad<float>>::zeros(memory, quads * size);
    launch(streams.main(), quads * size, Interleave{singles.densities, singles.batch_size, size, densities.data()});
    const ExchangeMatrices<Quad<float>> matrices{quads, densities.data(), sums.data()};
    launch_classes(streams, walks,
                   [&](int bra, int ket) { launch_quartets<false>(streams.side(), singles, matrices, bra, ket); });
    launch(streams.main(), quads * size, AddInterleaved{sums.data(), singles.batch_size, size, singles.matrices});
}

}  // namespace hayate::gpu
