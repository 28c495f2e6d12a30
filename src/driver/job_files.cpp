#include "driver/job_files.hpp"

#include <fmt/format.h>

#include "core/errors.hpp"
#include "io/output_file.hpp"

namespace hayate {
namespace {

namespace fs = std::filesystem;

struct JobFile {
    std::string role;  ///< as a message names it
    fs::path path;
};

std::vector<JobFile> inputs_of(const Options& options) {
    std::vector<JobFile> files{{"the input file", options.input}};
    if (options.included) {
        for (const fs::path& file : *options.included) files.push_back({"the included file", file});
    }
    std::error_code missing;
    for (const std::string& name : {options.basis, options.aux_basis.value_or(""), options.mp2_basis.value_or("")}) {
        if (fs::exists(name, missing)) files.push_back({"the basis file", name});
    }
    if (options.point_charges) files.push_back({"the point charges' file", *options.point_charges});
    if (options.hessian) files.push_back({"the Hessian's file", *options.hessian});
    if (options.nmr_reference) files.push_back({"the NMR reference", *options.nmr_reference});
    return files;
}

/// Returns the outputs.
std::vector<fs::path> refuse_overwriting(const Options& options, const OtherFiles& others) {
    std::vector<JobFile> taken = inputs_of(options);
    std::vector<fs::path> outputs;
    const auto claim = [&](const JobFile& output, std::string_view option) {
        outputs.push_back(output.path);
        std::error_code missing;
        if (fs::is_other(fs::status(output.path, missing))) return;  // such as /dev/null
        for (const JobFile& other : taken) {
            if (same_file(output.path, other.path)) {
                throw InputError(fmt::format("{} would overwrite {} {}: choose another {}", output.role, other.role,
                                             other.path.string(), option));
            }
        }
        taken.push_back(output);
    };
    claim({"the checkpoint", options.checkpoint_file()}, "--checkpoint");
    if (!options.checkpoint) outputs.clear();  // a job that is never stopped needs no folder to write in
    if (options.restart) taken.push_back({"the checkpoint", *options.restart});
    if (others.earlier) taken.push_back({"the checkpoint", *others.earlier});
    if (options.json) claim({"the JSON result", *options.json}, "--json");
    if (options.jsonl) claim({"the JSON lines", *options.jsonl}, "--jsonl");
    if (options.molden) claim({"the Molden file", *options.molden}, "--molden");
    if (options.fchk) claim({"the formatted checkpoint", *options.fchk}, "--fchk");
    for (const fs::path& file : others.geometries) claim({"the geometries", file}, "--prefix");
    for (const fs::path& file : others.exports)
        claim({file.extension() == ".cube" ? "a cube" : "a spectrum", file}, "--prefix");
    return outputs;
}

}  // namespace

bool same_file(const fs::path& a, const fs::path& b) {
    std::error_code fault;
    const auto whole = [&](const fs::path& path) { return fs::weakly_canonical(fs::absolute(path, fault), fault); };
    return fs::equivalent(a, b, fault) || (!whole(a).empty() && whole(a) == whole(b));
}

void on_rank_0(const Communicator& ranks, const std::function<void()>& work) {
    std::string fault;
    try {
        if (ranks.rank() == 0) work();
    } catch (const InputError& error) {
        fault = error.what();
    }
    fault = ranks.gather(fault).front();
    if (!fault.empty()) throw InputError(fault);
}

std::string text_of_rank_0(const Communicator& ranks, const std::function<std::string()>& read) {
    std::string text;
    on_rank_0(ranks, [&] { text = read(); });
    text.resize(ranks.agree(text.size()));
    ranks.copy_from(0, text);
    return text;
}

void check_outputs(const Options& options, const OtherFiles& others, const Communicator& ranks) {
    on_rank_0(ranks, [&] {
        for (const fs::path& file : refuse_overwriting(options, others)) {
            if (const std::string fault = why_unwritable(file); !fault.empty()) throw InputError(fault);
        }
    });
}

}  // namespace hayate
