#pragma once

#include "backend/eigensolver.hpp"
#include "parallel/scalapack.hpp"

namespace hayate {

class ScalapackEigensolver final : public HostEigensolver {
public:
    explicit ScalapackEigensolver(const MpiCommunicator& ranks) : scalapack_(ranks), ranks_(ranks.size()) {}

    [[nodiscard]] std::string name() const override { return "scalapack"; }
    [[nodiscard]] std::string layout() const { return scalapack_.layout(); }
    [[nodiscard]] bool distributed() const override { return true; }
    [[nodiscard]] std::optional<std::size_t> work_bytes(int order) const override {
        return scalapack_.can_index(order) ? std::optional<std::size_t>(0) : std::nullopt;
    }
    /// A share of the matrix and of its eigenvectors, work space for two, and one for uneven blocks and messages.
    [[nodiscard]] double host_bytes(int order) const override { return 5.0 * sizeof(double) * order * order / ranks_; }

private:
    std::vector<double> solve_on_host(std::vector<double>& slab, int order) override {
        return scalapack_.diagonalise(slab, order);
    }

    Scalapack scalapack_;
    int ranks_;
};

}  // namespace hayate
