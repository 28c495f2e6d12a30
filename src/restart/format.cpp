#include "restart/format.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <numeric>

#include "chem/elements.hpp"
#include "io/output_file.hpp"
#include "restart/hdf5.hpp"
#include "restart/history_format.hpp"

namespace hayate {
namespace {

using hdf5::Path;
using hdf5::require;

constexpr const char* format_name = "Hayate checkpoint";
constexpr std::array spin_names{"alpha", "beta"}, projector_names{"alpha_density", "beta_density"};

std::size_t functions_of(const Checkpoint& checkpoint) { return Basis(checkpoint.molecule, checkpoint.basis).size(); }

void write_vectors(hdf5::Writer& file, Path path, const std::vector<Vec3>& vectors) {
    file.array(path, components(vectors), {vectors.size(), 3});
}

void write_input(hdf5::Writer& file, const Checkpoint& checkpoint) {
    const Molecule& molecule = checkpoint.molecule;
    std::vector<int> elements, ghosts;
    for (const Atom& atom : molecule.atoms) {
        elements.push_back(atom.element);
        ghosts.push_back(int(atom.ghost));
    }
    if (molecule.has_ghosts()) file.array("input/ghosts", ghosts);
    if (!molecule.isotopes.empty()) file.array("input/masses", molecule.masses(), {elements.size()});
    file.text("input/command_line", checkpoint.command_line);
    file.array("input/elements", elements);
    write_vectors(file, "input/positions", molecule.positions());
    file.integer("input/charge", molecule.charge);
    file.integer("input/multiplicity", molecule.multiplicity);
    for (const auto& [name, value] : checkpoint.settings) file.text("input/settings/" + name, value);
}

void write_basis(hdf5::Writer& file, const BasisSet& basis) {
    std::vector<int> elements, momenta, spherical, terms;
    std::vector<double> exponents, coefficients;
    auto by_owner = basis.shells;
    for (const auto& [atom, shells] : basis.of_atom) by_owner[-1 - atom] = shells;
    for (const auto& [owner, shells] : by_owner) {
        for (const Shell& shell : shells) {
            elements.push_back(owner);
            momenta.push_back(shell.l);
            spherical.push_back(int(shell.spherical));
            terms.push_back(int(shell.exponents.size()));
            exponents.insert(exponents.end(), shell.exponents.begin(), shell.exponents.end());
            coefficients.insert(coefficients.end(), shell.coefficients.begin(), shell.coefficients.end());
        }
    }
    file.text("basis/name", basis.name);
    file.array("basis/elements", elements);
    file.array("basis/angular_momenta", momenta);
    file.array("basis/spherical", spherical);
    file.array("basis/primitives", terms);
    file.array("basis/exponents", exponents, {exponents.size()});
    file.array("basis/coefficients", coefficients, {coefficients.size()});
}

void write_cores(hdf5::Writer& file, const BasisSet& basis) {
    auto by_owner = basis.cores;
    for (const auto& [atom, core] : basis.core_of_atom) by_owner[-1 - atom] = core;
    for (int number = 0; const auto& [owner, core] : by_owner) {
        const std::string group = fmt::format("basis/cores/{}/", number++);
        std::vector<double> terms;
        for (const auto& [l, power, exponent, coefficient] : core.terms)
            terms.insert(terms.end(), {double(l), double(power), exponent, coefficient});
        file.integer(group + "element", owner);
        file.integer(group + "electrons", core.electrons);
        file.array(group + "terms", terms, {core.terms.size(), 4});
    }
}

void write_projector(hdf5::Writer& file, Path group, const StoredBlocks& blocks) {
    std::vector<int> rows, columns;
    for (const auto [row, column] : blocks.places) {
        rows.push_back(row);
        columns.push_back(column);
    }
    file.array(group + "functions", blocks.function_at);
    file.array(group + "rows", rows);
    file.array(group + "columns", columns);
    file.array(group + "blocks", blocks.values, {rows.size(), block_order, block_order});
}

void write_orbitals(hdf5::Writer& file, Path group, const PlacedOrbitals& placed, std::size_t functions) {
    const NearbyOrbitals& orbitals = *placed.orbitals;
    write_vectors(file, group + "positions", placed.positions);
    file.integer(group + "solved", int(orbitals.solved));
    file.integer(group + "delicate", int(orbitals.delicate));
    for (std::size_t spin = 0; spin < orbitals.coefficients.size(); ++spin) {
        const std::vector<double>& set = orbitals.coefficients[spin];
        file.array(group + spin_names.at(spin), set, {functions, set.size() / functions});
    }
    for (std::size_t spin = 0; spin < orbitals.projectors.size(); ++spin)
        write_projector(file, group + projector_names.at(spin) + "/", orbitals.projectors[spin].blocks);
    if (orbitals.history) write_history(file, group + "history/", *orbitals.history);
}

void write_trail(hdf5::Writer& file, Path group, const std::vector<Sample>& trail, std::size_t atoms) {
    std::vector<Vec3> positions, gradients;
    std::vector<double> energies;
    for (const Sample& sample : trail) {
        positions.insert(positions.end(), sample.positions.begin(), sample.positions.end());
        gradients.insert(gradients.end(), sample.gradient.begin(), sample.gradient.end());
        energies.push_back(sample.energy);
    }
    file.array(group + "positions", components(positions), {trail.size(), atoms, 3});
    file.array(group + "energies", energies, {trail.size()});
    file.array(group + "gradients", components(gradients), {trail.size(), atoms, 3});
}

void write_hessian(hdf5::Writer& file, Path group, const SecondDerivatives& sums) {
    write_vectors(file, group + "centre", sums.centre);
    file.array(group + "done", sums.done);
    if (sums.fruitless_runs > 0) file.integer(group + "fruitless_runs", sums.fruitless_runs);
    file.array(group + "gradient_slopes", sums.slopes.values, {sums.slopes.size, sums.slopes.size});
    write_vectors(file, group + "dipole_slopes", sums.dipole_slopes);
}

void write_contents(hdf5::Medium& medium, const Checkpoint& checkpoint) {
    hdf5::Writer file(medium);
    file.text("format", format_name);
    const auto is_purified = [](const PlacedOrbitals& placed) { return !placed.orbitals->projectors.empty(); };
    file.integer("version", std::ranges::any_of(checkpoint.orbitals, is_purified) ? checkpoint_version : 1);
    file.text("program", "Hayate " HAYATE_VERSION);
    file.text("ended", checkpoint.ended);
    if (!checkpoint.job.identity.empty()) file.text("job", checkpoint.job.identity);
    if (!checkpoint.job.replaces.empty()) file.text("replaces", checkpoint.job.replaces);
    write_input(file, checkpoint);
    write_basis(file, checkpoint.basis);
    write_cores(file, checkpoint.basis);
    for (std::size_t i = 0; i < checkpoint.orbitals.size(); ++i)
        write_orbitals(file, fmt::format("orbitals/{}/", i), checkpoint.orbitals[i], functions_of(checkpoint));
    for (const auto& [name, trail] : checkpoint.trails)
        write_trail(file, "trails/" + name + "/", trail, checkpoint.molecule.atoms.size());
    for (const auto& [name, sums] : checkpoint.hessians) write_hessian(file, "hessians/" + name + "/", sums);
    if (const std::optional<Curvature>& whole = checkpoint.curvature) {
        write_trail(file, "curvature/", {whole->at}, checkpoint.molecule.atoms.size());
        file.array("curvature/hessian", whole->hessian.values, {whole->hessian.size, whole->hessian.size});
    }
    file.close();
}

bool has(const hdf5::Reader& file, Path group, std::string_view member) {
    return std::ranges::count(file.members(group), member) > 0;
}

std::vector<Vec3> read_vectors(const hdf5::Reader& file, Path path, const hdf5::Shape& shape) {
    const std::vector<double> numbers = file.reals(path, shape);
    return as_vectors(Numbers(numbers.data(), numbers.size()));
}

void read_input(const hdf5::Reader& file, Checkpoint& checkpoint) {
    const std::size_t atoms = file.length("input/elements");
    const std::vector<int> elements = file.integers("input/elements", atoms);
    const Positions positions = read_vectors(file, "input/positions", {atoms, 3});
    for (std::size_t atom = 0; atom < atoms; ++atom)
        checkpoint.molecule.atoms.push_back({elements[atom], positions[atom]});
    require(atoms > 0, "it has no atoms");
    require(std::ranges::all_of(elements, [](int z) { return z >= 1 && z <= heaviest_element; }),
            "it has no such element");
    if (has(file, "input", "ghosts")) {
        for (auto atom = checkpoint.molecule.atoms.begin(); const int ghost : file.integers("input/ghosts", atoms))
            atom++->ghost = ghost != 0;
    }
    if (has(file, "input", "masses")) {
        for (int atom = 0; const double mass : file.reals("input/masses", {atoms}))
            checkpoint.molecule.set_mass(atom++, mass);
    }
    checkpoint.molecule.charge = file.integer("input/charge");
    checkpoint.molecule.multiplicity = file.integer("input/multiplicity");
    checkpoint.command_line = file.text("input/command_line");
    for (const std::string& name : file.attributes("input/settings"))
        checkpoint.settings[name] = file.text("input/settings/" + name);
}

BasisSet read_basis(const hdf5::Reader& file, const Molecule& molecule) {
    const std::size_t shells = file.length("basis/elements"), primitives = file.length("basis/exponents");
    const std::vector<int> elements = file.integers("basis/elements", shells),
                           momenta = file.integers("basis/angular_momenta", shells),
                           spherical = file.integers("basis/spherical", shells),
                           terms = file.integers("basis/primitives", shells);
    const std::vector<double> exponents = file.reals("basis/exponents", {primitives}),
                              coefficients = file.reals("basis/coefficients", {primitives});
    BasisSet basis{file.text("basis/name"), {}};
    for (std::ptrdiff_t shell = 0, first = 0; shell < std::ssize(terms); first += terms[shell++]) {
        const std::ptrdiff_t end = first + terms[shell];
        require(first < end && end <= std::ssize(exponents) && momenta[shell] >= 0 && momenta[shell] <= max_shell_l,
                "its basis has an impossible shell");
        const int owner = elements[shell];
        (owner < 0 ? basis.of_atom[-1 - owner] : basis.shells[owner])
            .push_back({momenta[shell],
                        spherical[shell] != 0,
                        {exponents.begin() + first, exponents.begin() + end},
                        {coefficients.begin() + first, coefficients.begin() + end}});
    }
    for (int atom = 0; atom < std::ssize(molecule.atoms); ++atom)
        require(basis.of_atom.contains(atom) || basis.shells.contains(molecule.atoms[atom].element),
                "its basis lacks an element");
    return basis;
}

void read_cores(const hdf5::Reader& file, Checkpoint& checkpoint) {
    BasisSet& basis = checkpoint.basis;
    if (!has(file, "basis", "cores")) return;
    for (const std::string& name : file.members("basis/cores")) {
        const std::string group = "basis/cores/" + name + "/";
        const int owner = file.integer(group + "element");
        CorePotential& core = owner < 0 ? basis.core_of_atom[-1 - owner] : basis.cores[owner];
        core.electrons = file.integer(group + "electrons");
        const std::vector<double> terms = file.reals(group + "terms", {file.length(group + "terms"), 4});
        const auto whole = [](double x) { return int(std::clamp(x, -100.0, 100.0)); };
        for (std::size_t i = 0; i < terms.size(); i += 4)
            core.terms.push_back({whole(terms[i]), whole(terms[i + 1]), terms[i + 2], terms[i + 3]});
        require(std::ranges::all_of(core.terms, &CorePotential::Term::is_usual), "it has an impossible core potential");
    }
    basis.set_cores(checkpoint.molecule);
    for (const Atom& atom : checkpoint.molecule.atoms)
        require(atom.core >= 0 && atom.core < atom.element, "it has an impossible core potential");
}

StoredBlocks read_projector(const hdf5::Reader& file, Path group, std::size_t functions) {
    const std::size_t blocks = pieces(functions, block_order), count = file.length(group + "rows");
    StoredBlocks stored{file.integers(group + "functions", blocks * block_order),
                        {},
                        file.spooled<float>(group + "blocks", {count, block_order, block_order})};
    std::vector<int> order = stored.function_at, expected(order.size(), -1);
    std::sort(order.begin(), order.begin() + std::ptrdiff_t(functions));
    std::iota(expected.begin(), expected.begin() + std::ptrdiff_t(functions), 0);
    require(order == expected, "its density matrix is not over its functions");
    const std::vector<int> rows = file.integers(group + "rows", count),
                           columns = file.integers(group + "columns", count);
    for (std::size_t i = 0; i < count; ++i) {
        require(0 <= columns[i] && columns[i] <= rows[i] && std::cmp_less(rows[i], blocks),
                "its density matrix has an impossible block");
        stored.places.push_back({rows[i], columns[i]});
    }
    return stored;
}

PlacedOrbitals read_orbitals(const hdf5::Reader& file, Path group, const Checkpoint& checkpoint) {
    const Molecule& molecule = checkpoint.molecule;
    const std::int64_t unpaired = std::int64_t{molecule.multiplicity} - 1, beta = (molecule.electrons() - unpaired) / 2;
    const bool purified = has(file, group, projector_names.front());
    const bool has_beta = has(file, group, (purified ? projector_names : spin_names).back());
    require(beta >= 0 && unpaired >= 0 && (has_beta || unpaired == 0), "its orbitals do not hold its electrons");
    NearbyOrbitals orbitals{{}, file.integer(group + "/delicate") != 0, file.integer(group + "/solved") != 0};
    for (int spin = 0; spin < (has_beta ? 2 : 1); ++spin) {
        const std::size_t functions = functions_of(checkpoint), occupied = beta + (spin == 0 ? unpaired : 0);
        if (purified) {
            require(occupied > 0 && occupied < functions, "its density matrix does not hold its electrons");
            orbitals.projectors.push_back(
                {int(occupied), read_projector(file, group + "/" + projector_names.at(spin) + "/", functions)});
        } else {
            orbitals.coefficients.push_back(file.reals(group + "/" + spin_names.at(spin), {functions, occupied}));
        }
    }
    if (purified && has(file, group, "history"))
        orbitals.history = std::make_shared<ScfHistory>(read_history(file, group + "/history/", orbitals.spins()));
    return {read_vectors(file, group + "/positions", {molecule.atoms.size(), 3}),
            std::make_shared<NearbyOrbitals>(std::move(orbitals))};
}

std::vector<Sample> read_trail(const hdf5::Reader& file, Path group, std::size_t atoms) {
    const std::size_t points = file.length(group + "energies");
    const std::vector<Vec3> positions = read_vectors(file, group + "positions", {points, atoms, 3}),
                            gradients = read_vectors(file, group + "gradients", {points, atoms, 3});
    std::vector<Sample> trail;
    for (const double energy : file.reals(group + "energies", {points})) {
        const auto first = std::ptrdiff_t(trail.size() * atoms), end = first + std::ptrdiff_t(atoms);
        trail.push_back({{positions.begin() + first, positions.begin() + end},
                         energy,
                         {gradients.begin() + first, gradients.begin() + end}});
    }
    return trail;
}

SecondDerivatives read_hessian(const hdf5::Reader& file, Path group, std::size_t atoms) {
    SecondDerivatives sums(read_vectors(file, group + "centre", {atoms, 3}));
    sums.done = file.integers(group + "done", sums.done.size());
    if (std::ranges::count(file.attributes(group), "fruitless_runs") > 0)
        sums.fruitless_runs = file.integer(group + "fruitless_runs");
    sums.slopes.values = file.reals(group + "gradient_slopes", {3 * atoms, 3 * atoms});
    sums.dipole_slopes = read_vectors(file, group + "dipole_slopes", {3 * atoms, 3});
    return sums;
}

JobMark read_mark(const hdf5::Reader& file) {
    JobMark mark;
    for (const std::string& name : file.attributes("/")) {
        if (name == "job") mark.identity = file.text(name);
        if (name == "replaces") mark.replaces = file.text(name);
    }
    return mark;
}

std::optional<CheckpointHead> read_head(const hdf5::Reader& file) {
    if (file.text("format") != format_name || file.integer("version") > checkpoint_version) return std::nullopt;
    const auto has_steps = [&](Path name) { return file.length("trails/" + name + "/energies") > 0; };
    const auto has_displacements = [&](Path name) {
        const std::string done = "hessians/" + name + "/done";
        return std::ranges::any_of(file.integers(done, file.length(done)), std::identity());
    };
    return CheckpointHead{file.text("ended"), read_mark(file), !file.members("orbitals").empty(),
                          std::ranges::any_of(file.members("trails"), has_steps) ||
                              std::ranges::any_of(file.members("hessians"), has_displacements)};
}

Checkpoint read_contents(const hdf5::Reader& file) {
    Checkpoint checkpoint;
    checkpoint.ended = file.text("ended");
    checkpoint.job = read_mark(file);
    read_input(file, checkpoint);
    checkpoint.basis = read_basis(file, checkpoint.molecule);
    read_cores(file, checkpoint);
    const std::size_t atoms = checkpoint.molecule.atoms.size();
    for (const std::string& name : file.members("orbitals"))
        checkpoint.orbitals.push_back(read_orbitals(file, "orbitals/" + name, checkpoint));
    for (const std::string& name : file.members("trails"))
        checkpoint.trails[name] = read_trail(file, "trails/" + name + "/", atoms);
    for (const std::string& name : file.members("hessians"))
        checkpoint.hessians.emplace(name, read_hessian(file, "hessians/" + name + "/", atoms));
    if (has(file, "/", "curvature")) {
        const std::vector<Sample> at = read_trail(file, "curvature/", atoms);
        require(at.size() == 1, "its Hessian has no place");
        checkpoint.curvature = {at.front(), Square(3 * atoms)};
        checkpoint.curvature->hessian.values = file.reals("curvature/hessian", {3 * atoms, 3 * atoms});
    }
    return checkpoint;
}

InputError refusal(const std::filesystem::path& source, std::string_view cause) {
    return InputError(fmt::format("{}: {}", source.string(), cause));
}

OpenFile open_to_read(const std::filesystem::path& path) {
    std::error_code fault;
    if (std::filesystem::is_fifo(path, fault)) throw refusal(path, "it is a pipe, and a checkpoint must be a file");
    std::ignore = std::filesystem::file_size(path, fault);  // only a regular file has one
    if (fault) throw refusal(path, "cannot be read: " + fault.message());
    OpenFile file(std::fopen(path.c_str(), "rb"));
    if (!file) throw refusal(path, fmt::format("cannot be read: {}", std::strerror(errno)));
    return file;
}

/// Its size is the open file's, since another job may replace the one of that name.
hdf5::Medium medium_in(const OpenFile& file) {
    struct stat status{};
    const int fault = fstat(fileno(file.get()), &status) == 0 ? 0 : errno;
    return {file.get(), {}, std::size_t(status.st_size), fault};
}

Checkpoint read_from(hdf5::Medium medium, const std::filesystem::path& source,
                     const std::filesystem::path& spool_folder) try {
    const hdf5::Reader file(medium, spool_folder);
    const auto is_ours = [&] {
        try {
            return file.text("format") == format_name;
        } catch (const hdf5::Error&) {
            return false;
        }
    };
    std::ignore = file.attributes("/");  // damage shows here, and is not taken for a foreign file
    if (!is_ours()) throw refusal(source, "it is an HDF5 file, but not a Hayate checkpoint");
    if (const int version = file.integer("version"); version > checkpoint_version) {
        throw refusal(source,
                      fmt::format("it is a checkpoint of version {}, from a newer Hayate; this one reads up to {}",
                                  version, checkpoint_version));
    }
    return read_contents(file);
} catch (const hdf5::Error& error) {
    const bool is_hdf5 = medium.has_signature();
    if (medium.fault != 0)
        throw MachineError(fmt::format("{}: cannot be read: {}", source.string(), std::strerror(medium.fault)));
    if (medium.size == 0) throw refusal(source, "it is empty, and so not a Hayate checkpoint");
    if (!is_hdf5) throw refusal(source, "it is not a Hayate checkpoint, nor any HDF5 file");
    throw refusal(source, fmt::format("it is truncated or damaged ({})", error.what()));
}

}  // namespace

void write_checkpoint(const std::filesystem::path& path, const Checkpoint& checkpoint) {
    if (!replaceable(path)) return write_whole(path, to_bytes(checkpoint));  // a pipe has no places to write at
    write_whole(path, [&](std::FILE* draft) {
        hdf5::Medium medium{draft};
        write_contents(medium, checkpoint);
    });
}

Checkpoint read_checkpoint(const std::filesystem::path& path, const std::filesystem::path& spool_folder) {
    const OpenFile file = open_to_read(path);
    return read_from(medium_in(file), path, spool_folder);
}

std::optional<CheckpointHead> checkpoint_head(const std::filesystem::path& file) try {
    if (!has_contents(file)) return std::nullopt;
    const OpenFile opened = open_to_read(file);
    hdf5::Medium medium = medium_in(opened);
    return read_head(hdf5::Reader(medium));
} catch (const hdf5::Error&) {
    return std::nullopt;
} catch (const InputError&) {
    return std::nullopt;
}

std::string to_bytes(const Checkpoint& checkpoint) {
    hdf5::Medium medium;
    write_contents(medium, checkpoint);
    return std::move(medium.bytes);
}

Checkpoint from_bytes(std::string bytes, const std::filesystem::path& source) {
    return read_from({nullptr, std::move(bytes)}, source, {});
}

}  // namespace hayate
