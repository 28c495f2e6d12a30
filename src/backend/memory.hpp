// A back end's memory, and the account of what is in use.
#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <list>

namespace hayate {

class Memory {
public:
    Memory() = default;
    Memory(const Memory&) = delete;
    Memory& operator=(const Memory&) = delete;
    virtual ~Memory() = default;

    /// Marks memory that its holder can do without, such as by moving data to the host, while this lasts.
    class Loan {
    public:
        /// `repay` frees some, and is false if it has none left to free.
        Loan(Memory& memory, std::function<bool()> repay)
            : loans_(memory.loans_), own_(loans_.insert(loans_.end(), std::move(repay))) {}
        Loan(const Loan&) = delete;
        Loan& operator=(const Loan&) = delete;
        ~Loan() { loans_.erase(own_); }

    private:
        std::list<std::function<bool()>>& loans_;
        std::list<std::function<bool()>>::iterator own_;
    };

    /// Calls in the loans, and then throws MachineError, rather than pass the cap.
    [[nodiscard]] void* allocate(std::size_t bytes);
    void release(void* data, std::size_t bytes) noexcept;

    /// A card starts with what is free on it.
    void cap_at(std::size_t bytes);
    [[nodiscard]] std::size_t cap() const { return cap_; }
    /// What may still be allocated. Work that can be done in batches sizes them by this.
    [[nodiscard]] std::size_t available() const { return cap_ > used_ ? cap_ - used_ : 0; }
    /// The most that has been in use at once.
    [[nodiscard]] std::size_t peak() const { return peak_; }

    /// Whether the host may use the pointers as they are.
    [[nodiscard]] virtual bool is_the_hosts() const { return false; }
    virtual void zero(void* data, std::size_t bytes) = 0;
    /// Within this memory.
    virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
    /// To or from the host. It returns when the host's side is free to use.
    virtual void transfer(void* to, const void* from, std::size_t bytes) = 0;

private:
    /// Null if the memory is full.
    [[nodiscard]] virtual void* obtain(std::size_t bytes) = 0;
    virtual void give_back(void* data) noexcept = 0;

    std::size_t cap_ = std::numeric_limits<std::size_t>::max() / 2, used_ = 0, peak_ = 0;
    std::list<std::function<bool()>> loans_;
};

}  // namespace hayate
