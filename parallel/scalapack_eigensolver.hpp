#pragma once

#include "backend/eigensolver.hpp"
#include "parallel/scalapack.hpp"

namespace hayate {

class ScalapackEigensolver final : public HostEigensolver {
public:
    explicit ScalapackEigensolver(const MpiCommunicator& ranks) : scalapack_(ranks) {}

    [[nodiscard]] std::string name() const override { return "scalapack"; }
    [[nodiscard]] std::string layout() const { return scalapack_.layout(); }

private:
    std::vector<double> solve_on_host(std::span<double> matrix, int size) override {
        return scalapack_.diagonalise(matrix, size);
    }

    Scalapack scalapack_;
};

}  // namespace hayate
