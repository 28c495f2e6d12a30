// Runs one job on ranks that take turns on one device, and records their times and traffic for scaling_model.py.
//
//     ranks_in_turn RANKS [--warm-up INPUT] [--direct] [--cpu-time] INPUT [the program's options] --json FILE
//
// The file has the job's usual result, with the record under "turns". docs/scaling.md describes both.
#include <omp.h>

#include <array>
#include <iostream>
#include <nlohmann/json.hpp>

#include "app/command_line.hpp"
#include "core/text.hpp"
#include "driver/calculation.hpp"
#include "driver/resolve_options.hpp"
#include "driver/results/qcschema.hpp"
#include "io/input_file.hpp"
#include "io/output_file.hpp"
#include "turns.hpp"

namespace hayate {
namespace {

using Json = nlohmann::ordered_json;

struct Request {
    int ranks = 0;
    bool direct = false;
    Options options;
    std::optional<Calculation> warm_up;
    Calculation job;
};

struct RankRecord {
    std::deque<Ledger::Piece> pieces;
    std::size_t backend_bytes = 0;
    std::int64_t heap_bytes = 0;
};

Calculation calculation_of(Options typed, const std::filesystem::path& file) {
    typed.input = file;
    typed.json.reset();
    InputJob input = read_input(file).front();
    Options options = resolve_options(typed, input);
    if (options.tasks != Tasks{.gradient = options.tasks.gradient} || !input.fragments.empty() || options.dry_run)
        throw InputError("this benchmark takes only an energy or a gradient, without a counterpoise correction");
    return {std::move(input), std::move(options)};
}

Request read_request(std::span<char* const> arguments) {
    Request request;
    std::vector<std::string> rest{"ranks_in_turn"};
    std::optional<std::string> warm_up;
    for (std::size_t i = 2; i < arguments.size(); ++i) {
        const std::string word = arguments[i];
        if (word == "--direct") {
            request.direct = true;
        } else if (word == "--cpu-time") {
            Ledger::by_cpu_time = true;
        } else if (word == "--warm-up" && i + 1 < arguments.size()) {
            warm_up = arguments[++i];
        } else {
            rest.push_back(word);
        }
    }
    request.ranks = arguments.size() > 2 ? parse_integer(arguments[1]).value_or(0) : 0;
    std::optional<Options> typed = request.ranks > 0 ? parse_options(rest, std::cout) : std::nullopt;
    if (!typed || !typed->json)
        throw InputError(
            "usage: ranks_in_turn RANKS [--warm-up INPUT] [--direct] [--cpu-time] INPUT [OPTIONS] --json FILE");
    if (const std::string why = why_unwritable(*typed->json); !why.empty()) throw InputError(why);
    const bool on_gpu = typed->device != DeviceChoice::cpu && count_gpus() > 0;
    if (Ledger::by_cpu_time && (on_gpu || omp_get_max_threads() > 1))
        throw InputError("--cpu-time is for a CPU rank of one thread: set OMP_NUM_THREADS=1");
    // CPU ranks would start ScaLAPACK, though they purify.
    if (!on_gpu && typed->density_solver == DensitySolverChoice::sparse &&
        typed->eigensolver == EigensolverChoice::automatic)
        typed->eigensolver = EigensolverChoice::lapack;
    request.options = *typed;
    request.direct |= on_gpu && typed->reduction != ReductionChoice::mpi;
    if (warm_up) request.warm_up = calculation_of(*typed, *warm_up);
    request.job = calculation_of(*typed, typed->input);
    return request;
}

RankRecord run_rank(Turns::Rank& rank, const Request& request, const Calculation& job, Reply* reply) {
    const bool direct = request.direct && rank.size() > 1;
    const auto devices = std::make_shared<Devices>(
        request.options, rank, direct ? rank.direct_reduction() : std::make_unique<HostReduction>(rank));
    rank.use(devices.get());
    Process process;
    const bool reports = reply != nullptr && rank.rank() == 0;
    rank.start_recording();
    Reply own = run_calculation(job, {process, rank, [&] { return std::shared_ptr(devices); }, Log(reports)});
    if (reports) *reply = std::move(own);
    rank.use(nullptr);
    return {rank.end_recording(), devices->backend().peak(), rank.peak_heap_bytes()};
}

Json to_json(const Traffic& traffic) {
    constexpr std::array kinds{"sum", "broadcast", "exchange", "gather"};
    return {{"kind", kinds.at(std::size_t(traffic.kind))},
            {"direct", traffic.direct},
            {"bytes", traffic.bytes},
            {"sent", traffic.sent}};
}

Json to_json(const std::vector<RankRecord>& ranks, const Events& events) {
    std::vector<Json> stretches(events.size() + 1, Json{{"seconds", Json::object()}});
    Json backend_bytes, heap_bytes;
    for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
        for (const auto& [stretch, seconds, step] : ranks[rank].pieces) {
            Json& by_rank = stretches.at(stretch)["seconds"][step];
            if (by_rank.is_null()) by_rank = std::vector<double>(ranks.size());
            by_rank[rank] = by_rank[rank].get<double>() + seconds;
            if (rank == 0) stretches[stretch]["ends_in"] = step;
        }
        backend_bytes.push_back(ranks[rank].backend_bytes);
        heap_bytes.push_back(ranks[rank].heap_bytes);
    }
    for (std::size_t i = 0; i < events.size(); ++i) {
        if (events[i]) stretches[i]["starts"] = to_json(*events[i]);
    }
    return {{"backend_bytes", backend_bytes}, {"heap_bytes", heap_bytes}, {"stretches", stretches}};
}

ExitStatus measure(const Request& request) {
    if (request.warm_up) {
        // The kernels belong to the process, and two ranks launch all that more would.
        const Turns unrecorded(std::min(request.ranks, 2), [&](Turns::Rank& rank) {
            std::ignore = run_rank(rank, request, *request.warm_up, nullptr);
        });
    }
    Reply reply;
    std::vector<RankRecord> records(request.ranks);
    const Turns turns(request.ranks,
                      [&](Turns::Rank& rank) { records[rank.rank()] = run_rank(rank, request, request.job, &reply); });
    Json result = Json::parse(atomic_result(reply.result.value()));
    result["turns"] = to_json(records, turns.events());
    write_whole(*request.options.json, result.dump() + "\n");
    return reply.status;
}

}  // namespace
}  // namespace hayate

int main(int argc, char** argv) try {
    return int(hayate::measure(hayate::read_request({argv, std::size_t(argc)})));
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}
