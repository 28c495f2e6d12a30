#include "seminumerical/exchange_grids.hpp"

#include <algorithm>
#include <iterator>

namespace hayate {

GridChoice ExchangeGrids::small_choice() {
    GridChoice grid("25,50");
    grid.pruning = {{14, 26, 50}, 26};
    grid.shell_cut = 1e-4;
    // TEMP
    if (const char* v = std::getenv("SG"))
        std::sscanf(v, "%d %d %d %d %d %d %lf", &grid.radial, &grid.angular, &grid.pruning->inner[0],
                    &grid.pruning->inner[1], &grid.pruning->inner[2], &grid.pruning->outer, &grid.shell_cut);
    // ENDTEMP
    return grid;
}

std::vector<int> ExchangeGrids::live_atoms() const {
    std::vector<int> atoms;
    std::ranges::set_union(fine.live_atoms(), small.live_atoms(), std::back_inserter(atoms));
    return atoms;
}

}  // namespace hayate
