#include "core/lapack.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <climits>
#include <cmath>
#include <numeric>
#include <string_view>

#include "core/errors.hpp"

// The trailing sizes are the hidden lengths of Fortran's character arguments.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
void sgemm_(const char*, const char*, const int*, const int*, const int*, const float*, const float*, const int*,
            const float*, const int*, const float*, float*, const int*, std::size_t, std::size_t);
void dgemm_(const char*, const char*, const int*, const int*, const int*, const double*, const double*, const int*,
            const double*, const int*, const double*, double*, const int*, std::size_t, std::size_t);
void dsyrk_(const char*, const char*, const int*, const int*, const double*, const double*, const int*, const double*,
            double*, const int*, std::size_t, std::size_t);
void dtrtri_(const char*, const char*, const int*, double*, const int*, int*, std::size_t, std::size_t);
void dsyevd_(const char*, const char*, const int*, double*, const int*, double*, double*, const int*, int*, const int*,
             int*, std::size_t, std::size_t);
void dpotrf_(const char*, const int*, double*, const int*, int*, std::size_t);
void dtrsm_(const char*, const char*, const char*, const char*, const int*, const int*, const double*, const double*,
            const int*, double*, const int*, std::size_t, std::size_t, std::size_t, std::size_t);
[[gnu::weak]] char* openblas_get_corename();
[[gnu::weak]] int openblas_get_parallel();
[[gnu::weak]] void openblas_set_num_threads(int);
}
// NOLINTEND(readability-identifier-naming)

namespace hayate {
namespace {

/// dsyevd's least, and room for blocks of 64.
double eigensolver_work(int size) { return 1 + 70.0 * size + 2.0 * size * size; }

}  // namespace

void gemm(char op_a, char op_b, int m, int n, int k, float alpha, const float* a, int lda, const float* b, int ldb,
          float beta, float* c, int ldc) {
    sgemm_(&op_a, &op_b, &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc, 1, 1);
}

void gemm(char op_a, char op_b, int m, int n, int k, double alpha, const double* a, int lda, const double* b, int ldb,
          double beta, double* c, int ldc) {
    dgemm_(&op_a, &op_b, &m, &n, &k, &alpha, a, &lda, b, &ldb, &beta, c, &ldc, 1, 1);
}

void add_square(char op, int n, int k, const double* a, int lda, double* c) {
    const double one = 1;
    dsyrk_("L", &op, &n, &k, &one, a, &lda, &one, c, &n, 1, 1);
}

bool lapack_can_index(int size) { return eigensolver_work(size) <= INT_MAX; }

std::vector<double> diagonalise(std::span<double> matrix, int size) {
    if (size == 0) return {};
    if (!lapack_can_index(size))
        throw MachineError(fmt::format("{} rows are too many for LAPACK: use ScaLAPACK", size));
    if (!std::ranges::all_of(matrix.first(std::size_t(size) * size), [](double x) { return std::isfinite(x); }))
        throw MachineError("a matrix to be diagonalised holds something that is not a number");
    const auto work_size = int(eigensolver_work(size));
    const int index_size = 3 + 5 * size;
    std::vector<double> values(size), work(work_size);
    std::vector<int> indices(index_size);
    int info = 0;
    dsyevd_("V", "L", &size, matrix.data(), &size, values.data(), work.data(), &work_size, indices.data(), &index_size,
            &info, 1, 1);
    if (info != 0) throw MachineError(fmt::format("LAPACK's dsyevd failed with status {}", info));
    return values;
}

std::vector<double> solve_symmetric(std::vector<double> matrix, std::span<const double> right_side, double cut) {
    const std::size_t n = right_side.size();
    const std::vector<double> values = diagonalise(matrix, int(n));
    const double largest = std::max(std::abs(values.front()), std::abs(values.back()));
    std::vector<double> solution(n);
    for (std::size_t k = 0; k < n; ++k) {
        if (std::abs(values[k]) <= cut * largest) continue;
        const double* vector = &matrix[k * n];
        const double amount = std::inner_product(right_side.begin(), right_side.end(), vector, 0.0) / values[k];
        for (std::size_t i = 0; i < n; ++i) solution[i] += amount * vector[i];
    }
    return solution;
}

bool factorise(std::span<double> matrix, int size) {
    int info = 0;
    dpotrf_("L", &size, matrix.data(), &size, &info, 1);
    return info == 0;
}

void solve_triangular(char op, std::span<const double> lower, int size, std::span<double> columns) {
    const int count = int(columns.size() / size);
    const double one = 1;
    dtrsm_("L", "L", &op, "N", &size, &count, &one, lower.data(), &size, columns.data(), &size, 1, 1, 1, 1);
}

bool invert_root(std::span<double> matrix, int size) {
    if (!factorise(matrix, size)) return false;
    int info = 0;
    dtrtri_("L", "N", &size, matrix.data(), &size, &info, 1, 1);
    for (std::size_t column = 0; column < std::size_t(size); ++column) std::fill_n(&matrix[column * size], column, 0);
    return info == 0;
}

void set_blas_threads(int threads) {
    constexpr int own_pool = 1;  // OPENBLAS_THREAD: the build on POSIX threads
    if (openblas_get_parallel != nullptr && openblas_get_parallel() == own_pool) openblas_set_num_threads(threads);
}

bool blas_has_fallen_back() {
    return openblas_get_corename != nullptr && std::string_view(openblas_get_corename()) == "Prescott";
}

SerialBlas::SerialBlas() { set_blas_threads(1); }
SerialBlas::~SerialBlas() { set_blas_threads(omp_get_max_threads()); }

}  // namespace hayate
