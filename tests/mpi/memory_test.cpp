#include <gmock/gmock.h>

#include "input_support.hpp"
#include "mpi/world.hpp"
#include "parallel/host_memory.hpp"

namespace hayate {
namespace {

namespace fs = std::filesystem;

// As SLURM arranges them: a limit on the job, and a cgroup for each task within it.
TEST(HostMemory, IsTheTightestCgroupsShare) {
    const fs::path top = testing::TempDir() + "hayate_cgroups_" + std::to_string(world().agree(getpid()));
    const std::string task = "job/task_" + std::to_string(world().rank());
    for (const bool unified : {true, false}) {
        const fs::path root = top / std::to_string(world().rank()),
                       mount = top / "sys/fs/cgroup" / (unified ? "" : "memory");
        const char* file = unified ? "memory.max" : "memory.limit_in_bytes";
        std::error_code made_by_another;
        fs::create_directories(mount / task, made_by_another);
        fs::create_directories(root / "proc/self");
        fs::create_directory_symlink(top / "sys", root / "sys", made_by_another);
        std::ofstream(root / "proc/self/cgroup") << "5:cpuset:/other\n"
                                                 << (unified ? "0::/" : "4:memory:/") << task << '\n';
        const auto limit_with = [&](const std::string& of_job, const std::string& of_last_task) {
            if (world().rank() == 0) std::ofstream(mount / "job" / file) << of_job << '\n';
            std::ofstream(mount / task / file)
                << (world().rank() + 1 == world().size() ? of_last_task : of_job) << '\n';
            std::ignore = world().total(0);
            return host_memory_limit(world(), root);
        };
        const std::string none = unified ? "max" : "9223372036854771712";
        EXPECT_THAT(limit_with(none, none).source, testing::HasSubstr("machine"));
        EXPECT_EQ(limit_with("120000000", none).bytes, 12e7 / world().size());
        EXPECT_EQ(limit_with("120000000", "5000000").bytes, 5e6);
    }
    if (world().rank() == 0) fs::remove_all(top);
}

}  // namespace
}  // namespace hayate
