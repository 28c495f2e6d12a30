// The types of value that options take. Each can read() one from an Argument and show() it. Those that a file's reader
// may get out of range can check() one too.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "core/text.hpp"
#include "options/table.hpp"

namespace hayate::value_types {

struct Flag {
    static bool read(const Argument& /*argument*/) { return true; }
    static OptionValue show(bool on) { return on; }
};

struct Text {
    static std::string read(const Argument& argument) { return argument.text; }
    static OptionValue show(const std::string& text) { return text; }
};

struct LowerCaseText : Text {
    static std::string read(const Argument& argument) { return lower_case(argument.text); }
};

struct Integer {
    static int read(const Argument& argument) { return argument.integer(); }
    static OptionValue show(int number) { return number; }
};

struct Count : Integer {
    static int read(const Argument& argument) { return argument.positive_integer(); }
};

struct Between {
    double least, most;

    [[nodiscard]] double read(const Argument& argument) const { return argument.real_between(least, most); }
    static OptionValue show(double number) { return number; }
    void check(double number, const std::string& option) const {
        if (number < least || number > most) throw Argument{option, fmt::format("{}", number)}.not_between(least, most);
    }
};

struct Bytes {
    static double read(const Argument& argument) { return argument.bytes(); }
    static OptionValue show(double bytes) { return bytes; }
};

struct Duration {
    static double read(const Argument& argument) { return argument.seconds(); }
    static OptionValue show(double seconds) { return seconds; }
};

template <class Choice>
struct OneOf {
    std::vector<std::pair<const char*, Choice>> named;

    [[nodiscard]] Choice read(const Argument& argument) const {
        std::vector<std::string> names;
        for (const auto& [name, choice] : named) names.emplace_back(name);
        return named[argument.one_of(names)].second;
    }
    [[nodiscard]] OptionValue show(Choice chosen) const {
        for (const auto& [name, choice] : named) {
            if (choice == chosen) return name;
        }
        return {};
    }
};

struct TaskList {
    static Tasks read(const Argument& argument) { return read_tasks(argument); }
    static OptionValue show(const Tasks& tasks) {
        return tasks == Tasks() ? "energy" : fmt::format("{}", fmt::join(tasks.names(), "+"));
    }
};

struct CubeList {
    static std::vector<CubeRequest> read(const Argument& argument) { return parse_cubes(argument.text); }
    static OptionValue show(const std::vector<CubeRequest>& cubes) {
        std::string names;
        for (const CubeRequest& cube : cubes) names += (names.empty() ? "" : ",") + cube.name;
        return names;
    }
};

/// Numbers between commas.
struct ListBetween {
    Between each;

    [[nodiscard]] std::vector<double> read(const Argument& argument) const {
        std::vector<double> numbers;
        for (const std::string_view word : split(argument.text, " ,"))
            numbers.push_back(each.read({argument.option, std::string(word)}));
        if (numbers.empty()) throw argument.error("some numbers between commas");
        return numbers;
    }
    static OptionValue show(const std::vector<double>& numbers) { return fmt::format("{}", fmt::join(numbers, ",")); }
};

/// A number of steps, where 0 stands for the first alone.
struct StepInterval {
    static int read(const Argument& argument) {
        const int steps = lower_case(argument.text) == "first" ? 0 : parse_integer(argument.text).value_or(-1);
        if (steps < 0) throw argument.error("first, or a number of steps");
        return steps;
    }
    static OptionValue show(int steps) { return steps == 0 ? OptionValue("first") : steps; }
};

struct SolventName {
    static std::optional<Solvent> read(const Argument& argument) {
        if (lower_case(argument.text) == "none") return std::nullopt;
        return find_solvent(argument.text);
    }
    static OptionValue show(const Solvent& solvent) { return std::string(solvent.name); }
};

struct RadiusList {
    static OwnRadii read(const Argument& argument) { return parse_own_radii(argument.text); }
    static OptionValue show(const OwnRadii& radii) { return radii.text(); }
};

struct DescriptorList {
    struct Descriptor {
        const char* name;
        double SolventDescriptors::* member;
        Between range;

        [[nodiscard]] std::string in(const std::string& option) const { return fmt::format("{} in {}", name, option); }
    };

    static constexpr std::array<Descriptor, 6> descriptors{{{"n", &SolventDescriptors::refractive_index, {1, 5}},
                                                            {"alpha", &SolventDescriptors::acidity, {0, 5}},
                                                            {"beta", &SolventDescriptors::basicity, {0, 5}},
                                                            {"gamma", &SolventDescriptors::surface_tension, {0, 1000}},
                                                            {"phi", &SolventDescriptors::aromaticity, {0, 1}},
                                                            {"psi", &SolventDescriptors::halogenicity, {0, 1}}}};

    static SolventDescriptors read(const Argument& argument) {
        const std::vector<std::string_view> words = split(argument.text, " ,");
        if (words.size() != descriptors.size()) throw argument.error("six numbers: n, alpha, beta, gamma, phi and psi");
        SolventDescriptors solvent{};
        for (std::size_t i = 0; const Descriptor& one : descriptors)
            solvent.*one.member = one.range.read({one.in(argument.option), std::string(words[i++])});
        return solvent;
    }
    static OptionValue show(const SolventDescriptors& solvent) { return solvent.text(); }
    static void check(const SolventDescriptors& solvent, const std::string& option) {
        for (const Descriptor& one : descriptors) one.range.check(solvent.*one.member, one.in(option));
    }
};

}  // namespace hayate::value_types
