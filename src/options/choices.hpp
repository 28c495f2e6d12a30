// The values of the options that choose among names. Jobs' fingerprints hold some by number, so add to the ends.
#pragma once

namespace hayate {

enum class AngularForm {
    by_family,  ///< six d functions for the 3-21G and 6-31G families, what an NWChem file says, else spherical
    cartesian,
    spherical
};

enum class SolventModelChoice { cpcm, iefpcm, smd, smd18 };
enum class ExchangeChoice { analytic, seminumerical };
enum class DeviceChoice { automatic, cpu, gpu };
enum class EigensolverChoice { automatic, scalapack, cusolver, lapack };
enum class ReductionChoice { automatic, nccl, mpi };
enum class Strictness { loose, normal, tight, very_tight };
enum class HessianMethod { automatic, analytic, differences };
enum class PathDirection { both, backward, forward };

}  // namespace hayate
