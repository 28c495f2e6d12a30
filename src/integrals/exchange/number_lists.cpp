#include "integrals/exchange/number_lists.hpp"

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/parallel_for.hpp"

namespace hayate {
namespace {

/// Each cluster in turn takes the lowest colour that none of its lists has yet.
std::vector<int> greedy_colours(const NumberLists& lists, int clusters) {
    constexpr int word_bits = 64;
    std::vector<std::vector<std::uint64_t>> used;  // a bit for each colour, by word and list
    std::vector<int> colours;
    for (const std::vector<int>& holders : transposed(lists, clusters)) {
        for (std::size_t word = 0;; ++word) {
            if (word == used.size()) used.emplace_back(lists.size());
            std::uint64_t taken = 0;
            for (const int list : holders) taken |= used[word][list];
            const int bit = std::countr_one(taken);
            if (bit == word_bits) continue;
            for (const int list : holders) used[word][list] |= std::uint64_t(1) << bit;
            colours.push_back(int(word) * word_bits + bit);
            break;
        }
    }
    return colours;
}

}  // namespace

int longest_of(const NumberLists& lists) {
    std::size_t longest = 0;
    for (const std::vector<int>& list : lists) longest = std::max(longest, list.size());
    return int(longest);
}

NumberLists transposed(const NumberLists& lists, int limit) {
    NumberLists holders(limit);
    for (int list = 0; list < std::ssize(lists); ++list) {
        for (const int number : lists[list]) holders[number].push_back(list);
    }
    return holders;
}

NumberLists unions(const NumberLists& choices, const NumberLists& lists, int limit) {
    constexpr int choices_worth_a_task = 256, most_tasks = 64;
    const int count = int(choices.size()), tasks = std::min(1 + count / choices_worth_a_task, most_tasks);
    NumberLists all(count);
    const auto unite = [&](int task) {
        std::vector<int> last_in(limit, -1);
        for (int i = task; i < count; i += tasks) {
            for (const int list : choices[i]) {
                for (const int number : lists[list]) {
                    if (std::exchange(last_in[number], i) != i) all[i].push_back(number);
                }
            }
            std::ranges::sort(all[i]);
        }
    };
    parallel_for(tasks, unite);
    return all;
}

Colouring::Colouring(Memory& memory, const NumberLists& lists, int clusters) : count_(clusters) {
    if (!may_pay(lists, clusters)) return;
    std::vector<int> colours = greedy_colours(lists, clusters);
    const int count = std::ranges::max(colours) + 1;
    if (2 * count > clusters) return;
    count_ = count;
    on_host_ = std::move(colours);
    loaded_ = Buffer(memory, on_host_);
}

}  // namespace hayate
