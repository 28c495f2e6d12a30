// Pulay's direct inversion in the iterative subspace: J. Comput. Chem. 3, 556 (1982).
#pragma once

#include <deque>

#include "backend/backend.hpp"

namespace hayate {

class Diis {
public:
    explicit Diis(Backend& backend) : backend_(backend) {}

    void add(Buffer<double> value, Buffer<double> error);
    /// The combination of the values, with weights that sum to 1, whose error is least.
    [[nodiscard]] Buffer<double> extrapolate() const;

private:
    struct Entry {
        Buffer<double> value, error;
        std::deque<double> products;  ///< of its error with the earlier entries' and its own
    };

    Backend& backend_;
    std::deque<Entry> entries_;
};

}  // namespace hayate
