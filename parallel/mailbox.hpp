// Letters between ranks that each go at their own pace.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "parallel/mpi.hpp"

namespace hayate {

/// One rank's letters to another arrive in their order. MPI need move them only while both ranks are in its calls, so
/// each must keep asking for its own. Asking does not wait, since MPI's own waits spin on a core.
class Mailbox {
public:
    struct Letter {
        int sender;
        std::vector<std::string> parts;
    };

    /// Collective.
    explicit Mailbox(const MpiCommunicator& ranks);
    Mailbox(const Mailbox&) = delete;
    Mailbox& operator=(const Mailbox&) = delete;
    /// Collective. The ranks must take every letter that has been sent.
    ~Mailbox();

    /// Returns at once.
    void send(int receiver, const std::vector<std::string>& parts);
    [[nodiscard]] std::optional<Letter> receive();

private:
    struct Channel;
    std::unique_ptr<Channel> channel_;
};

}  // namespace hayate
