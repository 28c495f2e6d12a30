// The passage between an array of which each rank owns a part, and a wider one with the values that a rank needs.
#pragma once

#include "linalg/matrix_distribution.hpp"

namespace hayate {

/// Some places in an array, in the order of a message.
struct Runs {
    void append(Index first, int count);

    std::vector<Index> firsts, starts;  ///< of each run: in the array, and in the message
    Index size = 0;
};

/// By rank, the runs of a message in any number of pieces.
using RunsByRank = std::vector<std::vector<Runs>>;

/// Its calls are collective.
class ValueHalo {
public:
    /// By rank, this one too: what it takes of this rank's own values, and where its own go in this rank's wide array.
    ValueHalo(const MatrixDistribution& ranks, RunsByRank lent, RunsByRank borrowed)
        : ranks_(ranks), own_(ranks.backend, std::move(lent)), wide_(ranks.backend, std::move(borrowed)) {}

    /// Adds the owners' values to a wide array. Both may be the same buffer.
    void spread(const Buffer<double>& own, Buffer<double>& wide) const { pass(own_, own, wide_, wide); }
    /// Adds all ranks' wide arrays to the owners' values.
    void collect(const Buffer<double>& wide, Buffer<double>& own) const { pass(wide_, wide, own_, own); }

private:
    /// The runs of all messages, end to end.
    struct Side {
        Side(Memory& memory, RunsByRank by_rank);

        std::vector<Index> first_of_rank{0};
        Buffer<Index> in_array, in_messages;  ///< by run; the second has the end too
    };

    void pass(const Side& from, const Buffer<double>& source, const Side& to, Buffer<double>& target) const;

    MatrixDistribution ranks_;
    Side own_, wide_;
};

}  // namespace hayate
