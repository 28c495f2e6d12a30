// Pulay's direct inversion in the iterative subspace: J. Comput. Chem. 3, 556 (1982).
#pragma once

#include <deque>

#include "backend/backend.hpp"

namespace hayate {

class Diis {
public:
    explicit Diis(Backend& backend) : backend_(backend) {}

    /// A first value, which has no error to judge it by.
    void start_from(Buffer<double> guess) { guess_ = std::move(guess); }
    void clear() {
        guess_ = {};
        entries_.clear();
    }

    void add(Buffer<double> value, Buffer<double> error);
    /// The combination of the values, with weights that sum to 1, whose error is least.
    [[nodiscard]] Buffer<double> extrapolate() const;

private:
    struct Entry {
        Buffer<double> value, error;
        std::deque<double> products;  ///< of its error with the earlier entries' and its own
    };

    [[nodiscard]] std::vector<double> least_error_weights() const;

    Backend& backend_;
    Buffer<double> guess_;
    std::deque<Entry> entries_;
};

}  // namespace hayate
