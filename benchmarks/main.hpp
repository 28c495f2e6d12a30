// The start of a benchmark that takes the program's own command line.
#pragma once

#include <iostream>

#include "app/hardware.hpp"
#include "app/model.hpp"
#include "core/errors.hpp"

namespace hayate {

inline int run_benchmark(int argc, char** argv, void (*measure)(const Options&)) try {
    const std::optional<Options> options = parse_options(argc, argv, std::cout);
    if (!options) return 0;
    if (read_model(*options).spins().count() > 1) throw InputError("the benchmarks take only closed shells");
    measure(*options);
    return 0;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

/// For the benchmarks whose figures would leave out exact exchange.
inline KohnShamModel read_pure_model(const Options& options) {
    KohnShamModel model = read_model(options);
    if (model.functional.exact_exchange().any()) throw InputError("this benchmark takes no method with exact exchange");
    return model;
}

/// A term's next build.
struct TimedBuild {
    TimedBuild(Backend& backend, Term& term, const Packed& density) {
        backend.wait();
        const Stopwatch watch;
        matrix = Packed::zeros(backend, density.size());
        energy = term.add(std::span(&density, 1), std::span(&matrix, 1));
        backend.wait();
        seconds = watch.seconds();
    }

    Packed matrix;
    double energy, seconds;
};

inline TimedBuild whole_build(Backend& backend, Term& term, const Packed& density) {
    term.forget();
    return {backend, term, density};
}

}  // namespace hayate
