// Matrices that are too large to compute with in a test: their indices, and the memory foreseen for them.
#include <gtest/gtest.h>
#include <sys/mman.h>

#include <stdexcept>

#include "backend/kernels/matrix_steps.hpp"
#include "hamiltonian/machine.hpp"
#include "scf/footprint.hpp"

namespace hayate {
namespace {

/// Reserves addresses for two matrices of over 2³² elements. Only the few pages that a test touches take memory.
class LargeMatrices : public ::testing::Test {
protected:
    static constexpr int n = 70'000, row = n - 2, column = n - 3;
    static constexpr Index elements = Index(n) * n;
    static constexpr Index place = row + Index(column) * n, mirror = column + Index(row) * n;
    static constexpr std::size_t bytes = 2 * elements * sizeof(double);

    void SetUp() override {
        void* pages = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
        if (pages == MAP_FAILED) GTEST_SKIP() << "this system reserves no addresses without memory";
        a = static_cast<double*>(pages);
        b = a + elements;
        a[place] = 5;
        a[mirror] = 2;
    }
    void TearDown() override {
        if (a != nullptr) munmap(a, bytes);
    }

    double *a = nullptr, *b = nullptr;
};

TEST_F(LargeMatrices, AreTransposed) {
    step::CopyBlock{a, n, 1, n, b, n}(place);
    EXPECT_EQ(b[place], 2);
}

TEST_F(LargeMatrices, GiveTheirAntisymmetricPart) {
    step::AntisymmetricPart{a, n, b}(mirror);
    EXPECT_EQ(b[Index(row) * (row - 1) / 2 + column], 3);
}

TEST_F(LargeMatrices, AreScaledAndSubtractedFromTheIdentity) {
    b[column] = 3;
    step::ScaleColumns{a, n, b}(place);
    step::SubtractFromIdentity{a, n, row - column}(place);
    EXPECT_EQ(a[place], 1 - 3 * 5);
}

TEST_F(LargeMatrices, ArePackedAndUnpacked) {
    const std::vector<int> atom_of(n, 0), column_shift{0};
    std::vector<Index> row_start(n);
    for (Index i = 0; i < n; ++i) row_start[i] = i * (i + 1) / 2;
    const PackedIndex packed{n, atom_of.data(), atom_of.data(), row_start.data(), {1, column_shift.data()}};
    step::PackDensityBlock{packed, a, n, 0, 0, 3, 1, b}(mirror);
    EXPECT_EQ(b[row_start[row] + column], 2 * 3 * 2);
    step::Unpack{packed, b, a, 0}(place);
    EXPECT_EQ(a[place], 2 * 3 * 2);
}

/// Asks for as much as cuSOLVER does.
struct HungrySolver final : Eigensolver {
    [[nodiscard]] std::string name() const override { return "hungry"; }
    [[nodiscard]] std::optional<std::size_t> work_bytes(int n) const override { return std::size_t(4.01 * 8 * n * n); }
    std::vector<double> solve(Matrix& /*matrix*/) override { throw std::logic_error("it only has a size"); }
};

TEST(Footprint, Of24000FunctionsLeaves15GBOfAnH100) {
    EXPECT_LT(dense_footprint({24'000}, 1, Machine::full_diis_depth, HungrySolver()).value(), 80e9 - 15e9);
}

}  // namespace
}  // namespace hayate
