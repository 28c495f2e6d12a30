// The ranks of a job, as the rest of the program sees them. Every call but rank() and size() is collective.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string>
#include <vector>

namespace hayate {

/// One for each rank, this one too. Any may be empty.
using Messages = std::vector<std::span<std::byte>>;

/// Cuts an array into those. `first` has where each begins, and the end.
template <class T, class Offset>
[[nodiscard]] Messages messages_in(T* values, const std::vector<Offset>& first) {
    Messages messages;
    for (std::size_t rank = 0; rank + 1 < first.size(); ++rank)
        messages.push_back(std::as_writable_bytes(std::span(values + first[rank], values + first[rank + 1])));
    return messages;
}

/// Each item is a message.
template <class T>
[[nodiscard]] Messages one_for_each_rank(std::vector<T>& items) {
    Messages messages;
    for (T& item : items) messages.push_back(std::as_writable_bytes(std::span(&item, 1)));
    return messages;
}

class Communicator {
public:
    Communicator() = default;
    Communicator(const Communicator&) = delete;
    Communicator& operator=(const Communicator&) = delete;
    virtual ~Communicator() = default;

    [[nodiscard]] virtual int rank() const = 0;
    [[nodiscard]] virtual int size() const = 0;

    /// Replaces each value by its sum over the ranks.
    virtual void sum(std::span<double> values) const = 0;
    /// Replaces the bytes by one rank's.
    virtual void broadcast(std::span<std::byte> bytes, int root) const = 0;
    /// Sends each rank a message, and receives one whose length is known.
    virtual void exchange(const Messages& to, const Messages& from) const = 0;
    /// Every rank's text, in the order of the ranks.
    [[nodiscard]] virtual std::vector<std::string> gather(const std::string& text) const = 0;

    [[nodiscard]] double total(double value) const {
        sum(std::span(&value, 1));
        return value;
    }

    [[nodiscard]] double largest(double value) const {
        std::vector<double> values(size());
        values[rank()] = value;
        sum(values);
        return std::ranges::max(values);
    }
    [[nodiscard]] double least(double value) const { return -largest(-value); }

    /// Gives each rank a list, and returns each one's list for this rank.
    template <class T>
    [[nodiscard]] std::vector<std::vector<T>> trade(std::vector<std::vector<T>> to) const {
        std::vector<std::size_t> sent, coming(size());
        for (const std::vector<T>& list : to) sent.push_back(list.size());
        exchange(one_for_each_rank(sent), one_for_each_rank(coming));
        std::vector<std::vector<T>> from(coming.begin(), coming.end());
        const auto as_messages = [](std::vector<std::vector<T>>& lists) {
            Messages messages;
            for (std::vector<T>& list : lists) messages.push_back(std::as_writable_bytes(std::span(list)));
            return messages;
        };
        exchange(as_messages(to), as_messages(from));
        return from;
    }
    /// Every rank's list, in the order of the ranks.
    template <class T>
    [[nodiscard]] std::vector<std::vector<T>> gather_lists(const std::vector<T>& own) const {
        return trade(std::vector(size(), own));
    }
    /// The same on rank 0 only. The others get empty lists.
    template <class T>
    [[nodiscard]] std::vector<std::vector<T>> gather_lists_on_first(std::vector<T> own) const {
        std::vector<std::vector<T>> to(size());
        to.front() = std::move(own);
        return trade(std::move(to));
    }

    /// Replaces a list's items by one rank's, whose list must be as long.
    template <class List>
    void copy_from(int root, List&& list) const {
        broadcast(std::as_writable_bytes(std::span(list)), root);
    }

    /// Rank 0's value. Decisions pass through this, so that rounding cannot make the ranks part ways.
    template <class T>
    [[nodiscard]] T agree(T value) const {
        copy_from(0, std::span(&value, 1));
        return value;
    }
};

class SingleRank final : public Communicator {
public:
    [[nodiscard]] int rank() const override { return 0; }
    [[nodiscard]] int size() const override { return 1; }
    void sum(std::span<double> /*values*/) const override {}
    void broadcast(std::span<std::byte> /*bytes*/, int /*root*/) const override {}
    void exchange(const Messages& to, const Messages& from) const override {
        std::ranges::copy(to.front(), from.front().begin());
    }
    [[nodiscard]] std::vector<std::string> gather(const std::string& text) const override { return {text}; }
};

}  // namespace hayate
