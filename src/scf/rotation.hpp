// Follows the occupied space of a Fock matrix with matrix products alone, from the eigenvectors of an earlier one.
//
// In that basis the space is spanned by the columns of (1, K), where K solves the Riccati equation
// F_vo + F_vv K - K (F_oo + F_ov K) = 0. Jacobi's iteration solves it quickly while F is nearly diagonal.
#pragma once

#include <optional>

#include "backend/backend.hpp"

namespace hayate {

class Rotation {
public:
    Rotation(Backend& backend, int occupied, int virtuals);

    /// Orthonormal columns that span the occupied space, or nothing if the matrix has moved too far.
    [[nodiscard]] std::optional<Matrix> follow(const Matrix& fock);

private:
    [[nodiscard]] bool solve_riccati(const Matrix& fock);
    [[nodiscard]] std::optional<Matrix> orthonormalised() const;

    Backend& backend_;
    int occupied_, virtuals_;
    Matrix span_;  ///< (1, K)
};

}  // namespace hayate
