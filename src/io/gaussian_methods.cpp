#include "io/gaussian_methods.hpp"

#include <map>

#include "core/text.hpp"

namespace hayate {
namespace {

const std::map<std::string, std::string> methods = {
    {"hf", "hf"},
    {"lsda", "svwn"},
    {"svwn", "svwn"},
    {"svwn5", "svwn5"},
    {"hfs", "lda_x"},
    {"hfb", "gga_x_b88"},
    {"pbepbe", "pbe"},
    {"pbe", "pbe"},
    {"pw91pw91", "pw91"},
    {"pw91", "pw91"},
    {"blyp", "blyp"},
    {"bp86", "bp86"},
    {"bpw91", "gga_x_b88+gga_c_pw91"},
    {"bpbe", "gga_x_b88+gga_c_pbe"},
    {"olyp", "gga_x_optx+gga_c_lyp"},
    {"opbe", "gga_x_optx+gga_c_pbe"},
    {"mpwpw91", "gga_x_mpw91+gga_c_pw91"},
    {"mpwlyp", "gga_x_mpw91+gga_c_lyp"},
    {"tpsstpss", "tpss"},
    {"tpss", "tpss"},
    {"revtpssrevtpss", "mgga_x_revtpss+mgga_c_revtpss"},
    {"r2scan", "r2scan"},
    {"m06l", "m06-l"},
    {"m11l", "mgga_x_m11_l+mgga_c_m11_l"},
    {"mn12l", "mgga_x_mn12_l+mgga_c_mn12_l"},
    {"mn15l", "mgga_x_mn15_l+mgga_c_mn15_l"},
    {"b3lyp", "b3lyp"},
    {"b3lyp5", "b3lyp5"},
    {"b3pw91", "hyb_gga_xc_b3pw91"},
    {"b3p86", "hyb_gga_xc_b3p86"},
    {"b1lyp", "hyb_gga_xc_b1lyp"},
    {"bhandh", "hyb_gga_xc_bhandh"},
    {"bhandhlyp", "hyb_gga_xc_bhandhlyp"},
    {"mpw1pw91", "hyb_gga_xc_mpw1pw"},
    {"b971", "hyb_gga_xc_b97_1"},
    {"b972", "hyb_gga_xc_b97_2"},
    {"pbe1pbe", "pbe0"},
    {"pbe0", "pbe0"},
    {"tpssh", "tpssh"},
    {"pw6b95", "hyb_mgga_xc_pw6b95"},
    {"m05", "hyb_mgga_x_m05+mgga_c_m05"},
    {"m052x", "hyb_mgga_x_m05_2x+mgga_c_m05_2x"},
    {"m06", "m06"},
    {"m062x", "m06-2x"},
    {"m06hf", "hyb_mgga_x_m06_hf+mgga_c_m06_hf"},
    {"m08hx", "hyb_mgga_x_m08_hx+mgga_c_m08_hx"},
    {"mn15", "mn15"},
    {"camb3lyp", "cam-b3lyp"},
    {"wb97", "hyb_gga_xc_wb97"},
    {"wb97x", "wb97x"},
    {"wb97xd", "wb97x-d"},
    {"hseh1pbe", "hse06"},
    {"hse06", "hse06"},
    {"lcwpbe", "hyb_gga_xc_lc_wpbe"},
    {"m11", "hyb_mgga_x_m11+mgga_c_m11"},
};

}  // namespace

std::optional<GaussianMethod> find_gaussian_method(std::string_view typed) {
    using enum GaussianMethod::Spins;
    std::string key = lower_case(typed);
    std::erase(key, '-');
    for (const auto& [prefix, spins] : {std::pair(std::string_view(""), by_multiplicity),
                                        {"ro", restricted},
                                        {"r", restricted},
                                        {"u", unrestricted}}) {
        // Elsewhere RPBE is a functional of its own, and ROPBE may be RO-PBE or R-OPBE.
        if (!key.starts_with(prefix) || key == "rpbe" || key == "ropbe") continue;
        if (const auto found = methods.find(key.substr(prefix.size())); found != methods.end())
            return GaussianMethod{found->second, spins};
    }
    return std::nullopt;
}

std::vector<std::string> gaussian_method_names() {
    std::vector<std::string> names;
    for (const auto& [name, meaning] : methods) names.push_back(name);
    return names;
}

}  // namespace hayate
