#include "xc/functional.hpp"

#include <fmt/format.h>
#include <xc.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdlib>
#include <deque>
#include <map>
#include <memory>
#include <stdexcept>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace hayate {
namespace {

const std::map<std::string, std::string> short_names = {
    {"svwn", "lda_x+lda_c_vwn_rpa"},   {"svwn5", "lda_x+lda_c_vwn"},    {"pbe", "gga_x_pbe+gga_c_pbe"},
    {"pw91", "gga_x_pw91+gga_c_pw91"}, {"blyp", "gga_x_b88+gga_c_lyp"}, {"bp86", "gga_x_b88+gga_c_p86"},
};

constexpr std::string_view exact_exchange = "exact exchange";
constexpr std::string_view kinetic_density = "the kinetic energy density";
constexpr std::string_view both = "exact exchange and the kinetic energy density";

/// Methods that are not supported yet, and what they need.
const std::map<std::string, std::string_view> unsupported_methods = {
    {"hf", exact_exchange},
    {"rohf", exact_exchange},
    {"ri-mp2", exact_exchange},
    {"b3lyp", exact_exchange},
    {"b3lyp5", exact_exchange},
    {"pbe0", exact_exchange},
    {"cam-b3lyp", exact_exchange},
    {"wb97x", exact_exchange},
    {"wb97x-d", exact_exchange},
    {"hse06", exact_exchange},
    {"tpss", kinetic_density},
    {"r2scan", kinetic_density},
    {"m06-l", kinetic_density},
    {"tpssh", both},
    {"m06", both},
    {"m06-2x", both},
    {"mn15", both},
};

const std::map<int, double FunctionalMix::*> parts_in_kernels = {
    {XC_LDA_X, &FunctionalMix::slater},
    {XC_GGA_X_B88, &FunctionalMix::b88},
    {XC_GGA_X_PBE, &FunctionalMix::pbe_x},
    {XC_GGA_X_PW91, &FunctionalMix::pw91_x},
    {XC_LDA_C_VWN, &FunctionalMix::vwn5},
    {XC_LDA_C_VWN_RPA, &FunctionalMix::vwn_rpa},
    {XC_LDA_C_PZ, &FunctionalMix::pz81},
    {XC_LDA_C_PW, &FunctionalMix::pw92},
    {XC_LDA_C_PW_MOD, &FunctionalMix::pw92_precise},
    {XC_GGA_C_LYP, &FunctionalMix::lyp},
    {XC_GGA_C_P86, &FunctionalMix::p86},
    {XC_GGA_C_PBE, &FunctionalMix::pbe_c},
    {XC_GGA_C_PW91, &FunctionalMix::pw91_c},
};

std::string libxc_name(int number) {
    const std::unique_ptr<char, void (*)(void*)> name(xc_functional_get_name(number), std::free);
    return name.get();
}

/// Points in one call of Libxc: enough to hide the call, few enough for the stack.
constexpr std::size_t batch_size = 256;

/// One functional of Libxc, for closed shells.
class LibxcPart {
public:
    explicit LibxcPart(int number) {
        if (xc_func_init(&functional_, number, XC_UNPOLARIZED) != 0) {
            throw MachineError(fmt::format("Libxc cannot set up its functional {}", number));
        }
    }
    LibxcPart(const LibxcPart&) = delete;
    LibxcPart& operator=(const LibxcPart&) = delete;
    ~LibxcPart() { xc_func_end(&functional_); }

    [[nodiscard]] std::string name() const { return libxc_name(xc_func_info_get_number(info())); }
    [[nodiscard]] std::string title() const { return xc_func_info_get_name(info()); }

    /// Why this cannot be used, if so.
    [[nodiscard]] std::optional<std::string_view> obstacle() const {
        const int flags = xc_func_info_get_flags(info());
        const std::string key = name();
        if (xc_func_info_get_kind(info()) == XC_KINETIC) return "is a kinetic energy functional";
        if (!(flags & XC_FLAGS_3D)) return "is not made for three dimensions";
        if (key.starts_with("hyb_")) return "is not supported yet: it is a hybrid and needs exact exchange";
        if (family() != XC_FAMILY_LDA && family() != XC_FAMILY_GGA) {
            return "is not supported yet: it is a meta-GGA and needs the kinetic energy density or the Laplacian";
        }
        if (is_range_separated()) return "is not supported yet: it is range-separated";
        if (has_parameter("number of electrons")) return "is not supported: it depends on the number of electrons";
        if (!(flags & XC_FLAGS_HAVE_EXC)) return "has no energy";
        if (!(flags & XC_FLAGS_HAVE_VXC)) return "has no potential in this build of Libxc";
        // Libxc flags neither BEEF-vdW's non-local term nor any dispersion term.
        if ((flags & XC_FLAGS_VV10) || key == "gga_xc_beefvdw")
            return "is not supported: it needs non-local correlation";
        if (key.ends_with("_d") || key.ends_with("_3c")) {
            return "is not supported yet: it is defined with a dispersion term";
        }
        return std::nullopt;
    }

    /// Adds this part's values at a batch of points.
    void add(const double* rho, const double* sigma, std::span<XcValue> out) const {
        std::array<double, batch_size> per_electron{}, v_rho{}, v_sigma{};
        if (family() == XC_FAMILY_LDA) {
            xc_lda_exc_vxc(&functional_, out.size(), rho, per_electron.data(), v_rho.data());
        } else {
            xc_gga_exc_vxc(&functional_, out.size(), rho, sigma, per_electron.data(), v_rho.data(), v_sigma.data());
        }
        for (std::size_t i = 0; i < out.size(); ++i) {
            if (rho[i] < density_floor) continue;
            out[i].energy += rho[i] * per_electron[i];
            out[i].v_rho += v_rho[i];
            out[i].v_sigma += v_sigma[i];
        }
    }

private:
    [[nodiscard]] const xc_func_info_type* info() const { return xc_func_get_info(&functional_); }
    [[nodiscard]] int family() const { return xc_func_info_get_family(info()); }

    /// Whether the description of one of the adjustable parameters starts so.
    [[nodiscard]] bool has_parameter(std::string_view meaning) const {
        for (int i = 0; i < xc_func_info_get_n_ext_params(info()); ++i) {
            if (lower_case(xc_func_info_get_ext_params_description(info(), i)).starts_with(meaning)) return true;
        }
        return false;
    }

    /// The semi-local half of such a functional has no flag, only a parameter that Libxc describes in three ways.
    [[nodiscard]] bool is_range_separated() const {
        return has_parameter("screening") || has_parameter("range") || has_parameter("omega");
    }

    xc_func_type functional_{};
};

std::vector<std::string> libxc_names() {
    std::vector<int> numbers(static_cast<std::size_t>(xc_number_of_functionals()));
    xc_available_functional_numbers(numbers.data());
    std::vector<std::string> names;
    for (const int number : numbers) names.push_back(libxc_name(number));
    return names;
}

std::vector<std::string> method_names() {
    std::vector<std::string> names;
    for (const auto& [name, parts] : short_names) names.push_back(name);
    for (const auto& [name, need] : unsupported_methods) names.push_back(name);
    for (const std::string& name : libxc_names()) names.push_back(name);
    return names;
}

/// The names between the '+' signs, without blanks around them or Libxc's prefix.
std::vector<std::string> split_parts(std::string_view sum) {
    std::vector<std::string> parts;
    for (std::size_t begin = 0; begin <= sum.size();) {
        const std::size_t end = std::min(sum.find('+', begin), sum.size());
        std::string_view part = trim(sum.substr(begin, end - begin));
        if (part.starts_with("xc_")) part.remove_prefix(3);
        parts.emplace_back(part);
        begin = end + 1;
    }
    return parts;
}

std::vector<int> libxc_numbers(const std::string& method) {
    if (const auto found = unsupported_methods.find(method); found != unsupported_methods.end()) {
        throw InputError(fmt::format("the method '{}' is not supported yet: it needs {}", method, found->second));
    }
    const auto known = short_names.find(method);
    const std::vector<std::string> parts = split_parts(known == short_names.end() ? method : known->second);

    std::vector<int> numbers;
    for (const std::string& part : parts) {
        if (part.empty()) throw InputError(fmt::format("the method {} has an empty part", in_quotes(method)));
        const int number = xc_functional_get_number(part.c_str());
        if (number < 0 && parts.size() == 1) {
            throw InputError(fmt::format("unknown method {}{}", in_quotes(method), suggestion(part, method_names())));
        }
        if (number < 0) {
            throw InputError(fmt::format("unknown Libxc functional {} in the method{}", in_quotes(part),
                                         suggestion(part, libxc_names())));
        }
        if (std::ranges::count(numbers, number) > 0) {
            throw InputError(fmt::format("the method names '{}' twice", part));
        }
        numbers.push_back(number);
    }
    return numbers;
}

std::optional<FunctionalMix> mix_in_kernels(std::span<const int> numbers) {
    FunctionalMix mix;
    for (const int number : numbers) {
        const auto part = parts_in_kernels.find(number);
        if (part == parts_in_kernels.end()) return std::nullopt;
        mix.*part->second = 1;
    }
    return mix;
}

}  // namespace

Functional::Functional(std::string_view name)
    : name_(lower_case(name)), libxc_numbers_(libxc_numbers(name_)), mix_(mix_in_kernels(libxc_numbers_)) {
    for (const int number : libxc_numbers_) {
        const LibxcPart part(number);
        if (const auto obstacle = part.obstacle()) {
            throw InputError(fmt::format("the functional '{}' {}", part.name(), *obstacle));
        }
        description_ += fmt::format("{}{} [{}]", description_.empty() ? "" : " + ", part.name(), part.title());
    }
}

void Functional::evaluate_with_libxc(std::span<const double> rho, std::span<const double> sigma,
                                     std::span<XcValue> out) const {
    if (rho.size() != out.size() || sigma.size() != out.size()) {
        throw std::invalid_argument("a functional needs a density and a gradient for each point");
    }
    std::deque<LibxcPart> parts;  // not a vector, since a part cannot move
    for (const int number : libxc_numbers_) parts.emplace_back(number);

    bool finite = true;
#pragma omp parallel for schedule(dynamic) reduction(&& : finite)
    for (std::size_t first = 0; first < out.size(); first += batch_size) {
        const std::span<XcValue> batch = out.subspan(first, std::min(batch_size, out.size() - first));
        std::ranges::fill(batch, XcValue{0, 0, 0});
        for (const LibxcPart& part : parts) part.add(&rho[first], &sigma[first], batch);
        for (const XcValue& value : batch) finite = finite && std::isfinite(value.energy + value.v_rho + value.v_sigma);
    }
    if (!finite) throw MachineError(fmt::format("Libxc's value of '{}' is not finite at some grid points", name_));
}

}  // namespace hayate
