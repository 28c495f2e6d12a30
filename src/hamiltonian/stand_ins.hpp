// Terms on small grids that stand in for the dear ones. They have to give only the changes of a matrix, and those to a
// few percent.
#pragma once

#include "grid/grid.hpp"
#include "hamiltonian/terms.hpp"
#include "xc/functional.hpp"

namespace hayate {

class Hamiltonian;

[[nodiscard]] GridChoice small_xc_grid();
[[nodiscard]] GridChoice small_exchange_grid(ExactExchange form);

/// Those for the response of a Hamiltonian without regions, which must outlive them. Collective.
class ResponseStandIns {
public:
    explicit ResponseStandIns(const Hamiltonian& hamiltonian);

    /// It lasts as long as they do.
    [[nodiscard]] ResponseRequest request() const;

private:
    std::optional<Grid> xc_grid_, exchange_grid_;
    std::vector<std::unique_ptr<Term>> terms_;
};

}  // namespace hayate
