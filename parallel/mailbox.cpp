#include "parallel/mailbox.hpp"

#include <cstdio>
#include <limits>
#include <list>

#include "core/waiting.hpp"
#include "parallel/mpi_status.hpp"

namespace hayate {
namespace {

/// Each part follows its length and a colon.
std::string joined_parts(const std::vector<std::string>& parts) {
    std::string bytes;
    for (const std::string& part : parts) bytes.append(std::to_string(part.size()) + ':').append(part);
    return bytes;
}

std::vector<std::string> parts_of(const std::string& bytes) {
    std::vector<std::string> parts;
    for (std::size_t at = 0; at < bytes.size(); at += parts.back().size()) {
        const std::size_t colon = bytes.find(':', at), length = std::stoul(bytes.substr(at, colon - at));
        at = colon + 1;
        parts.push_back(bytes.substr(at, length));
    }
    return parts;
}

}  // namespace

struct Mailbox::Channel {
    struct Outgoing {
        std::string bytes;
        MPI_Request request = MPI_REQUEST_NULL;
    };

    MPI_Comm ranks = MPI_COMM_NULL;
    std::list<Outgoing> under_way;
};

Mailbox::Mailbox(const MpiCommunicator& /*ranks*/) : channel_(std::make_unique<Channel>()) {
    const Waiting waiting;
    check_mpi(MPI_Comm_dup(MPI_COMM_WORLD, &channel_->ranks), "MPI_Comm_dup");
}

Mailbox::~Mailbox() {
    const Waiting waiting;
    bool is_clean = true;
    for (Channel::Outgoing& letter : channel_->under_way)
        is_clean &= MPI_Wait(&letter.request, MPI_STATUS_IGNORE) == MPI_SUCCESS;
    is_clean &= MPI_Comm_free(&channel_->ranks) == MPI_SUCCESS;
    if (!is_clean) std::fputs("warning: MPI's last messages did not end cleanly\n", stderr);
}

void Mailbox::send(int receiver, const std::vector<std::string>& parts) {
    std::string text = joined_parts(parts);
    if (text.size() > std::numeric_limits<int>::max()) throw MachineError("a rank cannot send over 2 GB of text");
    auto& [bytes, request] = channel_->under_way.emplace_back(Channel::Outgoing{std::move(text)});
    check_mpi(MPI_Isend(bytes.data(), int(bytes.size()), MPI_CHAR, receiver, 0, channel_->ranks, &request),
              "MPI_Isend");
}

std::optional<Mailbox::Letter> Mailbox::receive() {
    channel_->under_way.remove_if([](Channel::Outgoing& letter) {
        int has_left = 0;
        check_mpi(MPI_Test(&letter.request, &has_left, MPI_STATUS_IGNORE), "MPI_Test");
        return has_left != 0;
    });

    // MPI promises only that repeated probes find a message. The first may merely take it in from the network.
    int has_come = 0, length = 0;
    MPI_Status status;
    for (int probe = 0; probe < 2 && has_come == 0; ++probe)
        check_mpi(MPI_Iprobe(MPI_ANY_SOURCE, 0, channel_->ranks, &has_come, &status), "MPI_Iprobe");
    if (has_come == 0) return std::nullopt;

    check_mpi(MPI_Get_count(&status, MPI_CHAR, &length), "MPI_Get_count");
    std::string bytes(length, '\0');
    const Waiting waiting;  // the rest of a long letter is still with its sender
    check_mpi(MPI_Recv(bytes.data(), length, MPI_CHAR, status.MPI_SOURCE, 0, channel_->ranks, MPI_STATUS_IGNORE),
              "MPI_Recv");
    return Letter{status.MPI_SOURCE, parts_of(bytes)};
}

}  // namespace hayate
