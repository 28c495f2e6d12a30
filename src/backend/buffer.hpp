// Arrays in a back end's memory. They move and never copy, and the host reads them only by download().
#pragma once

#include <cstddef>
#include <span>
#include <utility>
#include <vector>

#include "backend/memory.hpp"

namespace hayate {

template <class T>
class Buffer {
public:
    Buffer() = default;

    /// Its values are undefined.
    Buffer(Memory& memory, std::size_t size)
        : memory_(&memory),
          data_(size > 0 ? static_cast<T*>(memory.allocate(size * sizeof(T))) : nullptr),
          size_(size) {}

    Buffer(Memory& memory, std::span<const T> values) : Buffer(memory, values.size()) { upload(values); }

    static Buffer zeros(Memory& memory, std::size_t size) {
        Buffer buffer(memory, size);
        buffer.zero();
        return buffer;
    }

    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;
    Buffer(Buffer&& other) noexcept { swap(other); }
    Buffer& operator=(Buffer&& other) noexcept {
        swap(other);
        return *this;
    }
    ~Buffer() {
        if (data_ != nullptr) memory_->release(static_cast<void*>(data_), bytes());
    }

    [[nodiscard]] T* data() { return data_; }
    [[nodiscard]] const T* data() const { return data_; }
    [[nodiscard]] std::size_t size() const { return size_; }

    void zero() {
        if (size_ > 0) memory_->zero(data_, bytes());
    }

    /// Takes size() values.
    void upload(std::span<const T> values) {
        if (size_ > 0) memory_->transfer(data_, values.data(), bytes());
    }

    [[nodiscard]] std::vector<T> download() const {
        std::vector<T> values(size_);
        if (size_ > 0) memory_->transfer(values.data(), data_, bytes());
        return values;
    }

    [[nodiscard]] Buffer clone() const {
        Buffer twin(*memory_, size_);
        if (size_ > 0) memory_->copy(twin.data_, data_, bytes());
        return twin;
    }

private:
    [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

    void swap(Buffer& other) noexcept {
        std::swap(memory_, other.memory_);
        std::swap(data_, other.data_);
        std::swap(size_, other.size_);
    }

    Memory* memory_ = nullptr;
    T* data_ = nullptr;
    std::size_t size_ = 0;
};

template <class T>
Buffer(Memory&, const std::vector<T>&) -> Buffer<T>;

}  // namespace hayate
