// The sources of a Coulomb potential, sorted by class, box and weight.
#pragma once

#include "integrals/batches.hpp"
#include "integrals/coulomb/kernels/parcel_steps.hpp"
#include "integrals/coulomb/site_list.hpp"
#include "integrals/coulomb/weight_bins.hpp"
#include "integrals/pair_list.hpp"

namespace hayate {

struct Kets {
    using Batch = ClassBatch<QuadCount>;

    /// The distributions, cut so that one batch's kets fit into the memory that is available now.
    [[nodiscard]] static std::vector<Batch> batches(const PairList& pairs, int densities = 1);

    /// A pass's densities on one batch. Only the kets in the first `bins` get records.
    Kets(const PairList& pairs, const Batch& batch, std::span<const DensityMatrix> of, int bins);
    /// Sites of class 0 or 1, still without their records. They weigh as much as the charges, or all 1.
    Kets(const SiteList& sites, int l, const double* charges = nullptr);
    /// Any others, by their keys, still without their records.
    Kets(Backend& backend, const KetLayout& of, int leaves, int density_count, Buffer<KetKey> unsorted);
    /// From parcels, which hold other ranks' kets of the same pass as `own` in so many leaves. They still lack their
    /// records.
    Kets(Backend& backend, const Kets& own, int leaves, const KetLayout& arrived, const Buffer<KetRun>& runs,
         const Buffer<double>& parcels);

    /// From those parcels, or later ones with the same kets.
    void unpack(Backend& backend, const Buffer<double>& parcels);
    /// The sites' charges, or in class 1 their dipoles, as multiples of their axes.
    void write(const SiteList& sites, const Buffer<double>& strengths, const Vec3* axes = nullptr);

    [[nodiscard]] KetIndex index() const { return {starts.data(), boxes}; }
    /// Where each ket came from.
    [[nodiscard]] const int* order() const { return order_.data(); }

    KetLayout layout;
    int classes;  ///< up to the highest that has a ket
    int boxes;
    int densities = 1;
    int used_bins = weight_bins;
    Buffer<KetKey> keys;
    Buffer<int> starts;
    Buffer<Quad<double>> doubles;  ///< the records, by density and then as in `layout`
    Buffer<Quad<float>> singles;

private:
    [[nodiscard]] KetKey key_limit() const;
    /// By the keys. It also makes room for the records.
    void sort(Backend& backend);

    Buffer<int> order_;
    Buffer<Index> places_;  ///< of those that came in parcels
};

}  // namespace hayate
