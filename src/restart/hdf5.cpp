#include "restart/hdf5.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <hdf5.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <new>
#include <numeric>
#include <optional>
#include <utility>

namespace hayate::hdf5 {
namespace {

static_assert(std::is_same_v<hid_t, std::int64_t>);

/// Even a file in memory has a name, which the library looks for on the disk. No file can have this one.
constexpr const char* no_file = "/dev/null/checkpoint";
/// Only chunks can have checksums, and small ones are summed and copied within the cache.
constexpr hsize_t numbers_in_a_chunk = hsize_t{1} << 19;

template <class Status>
Status check(Status status, std::string_view work) {
    if (status >= 0) return status;
    std::string cause = "no cause is given";
    const auto innermost = [](unsigned depth, const H5E_error2_t* error, void* text) {
        if (depth == 0 && error->desc != nullptr) *static_cast<std::string*>(text) = error->desc;
        return 0;
    };
    std::ignore = H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, innermost, &cause);
    throw Error(fmt::format("HDF5 failed at {}: {}", work, cause));
}

/// Makes the library keep its file in our string, which saves a copy.
void keep_in(std::string& bytes, hid_t access) {
    static constexpr auto resize = [](std::size_t size, H5FD_file_image_op_t /*why*/, void* string) -> void* {
        try {
            static_cast<std::string*>(string)->resize(size);
        } catch (const std::bad_alloc&) {
            return nullptr;
        }
        return static_cast<std::string*>(string)->data();
    };
    H5FD_file_image_callbacks_t callbacks{
        resize,
        [](void* to, const void* from, std::size_t size, H5FD_file_image_op_t, void*) {
            return to == from ? to : std::memcpy(to, from, size);
        },
        [](void*, std::size_t size, H5FD_file_image_op_t why, void* string) { return resize(size, why, string); },
        [](void*, H5FD_file_image_op_t, void*) { return 0; },
        [](void* string) { return string; },
        [](void*) { return 0; },
        &bytes};
    check(H5Pset_fapl_core(access, 1, false), "the file's driver");
    check(H5Pset_file_image_callbacks(access, &callbacks), "the file's driver");
}

/// The library reports its errors to us alone, and leaves nothing to do at exit, when another thread may be in it.
hid_t new_access() {
    static const herr_t first_use = H5dont_atexit();  // it fails if the library is in use already, which does no harm
    std::ignore = first_use;
    check(H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr), "its start");
    return H5Pcreate(H5P_FILE_ACCESS);
}

hid_t create_in(std::string& bytes, std::size_t expected) {
    bytes.reserve(expected);
    const Handle access(new_access(), "a new file");
    keep_in(bytes, access);
    // Earlier formats have no checksums on the index of the chunks, and later ones need a later library.
    check(H5Pset_libver_bounds(access, H5F_LIBVER_V110, H5F_LIBVER_V110), "a new file");
    return check(H5Fcreate(no_file, H5F_ACC_TRUNC, H5P_DEFAULT, access), "a new file");
}

hid_t open_in(std::string& bytes) {
    const Handle access(new_access(), "the file's head");
    keep_in(bytes, access);
    check(H5Pset_file_image(access, bytes.data(), bytes.size()), "the file's head");
    return check(H5Fopen(no_file, H5F_ACC_RDONLY, access), "the file's head");
}

/// A path's group, and its last name.
std::pair<std::string, std::string> parts_of(Path path) {
    const std::size_t slash = path.rfind('/');
    return {slash == std::string::npos ? "/" : path.substr(0, slash), path.substr(slash + 1)};
}

bool exists(hid_t file, Path path) {
    return path == "/" ||
           (exists(file, parts_of(path).first) && check(H5Lexists(file, path.c_str(), H5P_DEFAULT), path) > 0);
}

void make_group(hid_t file, Path path) {
    if (exists(file, path)) return;
    make_group(file, parts_of(path).first);
    Handle(H5Gcreate2(file, path.c_str(), H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), path).close();
}

void write_attribute(hid_t file, Path path, hid_t type, const void* value) {
    const auto [group, name] = parts_of(path);
    make_group(file, group);
    const Handle space(H5Screate(H5S_SCALAR), path);
    Handle attribute(
        H5Acreate_by_name(file, group.c_str(), name.c_str(), type, space, H5P_DEFAULT, H5P_DEFAULT, H5P_DEFAULT), path);
    check(H5Awrite(attribute, type, value), path);
    attribute.close();
}

hid_t open_attribute(hid_t file, Path path) {
    const auto [group, name] = parts_of(path);
    return check(H5Aopen_by_name(file, group.c_str(), name.c_str(), H5P_DEFAULT, H5P_DEFAULT), path);
}

void check_single(hid_t attribute, Path path) {
    if (check(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute), path)), path) != 1)
        throw Error(fmt::format("{} is not a single value", path));
}

void write_array(hid_t file, Path path, hid_t type, const void* values, const Shape& shape,
                 std::optional<hid_t> stored_as = {}) {
    make_group(file, parts_of(path).first);
    const std::vector<hsize_t> sizes(shape.begin(), shape.end());
    const Handle space(H5Screate_simple(int(sizes.size()), sizes.data(), nullptr), path);
    const Handle layout(H5Pcreate(H5P_DATASET_CREATE), path);
    const hsize_t row = std::reduce(sizes.begin() + 1, sizes.end(), hsize_t{1}, std::multiplies());
    const bool empty = row * sizes.front() == 0;
    if (!empty) {
        std::vector<hsize_t> chunk = sizes;
        const hsize_t chunks = row * sizes.front() / numbers_in_a_chunk + 1;
        chunk.front() = (sizes.front() + chunks - 1) / chunks;
        check(H5Pset_chunk(layout, int(chunk.size()), chunk.data()), path);
        check(H5Pset_fletcher32(layout), path);
    }
    Handle array(H5Dcreate2(file, path.c_str(), stored_as.value_or(type), space, H5P_DEFAULT, layout, H5P_DEFAULT),
                 path);
    if (!empty) check(H5Dwrite(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values), path);
    array.close();
}

template <class Info>
herr_t add_name(hid_t /*group*/, const char* name, const Info* /*info*/, void* names) {
    static_cast<std::vector<std::string>*>(names)->emplace_back(name);
    return 0;
}

}  // namespace

Handle::Handle(std::int64_t id, std::string_view work) : id_(check(id, work)) {}

// Whatever has been written is closed by close(), so a failure here loses nothing.
Handle::~Handle() {
    if (id_ >= 0) std::ignore = H5Idec_ref(id_);
}

void Handle::close() { check(H5Idec_ref(std::exchange(id_, -1)), "closing"); }

Writer::Writer(std::size_t expected) : file_(create_in(bytes_, expected), "a new file") {}

void Writer::text(Path path, const std::string& value) {
    const Handle type(H5Tcopy(H5T_C_S1), path);
    check(H5Tset_size(type, value.size() + 1), path);
    check(H5Tset_cset(type, H5T_CSET_UTF8), path);
    write_attribute(file_, path, type, value.c_str());
}

void Writer::integer(Path path, int value) { write_attribute(file_, path, H5T_NATIVE_INT, &value); }

void Writer::array(Path path, std::span<const double> values, const Shape& shape) {
    write_array(file_, path, H5T_NATIVE_DOUBLE, values.data(), shape);
}

void Writer::singles(Path path, std::span<const double> values, const Shape& shape) {
    write_array(file_, path, H5T_NATIVE_DOUBLE, values.data(), shape, H5T_NATIVE_FLOAT);
}

void Writer::array(Path path, std::span<const int> values) {
    write_array(file_, path, H5T_NATIVE_INT, values.data(), {values.size()});
}

void Writer::array(Path path, std::span<const std::uint16_t> values) {
    write_array(file_, path, H5T_NATIVE_UINT16, values.data(), {values.size()});
}

std::string Writer::bytes() && {
    file_.close();
    return std::move(bytes_);
}

Reader::Reader(std::string bytes) : bytes_(std::move(bytes)), file_(open_in(bytes_), "the file's head") {}

Reader::Reader(const std::filesystem::path& file)
    : file_(H5Fopen(file.c_str(), H5F_ACC_RDONLY, Handle(new_access(), "the file's head")), "the file's head") {}

bool Reader::has_signature(std::string_view bytes) { return bytes.starts_with("\211HDF\r\n\032\n"); }

std::vector<std::string> Reader::members(Path group) const {
    std::vector<std::string> names;
    if (!exists(file_, group)) return names;
    check(H5Literate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_INC, nullptr, add_name<H5L_info_t>, &names,
                             H5P_DEFAULT),
          group);
    return names;
}

std::vector<std::string> Reader::attributes(Path group) const {
    std::vector<std::string> names;
    if (!exists(file_, group)) return names;
    check(H5Aiterate_by_name(file_, group.c_str(), H5_INDEX_NAME, H5_ITER_NATIVE, nullptr, add_name<H5A_info_t>, &names,
                             H5P_DEFAULT),
          group);
    return names;
}

std::string Reader::text(Path path) const {
    const Handle attribute(open_attribute(file_, path), path), type(H5Aget_type(attribute), path);
    check_single(attribute, path);
    if (H5Tget_class(type) != H5T_STRING || check(H5Tis_variable_str(type), path) > 0)
        throw Error(fmt::format("{} is not a text of fixed length", path));
    std::string value(H5Tget_size(type), '\0');
    check(H5Aread(attribute, type, value.data()), path);
    return value.substr(0, value.find('\0'));
}

int Reader::integer(Path path) const {
    const Handle attribute(open_attribute(file_, path), path);
    check_single(attribute, path);
    int value = 0;
    check(H5Aread(attribute, H5T_NATIVE_INT, &value), path);
    return value;
}

Shape Reader::shape_of(Path path) const {
    const Handle array(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path), space(H5Dget_space(array), path);
    std::vector<hsize_t> sizes(check(H5Sget_simple_extent_ndims(space), path));
    check(H5Sget_simple_extent_dims(space, sizes.data(), nullptr), path);
    return {sizes.begin(), sizes.end()};
}

std::size_t Reader::length(Path path) const {
    const Shape shape = shape_of(path);
    if (shape.empty()) throw Error(fmt::format("{} is not an array", path));
    return shape.front();
}

template <class T>
std::vector<T> Reader::array(Path path, const Shape& shape, std::int64_t type) const {
    if (const Shape found = shape_of(path); found != shape)
        throw Error(
            fmt::format("{} has the shape ({}), and not ({})", path, fmt::join(found, ", "), fmt::join(shape, ", ")));
    constexpr double most_compression = 1000;  // as by h5repack
    const double count = std::reduce(shape.begin(), shape.end(), 1.0, [](double a, double b) { return a * b; });
    hsize_t size = 0;
    check(H5Fget_filesize(file_, &size), path);
    if (count > most_compression * double(size)) throw Error(fmt::format("{} is larger than the file", path));
    std::vector<T> values(static_cast<std::size_t>(count));
    const Handle array(H5Dopen2(file_, path.c_str(), H5P_DEFAULT), path);
    if (!values.empty()) check(H5Dread(array, type, H5S_ALL, H5S_ALL, H5P_DEFAULT, values.data()), path);
    return values;
}

std::vector<double> Reader::reals(Path path, const Shape& shape) const {
    std::vector<double> values = array<double>(path, shape, H5T_NATIVE_DOUBLE);
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
        throw Error(fmt::format("{} has a value that is not a number", path));
    return values;
}

std::vector<int> Reader::integers(Path path, std::size_t length) const {
    return array<int>(path, {length}, H5T_NATIVE_INT);
}

std::vector<std::uint16_t> Reader::words(Path path, std::size_t length) const {
    return array<std::uint16_t>(path, {length}, H5T_NATIVE_UINT16);
}

}  // namespace hayate::hdf5
