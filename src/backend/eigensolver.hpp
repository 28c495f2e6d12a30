#pragma once

#include <optional>
#include <string>
#include <vector>

#include "backend/matrix.hpp"

namespace hayate {

class Eigensolver {
public:
    Eigensolver() = default;
    Eigensolver(const Eigensolver&) = delete;
    Eigensolver& operator=(const Eigensolver&) = delete;
    virtual ~Eigensolver() = default;

    [[nodiscard]] virtual std::string name() const = 0;

    /// If so, all ranks call solve() together, each with its `ColumnSlab`. If not, one calls it with a whole matrix.
    [[nodiscard]] virtual bool distributed() const { return false; }

    /// The back end's memory that solving takes, beside the matrix. Nothing if the order is too large for the library.
    [[nodiscard]] virtual std::optional<std::size_t> work_bytes(int order) const = 0;

    /// The same of the host's memory.
    [[nodiscard]] virtual double host_bytes(int /*order*/) const { return 0; }

    /// Replaces a symmetric matrix by its eigenvectors, and returns the ascending eigenvalues.
    virtual std::vector<double> solve(Matrix& matrix) = 0;
};

/// A solver for matrices in host memory.
class HostEigensolver : public Eigensolver {
public:
    std::vector<double> solve(Matrix& matrix) final {
        std::vector<double> elements = matrix.values().download();
        std::vector<double> values = solve_on_host(elements, matrix.rows());
        matrix.values().upload(elements);
        return values;
    }

private:
    virtual std::vector<double> solve_on_host(std::vector<double>& matrix, int order) = 0;
};

}  // namespace hayate
