#pragma once

#include <exception>

namespace hayate {

/// Calls body(0) to body(count - 1) on OpenMP's threads. An exception, which must not leave a parallel region, is
/// thrown again after it.
template <class Body>
void parallel_for(int count, Body&& body) {
    std::exception_ptr failure;
#pragma omp parallel for schedule(dynamic)
    for (int i = 0; i < count; ++i) {
        try {
            body(i);
        } catch (...) {
#pragma omp critical
            failure = std::current_exception();
        }
    }
    if (failure) std::rethrow_exception(failure);
}

}  // namespace hayate
