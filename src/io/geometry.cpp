#include "io/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "io/text_file.hpp"
#include "io/xyz.hpp"

namespace hayate {

Molecule read_geometry(const std::filesystem::path& path) {
    constexpr std::array<std::string_view, 6> unsupported = {".pdb", ".sdf", ".mol", ".gjf", ".com", ".json"};
    const std::string text = read_text_file(path);
    const std::string extension = lower_case(path.extension().string());
    if (std::ranges::count(unsupported, extension) > 0) {
        throw InputError(
            fmt::format("{}: {} files are not supported yet; give the geometry as XYZ", path.string(), extension));
    }
    return parse_xyz(text, path.string());
}

}  // namespace hayate
