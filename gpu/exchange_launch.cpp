#include "gpu/exchange_launch.cuh"

#include "backend/exchange_walks.hpp"
#include "gpu/launches.cuh"

namespace hayate::gpu {

void launch_exchange(Streams& streams, const ExchangeWalks& walks) {
    const int* first_bra = walks.doubles.pairs.first_bra;
    const int* first_tile = walks.doubles.batch.first;
    // The dearest classes go first, and the cheap ones fill the gaps that they leave.
    for (int bra = PairClass::count - 1; bra >= 0; --bra) {
        for (int ket = bra; ket >= 0; --ket) {
            if (first_bra[bra] == first_bra[bra + 1] || first_tile[ket] == first_tile[ket + 1]) continue;
            if (walks.doubles.any()) launch_quartets(streams.side(), walks.doubles, bra, ket);
            if (walks.singles.any()) launch_quartets(streams.side(), walks.singles, bra, ket);
        }
    }
}

}  // namespace hayate::gpu
