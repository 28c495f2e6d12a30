#include "driver/results/spectra.hpp"

#include <fmt/format.h>

#include "chem/elements.hpp"
#include "io/results/spectrum.hpp"

namespace hayate {
namespace {

constexpr double usual_width = 10;                                  // cm⁻¹
constexpr double usual_proton_width = 0.02, usual_nmr_width = 0.5;  // ppm
constexpr const char* wavenumber_label = "wavenumber / cm-1";

std::string nmr_name(int element) { return fmt::format("nmr_{}", element_symbol(element)); }

std::filesystem::path file_of(const Options& options, std::string_view name, std::string_view extension) {
    return fmt::format("{}_{}.{}", options.file_prefix(), name, extension);
}

// An intensity in km/mol is ln 10 / 100 times the integral of ε over the wavenumber.
void add_vibrations(const Options& options, const Harmonic& harmonic, std::map<std::string, Spectrum>& spectra) {
    const double width = options.line_width.value_or(usual_width);
    Spectrum infrared{"Infrared spectrum", wavenumber_label, "molar absorption coefficient / (L/(mol cm))", {}, width};
    Spectrum raman{"Raman spectrum", wavenumber_label, "Raman activity / (angstrom^4/Da per cm-1)", {}, width};
    for (const Vibration& mode : harmonic.modes) {
        if (mode.is_imaginary()) continue;
        infrared.lines.push_back({mode.wavenumber, 100 / std::numbers::ln10 * mode.intensity});
        if (mode.raman) raman.lines.push_back({mode.wavenumber, mode.raman->activity});
    }
    spectra.emplace("ir", std::move(infrared));
    spectra.emplace("raman", std::move(raman));
}

// Minus the shielding stands in for a shift that has no reference, so that the signals keep their order.
void add_signal(const Options& options, const NmrSignal& signal, std::map<std::string, Spectrum>& spectra) {
    const Spectrum empty{fmt::format("{} NMR spectrum", element_symbol(signal.element)),
                         signal.shift ? "chemical shift / ppm" : "minus the shielding / ppm",
                         "nuclei per ppm",
                         {},
                         options.nmr_line_width.value_or(signal.element == 1 ? usual_proton_width : usual_nmr_width)};
    spectra.try_emplace(nmr_name(signal.element), empty)
        .first->second.lines.push_back({signal.shift.value_or(-signal.shielding), double(signal.atoms.size())});
}

}  // namespace

std::vector<std::filesystem::path> spectrum_files(const Options& options, const Molecule& molecule) {
    if (!options.spectra) return {};
    std::set<std::string> names;
    if (options.tasks.frequencies) names.insert("ir");
    if (options.tasks.raman) names.insert("raman");
    for (const Atom& atom : molecule.atoms) {
        if (options.tasks.nmr && !atom.ghost && has_shielding(atom)) names.insert(nmr_name(atom.element));
    }
    std::vector<std::filesystem::path> files;
    for (const std::string& name : names)
        files.insert(files.end(), {file_of(options, name, "csv"), file_of(options, name, "svg")});
    return files;
}

std::vector<std::filesystem::path> write_spectra(const Options& options, const Findings& findings, PrefixFiles& files) {
    if (!options.spectra) return {};
    std::map<std::string, Spectrum> spectra;
    if (findings.harmonic) add_vibrations(options, *findings.harmonic, spectra);
    for (const NmrSignal& signal : findings.nmr_signals) add_signal(options, signal, spectra);
    std::vector<std::filesystem::path> written;
    for (const auto& [name, spectrum] : spectra) {
        if (spectrum.lines.empty()) continue;
        for (const auto& [extension, text] : {std::pair("csv", spectrum.csv()), {"svg", spectrum.svg(files.mark())}}) {
            files.write(file_of(options, name, extension), text);
            written.push_back(files.place_of(file_of(options, name, extension)));
        }
    }
    return written;
}

}  // namespace hayate
