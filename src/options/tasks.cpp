#include "options/tasks.hpp"

#include <fmt/format.h>

#include <utility>

#include "core/text.hpp"

namespace hayate {
namespace {

constexpr std::pair<const char*, bool Tasks::*> named_tasks[] = {{"gradient", &Tasks::gradient},
                                                                 {"optimize", &Tasks::optimize},
                                                                 {"ts", &Tasks::ts},
                                                                 {"frequencies", &Tasks::frequencies},
                                                                 {"irc", &Tasks::irc},
                                                                 {"polarizability", &Tasks::polarizability},
                                                                 {"raman", &Tasks::raman},
                                                                 {"nmr", &Tasks::nmr}};

}  // namespace

std::vector<std::string> Tasks::names() const {
    std::vector<std::string> asked;
    for (const auto& [name, task] : named_tasks) {
        if (this->*task) asked.emplace_back(name);
    }
    return asked;
}

Tasks read_tasks(const Argument& list) {
    std::vector<std::string> names{"energy"};
    for (const auto& [name, task] : named_tasks) names.emplace_back(name);
    Tasks tasks;
    bool energy = false;
    for (std::size_t begin = 0, end = 0; end != std::string::npos; begin = end + 1) {
        end = list.text.find('+', begin);
        const Argument part{list.option, std::string(trim(std::string_view(list.text).substr(begin, end - begin)))};
        const std::size_t index = part.one_of(names);
        bool& asked = index == 0 ? energy : tasks.*named_tasks[index - 1].second;
        if (std::exchange(asked, true)) throw InputError(fmt::format("--task names {} twice", part.text));
    }
    if (tasks.optimize && (tasks.ts || tasks.irc))
        throw InputError(fmt::format("--task optimize finds a minimum, which contradicts {}", tasks.ts ? "ts" : "irc"));
    tasks.frequencies |= tasks.raman;
    return tasks;
}

}  // namespace hayate
