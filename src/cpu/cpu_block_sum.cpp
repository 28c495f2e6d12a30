#include "cpu/cpu_block_sum.hpp"

#include <algorithm>
#include <array>
#include <span>

#include "core/lapack.hpp"
#include "core/parallel_for.hpp"

#ifdef __F16C__
#include <immintrin.h>
#endif

namespace hayate {
namespace {

using SingleBlock = std::array<float, block_elements>;

// Compilers convert halves one by one, which takes as long as the product.
void widen(const Half* halves, SingleBlock& block) {
#ifdef __F16C__
    for (int i = 0; i < block_elements; i += 8)
        _mm256_storeu_ps(&block[i], _mm256_cvtph_ps(_mm_loadu_si128(reinterpret_cast<const __m128i*>(halves + i))));
#else
    for (int i = 0; i < block_elements; ++i) block[i] = halves[i].value();
#endif
}

template <class Real>
void add_term(BlockTerm term, const Real* a, const Real* b, Real* c) {
    gemm(term.a.is_transposed() ? 'T' : 'N', term.b.is_transposed() ? 'T' : 'N', block_order, block_order, block_order,
         Real(1), a, block_order, b, block_order, Real(1), c, block_order);
}

void make_block(const BlockSum& sum, int slot) {
    const BlockTarget& target = sum.targets[slot];
    const std::span terms(sum.terms + target.first_term, target.in_double + target.in_half);
    if (target.in_double > 0) {
        double* const of_doubles = sum.doubles + BlockReference{slot}.start();
        std::fill_n(of_doubles, block_elements, 0.0);
        const auto doubles_of = [&](FactorBlock block) {
            return reinterpret_cast<const double*>(sum.pages[block.page()]);
        };
        for (const BlockTerm term : terms.first(target.in_double))
            add_term(term, doubles_of(term.a), doubles_of(term.b), of_doubles);
    }
    SingleBlock a{}, b{}, of_halves{};
    for (const BlockTerm term : terms.last(target.in_half)) {
        widen(sum.pages[term.a.page()], a);
        widen(sum.pages[term.b.page()], b);
        add_term(term, a.data(), b.data(), of_halves.data());
    }
    double square = 0;
    for (int i = 0; i < block_elements; ++i)
        square += sum.finish(slot, target, i % block_order, i / block_order, of_halves[i]);
    sum.set_norm(slot, square);
}

}  // namespace

void evaluate_on_cpu(const BlockSum& sum) {
    const SerialBlas serial;
    parallel_for(sum.end - sum.first, [&](int i) { make_block(sum, sum.first + i); });
}

}  // namespace hayate
