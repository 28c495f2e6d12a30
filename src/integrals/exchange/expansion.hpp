#pragma once

#include "core/host_device.hpp"

namespace hayate {

/// A sparse matrix by rows: each function of one set, as a sum over those of another.
struct Expansion {
    struct Term {
        int function;
        double coefficient;
    };

    const int* first_term;
    const Term* terms;

    /// An element of U M Uᵀ.
    template <class Element>
    [[nodiscard]] HAYATE_INLINE double transform(int row, int column, Element&& element) const {
        double sum = 0;
        for (int i = first_term[row]; i < first_term[row + 1]; ++i) {
            for (int j = first_term[column]; j < first_term[column + 1]; ++j)
                sum += terms[i].coefficient * terms[j].coefficient * element(terms[i].function, terms[j].function);
        }
        return sum;
    }
};

}  // namespace hayate
