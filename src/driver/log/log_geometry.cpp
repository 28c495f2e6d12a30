// The log's account of gradients, searches, vibrations and reaction paths.
#include <fmt/format.h>

#include "core/units.hpp"
#include "driver/log/log.hpp"

namespace hayate {
namespace {

std::string duration(double seconds) {
    if (seconds < 120) return fmt::format("{:.0f} s", seconds);
    return seconds < 7200 ? fmt::format("{:.0f} min", seconds / 60) : fmt::format("{:.1f} h", seconds / 3600);
}

}  // namespace

void Log::gradient(const SinglePoint& point) const {
    line("\nGradient / (hartree/bohr)");
    for (int atom = 0; atom < std::ssize(point.gradient); ++atom) {
        const Vec3 slope = point.gradient[atom];
        line("  {:<2} {:<5} {:>14.8f} {:>14.8f} {:>14.8f}", point.model.molecule.symbol(atom), atom + 1, slope.x,
             slope.y, slope.z);
    }
}

void Log::search_heading(const SearchSettings& settings) const {
    line("\nSearch for a {}, from a {} Hessian", settings.saddle ? "transition state" : "minimum",
         settings.curvature != nullptr ? "computed" : "model");
    if (!settings.constraints.atoms.empty()) entry("frozen atoms", "{}", settings.constraints.atoms.size());
    for (const Fixed& fixed : settings.constraints.internals)
        entry(fixed.name(), "held at {:.4f} {}", fixed.typed_value(),
              fixed.internal.kind == Internal::Kind::stretch ? "angstrom" : "degrees");
    line("   step  {:>22}  {:>10}  {:>19}  {:>19}  {:>6}  {:>8}", "energy / hartree", "change", "force: most, rms",
         "next step: most, rms", "cycles", "time / s");
    const Thresholds& limit = settings.thresholds;
    line("  {:>41}  {:>9.2e} {:>9.2e}  {:>9.2e} {:>9.2e}", "converged under", limit.forces.largest, limit.forces.rms,
         limit.step().largest, limit.step().rms);
}

void Log::search_step(const SearchStep& step, std::optional<int> cycles, double seconds) const {
    line("  {:>5}  {:>22.10f}  {:>10}  {:>9.2e} {:>9.2e}  {:>9.2e} {:>9.2e}  {:>6}  {:>8.3f}{}", step.number,
         step.sample.energy, step.change ? fmt::format("{:.2e}", *step.change) : "", step.forces.largest,
         step.forces.rms, step.next_step.largest, step.next_step.rms,
         !cycles       ? "stored"
         : step.change ? std::to_string(*cycles)
                       : "",
         seconds, step.rejected ? "  rejected" : "");
}

void Log::search_end(const SearchResult& result, const std::filesystem::path& file) const {
    if (result.end == SearchResult::End::no_energy) stop("the SCF has not converged at the next geometry");
    if (result.end == SearchResult::End::out_of_steps)
        stop(fmt::format("the search has used up its {} steps", result.gradients));
    if (result.end == SearchResult::End::converged) line("\nThe geometry has converged in {} steps.", result.gradients);
    line("{} holds the last geometry.\n", file.string());
}

void Log::probed(std::string_view finding, int gradients) const {
    entry("last geometry", "{}, as {} more gradient{}", finding, gradients, gradients == 1 ? " shows" : "s show");
}

void Log::scan_progress(std::size_t done, std::size_t points, double seconds) const {
    line("{} of the scan's {} points are done; about {} are left.", done, points,
         duration(seconds / double(done) * double(points - done)));
}

void Log::scan(std::span<const ScanPoint> points) const {
    const double lowest = std::ranges::min(points, {}, [](const ScanPoint& point) {
                              return point.search.last.energy;
                          }).search.last.energy;
    line("\n  {:>22}  {:>22}  {:>10}", points.front().coordinate.name(), "energy / hartree", "kcal/mol");
    for (const auto& [coordinate, search] : points) {
        line("  {:>22.4f}  {:>22.10f}  {:>10.3f}{}", coordinate.typed_value(), search.last.energy,
             kcal_per_mole_per_hartree * (search.last.energy - lowest),
             search.end == SearchResult::End::converged ? "" : "  NOT CONVERGED");
    }
    line("");
}

bool Log::Progress::advance(int more) {
    constexpr double least_interval = 10;  // seconds
    done_ += more;
    const double seconds = watch_.seconds();
    if (done_ < count_ && seconds < reported_ + least_interval) return false;
    reported_ = seconds;
    log_->line("  {} of {} {} in {}{}", done_, count_, words_, duration(seconds),
               done_ < count_ ? fmt::format("; about {} left", duration(seconds / done_ * (count_ - done_))) : "");
    return done_ == count_;
}

void Log::harmonic(const Molecule& molecule, const Harmonic& harmonic, double energy, const Tasks& tasks) const {
    normal_modes(molecule, harmonic.modes);
    vibrations(harmonic.modes);
    line("");
    const int imaginary = harmonic.imaginary_modes(), wanted = tasks.ts ? 1 : 0;
    const int left_out = std::max(int(std::ranges::count_if(harmonic.modes, &Vibration::is_clearly_imaginary)),
                                  harmonic.conditions.frequency_floor > 0 ? std::min(imaginary, wanted) : imaginary);
    entry("imaginary modes", "{}{}", imaginary,
          left_out > 0 ? fmt::format(", of which the thermochemistry leaves out {}", left_out) : "");
    if (tasks.optimize && left_out > 0) warn("this is no minimum, since it has an imaginary mode");
    if (tasks.ts && left_out != 1) warn("this is no transition state, which has one imaginary mode");
    if (!tasks.searches() && !tasks.irc && left_out > 0)
        warn(fmt::format("this is no minimum: the thermochemistry leaves out {} imaginary mode{}", left_out,
                         left_out == 1 ? "" : "s"));
    if (imaginary > left_out) {
        warn(fmt::format("an imaginary mode under {:g} cm-1 may be the grid's noise, and counts as a soft vibration",
                         Vibration::noise));
    }
    if (!harmonic.forces.under(converged_forces, 2)) {
        warn(fmt::format("the largest force is {:.1e}, and frequencies mean little away from a stationary point{}",
                         harmonic.forces.largest, harmonic.thermochemistry ? "" : ", so there is no thermochemistry"));
    }
    if (harmonic.thermochemistry) thermochemistry(harmonic, *harmonic.thermochemistry, energy);
}

void Log::thermochemistry(const Harmonic& harmonic, const Thermochemistry& gas, double energy) const {
    const Conditions& conditions = harmonic.conditions;
    const double to_calories = 1000 * kcal_per_mole_per_hartree;
    const char* entropy = conditions.quasi_harmonic ? "quasi-harmonic" : "harmonic";
    if (harmonic.is_held) {
        line("\nThe vibrations alone at {:g} K, since the molecule is held, with {} entropy", conditions.temperature,
             entropy);
    } else {
        line("\nAn ideal gas at {:g} K and {:g} atm{}, with symmetry number {} and {} entropy", conditions.temperature,
             conditions.pressure, conditions.pressure == conditions.pressure_of_one_molar() ? " (1 M)" : "",
             harmonic.symmetry_number, entropy);
    }
    if (std::ranges::any_of(harmonic.modes, [&](const Vibration& mode) {
            return !mode.is_clearly_imaginary() && std::abs(mode.wavenumber) < conditions.frequency_floor;
        }))
        entry("soft modes", "those under {0:g} cm-1 have the entropy of one at {0:g} cm-1", conditions.frequency_floor);
    entry("", "{:>22}  {:>22}", "correction / hartree", "total / hartree");
    for (const auto& [name, value] :
         {std::pair{"zero-point energy", gas.zero_point}, {"enthalpy H", gas.enthalpy}, {"Gibbs energy G", gas.gibbs}})
        entry(name, "{:>22.8f}  {:>22.8f}", value, energy + value);
    entry("entropy S", "{:>22.4f} cal/(mol K)", to_calories * gas.entropy);
    entry("heat capacity Cp", "{:>22.4f} cal/(mol K)", to_calories * gas.heat_capacity);
}

void Log::path_heading(bool forward) const {
    line("\nThe reaction path, {}\n  {:>10}  {:>22}  {:>10}", forward ? "forward" : "backward", "distance",
         "energy / hartree", "kcal/mol");
}

void Log::path_point(const PathPoint& point, double saddle_energy) const {
    line("  {:>10.4f}  {:>22.10f}  {:>10.3f}", point.distance, point.sample.energy,
         kcal_per_mole_per_hartree * (point.sample.energy - saddle_energy));
}

void Log::path_end(const Path& path) const {
    if (path.end == Path::End::no_energy) return stop("the SCF has not converged at the path's next geometry");
    if (path.points.empty()) return stop("the path's first step has not led down: try another --irc-step");
    line("\nAfter {} gradients, the path {}.", path.gradients,
         path.end == Path::End::near_minimum ? "is within a step of a minimum"
                                             : "has used up its points, so an optimisation finds its end");
}

}  // namespace hayate
