#include "driver/results/exports.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "driver/results/prefix_files.hpp"
#include "driver/results/result.hpp"
#include "driver/results/spectra.hpp"
#include "io/output_file.hpp"
#include "io/results/fchk.hpp"
#include "io/results/molden.hpp"
#include "properties/sampling.hpp"

namespace hayate {
namespace {

using Kind = CubeRequest::Kind;

constexpr double usual_spacing = 0.15, usual_margin = 3;  // ångström
constexpr double usual_most_points = 5e6, most_points = 1e8;

bool is_orbital(Kind kind) { return kind == Kind::homo || kind == Kind::lumo || kind == Kind::numbered; }

Wavefunction wavefunction_of(const Findings& findings, const std::string& title) {
    const SinglePoint& point = findings.point;
    const KohnShamModel& model = point.model;
    Wavefunction all{title,
                     model.functional.on_grid() ? model.functional.name() : "hf",
                     model.molecule,
                     model.basis_set,
                     point.exported.spins,
                     point.scf.energy,
                     point.gradient};
    if (point.correlation) all.scf_energy = point.correlation->reference_energy;
    all.dipole = point.properties.dipole;
    if (point.populations) all.mulliken = point.populations->mulliken;
    if (!point.polarizabilities.empty()) all.polarizability = point.polarizabilities.front().tensor;
    if (!findings.harmonic) return all;
    all.hessian = findings.harmonic->hessian.values;
    all.dipole_slopes = findings.harmonic->dipole_slopes;
    for (const Vibration& mode : findings.harmonic->modes)
        all.modes.push_back({mode.wavenumber, mode.intensity, mode.motion, mode.reduced_mass,
                             mode.raman ? mode.raman->activity : 0, mode.raman ? mode.raman->depolarisation : 0});
    return all;
}

}  // namespace

Exports::Exports(const Options& options, const KohnShamModel& model)
    : options_(options), spectra_(spectrum_files(options, model.molecule)) {
    const Spins spins = model.spins();
    for (const auto& [name, kind, offset] : options.cubes) {
        if (kind == Kind::spin && spins.count() == 1)
            throw InputError("--cube spin needs two spins, and this is a closed shell");
        if (!is_orbital(kind)) cubes_.push_back({name, kind});
        for (int spin = 0; is_orbital(kind) && spin < spins.count(); ++spin) {
            const std::int64_t level =
                std::int64_t{offset} +
                (kind == Kind::numbered ? -1 : spins.occupied(spin) - (kind == Kind::homo ? 1 : 0));
            if (level < 0 && spin == 1) continue;  // there are fewer beta electrons
            cubes_.push_back({spins.count() == 1 ? name : name + (spin == 0 ? "_alpha" : "_beta"), kind, spin, level});
        }
    }
    if (cubes_.empty()) return;
    check_levels(model.size().functions);
    if (const double points = box_around(model.molecule).count(); points > most_points)
        throw InputError(
            fmt::format("a cube would have {:.1e} points, and the limit is 1e8: widen --cube-spacing", points));
}

void Exports::check_levels(int orbitals) const {
    for (const Cube& cube : cubes_) {
        if (cube.level < 0 || cube.level >= orbitals)
            throw InputError(fmt::format("--cube {} would be orbital {}, and they run from 1 to {}", cube.name,
                                         cube.level + 1, orbitals));
    }
}

std::filesystem::path Exports::file_of(const Cube& cube) const {
    return fmt::format("{}_{}.cube", options_.file_prefix(), cube.name);
}

std::vector<std::filesystem::path> Exports::files() const {
    std::vector<std::filesystem::path> all = spectra_;
    for (const Cube& cube : cubes_) all.push_back(file_of(cube));
    return all;
}

CubeBox Exports::box_around(const Molecule& molecule) const {
    for (double spacing = options_.cube_spacing.value_or(usual_spacing);; spacing *= 1.05) {
        const CubeBox box(molecule, spacing / angstrom_per_bohr,
                          options_.cube_margin.value_or(usual_margin) / angstrom_per_bohr);
        if (options_.cube_spacing || box.count() <= usual_most_points) return box;
    }
}

// A text is counted twice, since it grows by doubling.
double Exports::bytes(const KohnShamModel& model) const {
    const double by_coefficient = options_.molden || options_.fchk ? 3 * 8 + 2 * 25 + 8 : 0;
    const double by_point = 8.0 * double(cubes_.size()) + 140;  // with the points' plan
    constexpr double by_force = 3 * (8 + 2 * 16 + 2 * 32);
    return by_coefficient * model.spins().count() * std::pow(model.size().functions, 2) +
           (model.point_charges && options_.tasks.need_gradient() ? by_force * double(model.point_charges->size())
                                                                  : 0) +
           (cubes_.empty() ? 0 : by_point * box_around(model.molecule).count());
}

Exported Exports::take(const Hamiltonian& hamiltonian, const ScfResult& result) const {
    const Machine& machine = hamiltonian.machine();
    const bool leads = machine.ranks.rank() == 0;
    Exported taken;
    for (std::size_t spin = 0; (options_.molden || options_.fchk) && spin < result.levels.size(); ++spin) {
        const Matrix whole = machine.distribution.gather(result.orbitals[spin], 0);
        if (leads)
            taken.spins.push_back(
                {result.levels[spin].energies, whole.values().download(), result.levels[spin].occupied});
    }
    if (cubes_.empty()) return taken;
    const Sampler sampler(hamiltonian, result, box_around({hamiltonian.basis().atoms()}).points());
    for (const Cube& cube : cubes_) {
        std::vector<double> values = is_orbital(cube.kind)        ? sampler.orbital(cube.spin, int(cube.level))
                                     : cube.kind == Kind::density ? sampler.density()
                                     : cube.kind == Kind::spin    ? sampler.spin_density()
                                                                  : sampler.potential();
        if (leads) taken.cubes.push_back(std::move(values));
    }
    return taken;
}

std::vector<std::filesystem::path> Exports::write(const Findings& findings, PrefixFiles& files) const {
    const SinglePoint& point = findings.point;
    std::vector<std::filesystem::path> written = write_spectra(options_, findings, files);
    if (!point.exported.spins.empty()) {
        const Wavefunction wavefunction = wavefunction_of(findings, options_.echo.title);
        if (options_.fchk) write_whole(written.emplace_back(*options_.fchk), fchk_text(wavefunction));
        if (options_.molden) write_whole(written.emplace_back(*options_.molden), molden_text(wavefunction));
    }
    const Molecule& molecule = point.model.molecule;
    for (std::size_t i = 0; i < point.exported.cubes.size(); ++i) {
        files.write(file_of(cubes_[i]),
                    cube_text(options_.echo.title, fmt::format("{}, in atomic units, {}", cubes_[i].name, files.mark()),
                              molecule, box_around(molecule), point.exported.cubes[i]));
        written.push_back(files.place_of(file_of(cubes_[i])));
    }
    return written;
}

}  // namespace hayate
