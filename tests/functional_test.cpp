#include "xc/functional.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <limits>
#include <random>
#include <string>
#include <type_traits>
#include <vector>

#include "core/errors.hpp"

namespace hayate {
namespace {

static_assert(std::is_trivially_copyable_v<FunctionalMix>);

/// The sigma at which the reduced gradient is s.
double sigma_at(double rho, double s) { return std::pow(2 * std::cbrt(3 * pi * pi * rho) * rho * s, 2); }

struct Points {
    std::vector<double> rho, sigma;
};

/// Uniform in the logarithms of the density and the reduced gradient, between the given powers of ten.
Points random_points(int count, double least_rho, double greatest_rho, double least_s, double greatest_s) {
    std::mt19937 random(7);
    std::uniform_real_distribution<double> log_rho(least_rho, greatest_rho), log_s(least_s, greatest_s);
    Points points;
    for (int i = 0; i < count; ++i) {
        points.rho.push_back(std::pow(10, log_rho(random)));
        points.sigma.push_back(sigma_at(points.rho.back(), std::pow(10, log_s(random))));
    }
    return points;
}

std::vector<XcValue> from_libxc(const Functional& functional, const Points& points) {
    std::vector<XcValue> values(points.rho.size(), {1, 1, 1});
    functional.evaluate_with_libxc(points.rho, points.sigma, values);
    return values;
}

/// What an error is measured against. Correlation passes through zero and dies away at large gradients, where no
/// relative error is meaningful, so a hundredth of local exchange is added to each size.
XcValue scale_of(const XcValue& value, double rho, double sigma) {
    const double local = 0.01 * rho * std::cbrt(rho);
    return {std::abs(value.energy) + local, std::abs(value.v_rho) + local / rho,
            std::abs(value.v_sigma) + local / (sigma + sigma_at(rho, 1))};
}

class KernelFunctional : public testing::TestWithParam<const char*> {
protected:
    const Functional functional{GetParam()};
    const FunctionalMix mix = functional.mix().value();
};

TEST_P(KernelFunctional, AgreesWithLibxc) {
    // These points stay above the thresholds at which Libxc clamps the density and sigma.
    const Points points = random_points(5000, -10, 8, -3, 3);
    const std::vector<XcValue> expected = from_libxc(functional, points);
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const double rho = points.rho[i], sigma = points.sigma[i];
        const XcValue value = evaluate(mix, rho, sigma), scale = scale_of(expected[i], rho, sigma);
        ASSERT_NEAR(value.energy, expected[i].energy, 1e-10 * scale.energy) << rho << ' ' << sigma;
        ASSERT_NEAR(value.v_rho, expected[i].v_rho, 1e-10 * scale.v_rho) << rho << ' ' << sigma;
        ASSERT_NEAR(value.v_sigma, expected[i].v_sigma, 1e-10 * scale.v_sigma) << rho << ' ' << sigma;
    }
}

TEST_P(KernelFunctional, PotentialIsTheDerivativeOfTheEnergy) {
    constexpr double step = 1e-4;
    const Points points = random_points(300, -10, 6, -1, 2);
    for (std::size_t i = 0; i < points.rho.size(); ++i) {
        const double rho = points.rho[i], sigma = points.sigma[i];
        const auto difference = [&](double d_rho, double d_sigma) {
            return evaluate(mix, rho + d_rho, sigma + d_sigma).energy -
                   evaluate(mix, rho - d_rho, sigma - d_sigma).energy;
        };
        const auto slope = [&](double d_rho, double d_sigma) {
            return (8 * difference(d_rho, d_sigma) - difference(2 * d_rho, 2 * d_sigma)) / (12 * step);
        };
        const XcValue value = evaluate(mix, rho, sigma);
        const double tolerance = 1e-8 * scale_of(value, rho, sigma).energy;
        ASSERT_NEAR(value.v_rho * rho, slope(step * rho, 0), tolerance) << rho << ' ' << sigma;
        ASSERT_NEAR(value.v_sigma * sigma, slope(0, step * sigma), tolerance) << rho << ' ' << sigma;
    }
}

TEST_P(KernelFunctional, HasTheRightLimitAtZeroGradient) {
    for (const double rho : {1e-9, 1e-3, 1.0, 1e5}) {
        const XcValue flat = evaluate(mix, rho, 0), near = evaluate(mix, rho, sigma_at(rho, 1e-14));
        const XcValue scale = scale_of(near, rho, 0);
        EXPECT_NEAR(flat.energy, near.energy, 1e-10 * scale.energy);
        EXPECT_NEAR(flat.v_rho, near.v_rho, 1e-10 * scale.v_rho);
        EXPECT_NEAR(flat.v_sigma, near.v_sigma, 1e-10 * scale.v_sigma);
    }
}

TEST_P(KernelFunctional, IsFiniteAtTheExtremes) {
    using Limits = std::numeric_limits<double>;
    std::vector<double> sigmas = {0, Limits::denorm_min(), Limits::max()};
    for (int power = -300; power <= 300; power += 3) sigmas.push_back(std::pow(10, power));
    for (double rho = density_floor; rho < 2e8; rho *= 10) {
        for (const double sigma : sigmas) {
            const XcValue value = evaluate(mix, rho, sigma);
            ASSERT_TRUE(std::isfinite(value.energy + value.v_rho + value.v_sigma)) << rho << ' ' << sigma;
        }
    }
}

TEST_P(KernelFunctional, IsZeroUnderTheFloor) {
    const Points points{{-1, 0, 1e-300, 0.99 * density_floor}, {1, 0, 1, 1e-20}};
    std::vector<XcValue> values = from_libxc(functional, points);
    for (const double rho : points.rho) values.push_back(evaluate(mix, rho, 1));
    for (const XcValue& value : values) EXPECT_TRUE(value.energy == 0 && value.v_rho == 0 && value.v_sigma == 0);
}

const auto own_name = [](const testing::TestParamInfo<const char*>& test) { return std::string(test.param); };

INSTANTIATE_TEST_SUITE_P(Parts, KernelFunctional,
                         testing::Values("lda_x", "gga_x_b88", "gga_x_pbe", "gga_x_pw91", "lda_c_vwn", "lda_c_vwn_rpa",
                                         "lda_c_pz", "lda_c_pw", "lda_c_pw_mod", "gga_c_lyp", "gga_c_p86", "gga_c_pbe",
                                         "gga_c_pw91"),
                         own_name);
INSTANTIATE_TEST_SUITE_P(Methods, KernelFunctional, testing::Values("svwn", "svwn5", "pbe", "pw91", "blyp", "bp86"),
                         own_name);

TEST(Functional, WeightsScaleTheParts) {
    const XcValue mixed = evaluate({.slater = 0.25, .lyp = -2}, 0.3, 0.2);
    const XcValue slater = evaluate({.slater = 1}, 0.3, 0.2), lyp = evaluate({.lyp = 1}, 0.3, 0.2);
    EXPECT_NEAR(mixed.energy, 0.25 * slater.energy - 2 * lyp.energy, 1e-15);
    EXPECT_NEAR(mixed.v_rho, 0.25 * slater.v_rho - 2 * lyp.v_rho, 1e-15);
    EXPECT_NEAR(mixed.v_sigma, -2 * lyp.v_sigma, 1e-15);
}

TEST(Functional, ShortNamesStandForTheirLibxcParts) {
    const std::pair<const char*, const char*> synonyms[] = {
        {"SVWN", "LDA_X+LDA_C_VWN_RPA"},   {"svwn5", "xc_lda_x+XC_LDA_C_VWN"}, {"Pbe", "gga_x_pbe + gga_c_pbe"},
        {"pw91", "gga_x_pw91+gga_c_pw91"}, {"blyp", "gga_x_b88+gga_c_lyp"},    {"bp86", "gga_x_b88+gga_c_p86"}};
    for (const auto& [name, parts] : synonyms) {
        EXPECT_EQ(Functional(name).description(), Functional(parts).description());
        EXPECT_TRUE(Functional(parts).mix().has_value());
    }
    EXPECT_EQ(Functional("SVWN").name(), "svwn");
    EXPECT_NE(Functional("svwn").description().find("RPA"), std::string::npos);
}

TEST(Functional, OtherPartsGoThroughLibxc) {
    const Functional revised("gga_x_pbe_r+lda_c_vwn");
    EXPECT_FALSE(revised.mix().has_value());
    // revPBE is PBE exchange with kappa = 1.245.
    const double rho = 0.3, sigma = sigma_at(rho, 1), enhancement = 2.245 - 1.245 / (1 + 0.2195149727645171 / 1.245);
    EXPECT_NEAR(from_libxc(revised, {{rho}, {sigma}})[0].energy,
                evaluate({.slater = enhancement, .vwn5 = 1}, rho, sigma).energy, 1e-14);
}

TEST(Functional, RefusesWithTheCause) {
    const std::pair<const char*, const char*> refusals[] = {
        {"pbee", "did you mean 'pbe'"},
        {"b3lypp", "did you mean 'b3lyp"},
        {"gga_x_pbe+gga_c_lypp", "did you mean 'gga_c_lyp"},
        {"pbe+lda_x", "unknown Libxc functional 'pbe'"},
        {"B3LYP", "not supported yet: it needs exact exchange"},
        {"hf", "not supported yet: it needs exact exchange"},
        {"r2scan", "not supported yet: it needs the kinetic energy density"},
        {"hyb_gga_xc_b3lyp", "hybrid"},
        {"hyb_lda_xc_lda0", "hybrid"},
        {"hyb_gga_xc_cam_b3lyp", "hybrid"},
        {"gga_x_hjs_pbe", "range-separated"},
        {"lda_x_erf", "range-separated"},
        {"lda_x+mgga_c_tpss", "meta-GGA"},
        {"gga_xc_vv10", "non-local"},
        {"gga_xc_beefvdw", "non-local"},
        {"lda_x_rae", "number of electrons"},
        {"lda_k_tf", "kinetic"},
        {"lda_x_2d", "three dimensions"},
        {"gga_x_lb", "no energy"},
        {"gga_xc_b97_d", "dispersion"},
        {"gga_x_ssb_d", "dispersion"},
        {"", "empty"},
        {"lda_x+", "empty"},
        {"lda_x++lda_c_pw", "empty"},
        {"lda_x+XC_LDA_X", "twice"},
    };
    for (const auto& [name, cause] : refusals) {
        try {
            ADD_FAILURE() << "accepted " << Functional(name).name();
        } catch (const InputError& error) {
            EXPECT_NE(std::string(error.what()).find(cause), std::string::npos) << error.what();
        }
    }
}

}  // namespace
}  // namespace hayate
