// Dense symmetric eigenproblems, shared among the ranks by ScaLAPACK.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "parallel/mpi.hpp"

namespace hayate {

class ProcessGrid;

/// Making, using and destroying one are collective. The communicator must outlive it.
class Scalapack {
public:
    explicit Scalapack(const MpiCommunicator& ranks);
    Scalapack(const Scalapack&) = delete;
    Scalapack& operator=(const Scalapack&) = delete;
    ~Scalapack();

    /// Every rank passes the same symmetric, column-major n by n matrix, and gets the ascending eigenvalues and, in
    /// place of the matrix, the eigenvectors as columns. Both are identical on all ranks, and so is a MachineError.
    std::vector<double> diagonalise(std::span<double> matrix, int n) const;

    /// For the log.
    [[nodiscard]] std::string layout() const;

private:
    const MpiCommunicator& ranks_;
    std::unique_ptr<const ProcessGrid> grid_;
};

}  // namespace hayate
