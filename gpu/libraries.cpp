#include "gpu/libraries.hpp"

#include <future>
#include <vector>

#include "gpu/blas.cuh"
#include "gpu/eigensolver.cuh"
#include "gpu/release.hpp"

namespace hayate::gpu {
namespace {

/// The libraries take other kernels for small matrices.
constexpr int order = 256;

/// One thread's stream, memory and matrices.
class Rehearsal final : public Memory {
public:
    void zero(void* data, std::size_t bytes) override {
        check(cudaMemsetAsync(data, 0, bytes, streams_.main()), "clearing");
    }
    void copy(void* to, const void* from, std::size_t bytes) override {
        check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, streams_.main()), "copying");
    }
    void transfer(void* to, const void* from, std::size_t bytes) override {
        copy(to, from, bytes);
        check(cudaStreamSynchronize(streams_.main()), "loading the libraries");
    }

    void diagonalise() {
        Matrix matrix = positive_matrix();
        std::ignore = make_cusolver(*this, streams_.main())->solve(matrix);
    }

    void factorise() {
        Matrix matrix = positive_matrix(), columns = positive_matrix();
        std::ignore = Blas(streams_.main()).divide_by_root(*this, matrix, columns);
    }

    void square() {
        Matrix sum = positive_matrix();
        Blas(streams_.main()).add_square(positive_matrix(), sum);
    }

    void multiply_doubles() {
        const Blas blas(streams_.main());
        const Matrix factor = positive_matrix();
        Matrix product(*this, order, order);
        for (const Factor first : {Factor(factor), factor.t()}) blas.multiply(1, first, factor, 0, product.data());
    }

    template <bool InTf32>
    void multiply_singles() {
        constexpr int count = 16, points = 4 * order;
        const Blas blas(streams_.main());
        const auto values = Buffer<float>::zeros(*this, points * order);
        Buffer<float> products(*this, count * values.size());
        const FactorOf<float> table{values.data(), points, order, points}, square{values.data(), order, order, order};
        for (const auto& [a, b] : {std::pair(table, square), std::pair(table.t(), table)})
            blas.multiply<float>({a, b, products.data(), a.rows, count, 0, 0, Index(values.size()), InTf32});
    }

private:
    [[nodiscard]] Matrix positive_matrix() {
        std::vector<double> elements(std::size_t{order} * order, 1);
        for (int i = 0; i < order; ++i) elements[std::size_t(i) * (order + 1)] += 1 + i;
        return {Buffer(*this, elements), order, order};
    }

    [[nodiscard]] void* obtain(std::size_t bytes) override {
        void* data = nullptr;
        check(cudaMallocAsync(&data, bytes, streams_.main()), "loading the libraries");
        return data;
    }
    void give_back(void* data) noexcept override { check_release(cudaFreeAsync(data, streams_.main()), "memory"); }

    Streams streams_;
};

}  // namespace

void load_libraries(int card) {
    std::vector<std::future<void>> threads;
    for (const auto work :
         {&Rehearsal::diagonalise, &Rehearsal::factorise, &Rehearsal::square, &Rehearsal::multiply_doubles,
          &Rehearsal::multiply_singles<true>, &Rehearsal::multiply_singles<false>}) {
        threads.push_back(std::async(std::launch::async, [=] {
            check(cudaSetDevice(card), "starting the card");
            Rehearsal rehearsal;
            (rehearsal.*work)();
        }));
    }
    for (std::future<void>& thread : threads) thread.get();
    check(cudaDeviceSynchronize(), "loading the libraries");
}

}  // namespace hayate::gpu
