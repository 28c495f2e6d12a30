// HDF5 files as bytes in memory. The library then takes no lock, and never meets a full disk, after which it cannot
// close a file. One thread at a time may use it.
#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include "core/errors.hpp"

namespace hayate::hdf5 {

/// A call has failed, or a file does not hold what was asked for.
struct Error : MachineError {
    using MachineError::MachineError;
};

inline void require(bool met, std::string_view fault) {
    if (!met) throw Error(std::string(fault));
}

/// Closes what it names.
class Handle {
public:
    /// Takes what a call has returned.
    Handle(std::int64_t id, std::string_view work);
    Handle(const Handle&) = delete;
    Handle& operator=(const Handle&) = delete;
    ~Handle();

    /// Unlike the destructor, it throws on failure.
    void close();
    operator std::int64_t() const { return id_; }  // NOLINT(google-explicit-constructor)

private:
    std::int64_t id_;
};

/// The sizes of an array, whose last index runs fastest. A single number has none.
using Shape = std::vector<std::size_t>;

/// A path within a file, such as "input/elements". A text is an attribute of the group that its path names.
using Path = const std::string&;

/// All that it writes has checksums, and the groups on a path are made as needed.
class Writer {
public:
    /// Reserves room for so many bytes.
    explicit Writer(std::size_t expected);

    void text(Path path, const std::string& value);
    void integer(Path path, int value);
    void array(Path path, std::span<const double> values, const Shape& shape);
    /// Rounds them to single precision. They are read like any others.
    void singles(Path path, std::span<const double> values, const Shape& shape);
    void array(Path path, std::span<const int> values);
    void array(Path path, std::span<const std::uint16_t> values);
    /// Closes the file.
    [[nodiscard]] std::string bytes() &&;

private:
    std::string bytes_;
    Handle file_;
};

class Reader {
public:
    explicit Reader(std::string bytes);
    /// Reads from the disk only what it is asked for. This takes a lock, which some file systems refuse.
    explicit Reader(const std::filesystem::path& file);

    /// Whether the bytes begin as a file without a user block does.
    [[nodiscard]] static bool has_signature(std::string_view bytes);

    /// The names of a group's arrays and groups, or of its texts and integers. None if there is no such group.
    [[nodiscard]] std::vector<std::string> members(Path group) const;
    [[nodiscard]] std::vector<std::string> attributes(Path group) const;

    [[nodiscard]] std::string text(Path path) const;
    [[nodiscard]] int integer(Path path) const;
    /// The first of an array's sizes.
    [[nodiscard]] std::size_t length(Path path) const;
    /// The array must have this shape, and finite values.
    [[nodiscard]] std::vector<double> reals(Path path, const Shape& shape) const;
    [[nodiscard]] std::vector<int> integers(Path path, std::size_t length) const;
    [[nodiscard]] std::vector<std::uint16_t> words(Path path, std::size_t length) const;

private:
    [[nodiscard]] Shape shape_of(Path path) const;
    template <class T>
    [[nodiscard]] std::vector<T> array(Path path, const Shape& shape, std::int64_t type) const;

    std::string bytes_;
    Handle file_;
};

}  // namespace hayate::hdf5
