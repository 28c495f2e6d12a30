#include "cpu/cpu_exchange.hpp"

#include <omp.h>

#include "backend/buffer.hpp"
#include "cpu/simd_scope.hpp"

namespace hayate {

void CpuExchange::add(Memory& memory, const ExchangeWalks& walks) const {
    const ExchangeWork<double>& work = walks.doubles;
    int widest = 0, highest_l = 0;
    for (int kind = 0; kind < PairClass::count; ++kind) {
        if (work.batch.first[kind] < work.batch.first[kind + 1]) widest = cartesian_count(PairClass::numbered(kind).a);
        if (work.pairs.first_bra[kind] < work.pairs.first_bra[kind + 1]) highest_l = PairClass::numbered(kind).a;
    }
    const std::size_t threads = omp_get_max_threads(), shells = work.pairs.shell_count;
    const std::size_t vectors = std::size_t(work.pairs.index.functions) * 2 * work.batch_size * 2 * widest;
    Buffer<AnyLanes> columns(memory, threads * vectors);
    auto opened = Buffer<char>::zeros(memory, threads * shells);
    Buffer<int> open_shells(memory, threads * shells);
    std::size_t room = work.matrices != nullptr ? room_for_factors(highest_l) : 0;
    if (walks.derivatives) room = 9 * vectors / 2;  // three atoms' slopes; an atom's curvatures take no more
    Buffer<AnyLanes> factors(memory, threads * room);

#pragma omp parallel for schedule(dynamic)
    for (int item = 0; item < 2 * work.batch.size(); ++item) {
        [[maybe_unused]] const SimdScope scope;
        const int thread = omp_get_thread_num();
        const ExchangeScratch scratch{columns.data() + thread * vectors, opened.data() + thread * shells,
                                      open_shells.data() + thread * shells, factors.data() + thread * room};
        const auto walk = [&](const auto& loops, const auto& own) {
            if (own.any() && walks.derivatives) loops.derivatives(own, *walks.derivatives, item / 2, scratch);
            if (own.any() && !walks.derivatives) loops.plain(own, item / 2, scratch);
        };
        if (item % 2 == 0) walk(in_double_, walks.doubles);
        if (item % 2 == 1) walk(in_single_, walks.singles);
    }
}

}  // namespace hayate
