// Shares an exchange build's tiles among OpenMP threads.
#pragma once

#include "backend/memory.hpp"
#include "cpu/exchange_loops.hpp"
#include "integrals/exchange/walks.hpp"

namespace hayate {

template <class Real>
struct ExchangeLoops {
    ExchangeLoop<Real> plain;
    ExchangeDerivativeLoop<Real> derivatives;
};

class CpuExchange {
public:
    CpuExchange(ExchangeLoops<double> in_double, ExchangeLoops<float> in_single)
        : in_double_(in_double), in_single_(in_single) {}

    void add(Memory& memory, const ExchangeWalks& walks) const;

private:
    ExchangeLoops<double> in_double_;
    ExchangeLoops<float> in_single_;
};

}  // namespace hayate
