// BLAS and LAPACK on column-major matrices in host memory.
#pragma once

#include <span>
#include <vector>

namespace hayate {

/// c = alpha op(a) op(b) + beta c, where c is m by n, and op is 'N' or 'T'.
void gemm(char op_a, char op_b, int m, int n, int k, float alpha, const float* a, int lda, const float* b, int ldb,
          float beta, float* c, int ldc);
void gemm(char op_a, char op_b, int m, int n, int k, double alpha, const double* a, int lda, const double* b, int ldb,
          double beta, double* c, int ldc);
/// Adds op(a) op(a)ᵀ to the lower triangle of c, where op(a) is n by k.
void add_square(char op, int n, int k, const double* a, int lda, double* c);

/// Whether the work space for a matrix of this order stays within LAPACK's 32-bit indices.
bool lapack_can_index(int size);

/// Replaces a symmetric matrix by its eigenvectors, and returns the ascending eigenvalues.
std::vector<double> diagonalise(std::span<double> matrix, int size);

/// Solves a symmetric system in the space of the eigenvalues above `cut` times the largest.
std::vector<double> solve_symmetric(std::vector<double> matrix, std::span<const double> right_side, double cut);

/// Replaces the lower triangle of a positive definite matrix by L, with L Lᵀ the matrix. False if it is not definite.
[[nodiscard]] bool factorise(std::span<double> matrix, int size);
/// Replaces some columns by op(L)⁻¹ times them, where op is 'N' or 'T'.
void solve_triangular(char op, std::span<const double> lower, int size, std::span<double> columns);
/// Replaces L Lᵀ by L⁻¹, with zeros above the diagonal. False if it is not definite.
[[nodiscard]] bool invert_root(std::span<double> matrix, int size);

/// Sets the threads of a BLAS that does not follow OpenMP's.
void set_blas_threads(int threads);

/// OpenBLAS takes the Pentium 4's kernels for a processor that is newer than itself.
[[nodiscard]] bool blas_has_fallen_back();

/// While one lives, BLAS calls stay on the thread that makes them.
class SerialBlas {
public:
    SerialBlas();
    SerialBlas(const SerialBlas&) = delete;
    SerialBlas& operator=(const SerialBlas&) = delete;
    ~SerialBlas();
};

}  // namespace hayate
