// What a walk over the quartets makes of their derivatives, and where that goes.
#pragma once

#include "integrals/exchange/quartet_shape.hpp"
#include "integrals/exchange/work.hpp"
#include "kernels/nuclear_derivatives.hpp"

namespace hayate {

/// Second derivatives of g shells would need more of Rys's roots than the tables have.
inline constexpr int max_hessian_l = 3;

struct ExchangeDerivatives {
    enum class Kind {
        slopes,      ///< of K, by the displaced atoms' positions
        magnetic,    ///< of K, by a magnetic field's components. All atoms have the place 0.
        curvatures,  ///< of the energy, by all atoms' positions
    };

    Kind kind;
    MatrixSlopes slopes{};  ///< over the Cartesian functions, as the work's matrices would be
    HessianSums hessian{};
};

/// The atom that a slope of K is taken by: that of its row, of one of the ket's shells, or of the bra's other shell.
enum class Mover { row, c, d, other };

/// The ket always goes by passes, so that a kernel for each class of bras serves all quartets.
template <int Kind>
using DerivativeShape = QuartetShape<PairClass::numbered(Kind).a, PairClass::numbered(Kind).b, by_pass, by_pass>;

/// Calls body(shape) for the class of some bras, which has no shell over `MostL`.
template <int MostL, class Body>
HAYATE_INLINE void with_derivative_shape(int bra, Body&& body) {
    as_constant<cartesian_count(MostL) - 1>(
        bra, [&](auto kind) HAYATE_LAMBDA { body(DerivativeShape<decltype(kind)::value>()); });
}

}  // namespace hayate
