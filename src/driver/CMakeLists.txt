hayate_layer(driver
  SOURCES calculation.cpp earlier_job.cpp fast.cpp identity.cpp job_files.cpp model.cpp resolve_options.cpp
    resume.cpp session.cpp shared_checkpoint.cpp
    hardware/algebra_choice.cpp hardware/checks.cpp hardware/devices.cpp hardware/hardware.cpp hardware/memory_plan.cpp
    hardware/reduction_choice.cpp
    log/log.cpp log/log_ending.cpp log/log_geometry.cpp log/log_scf.cpp log/log_spectra.cpp
    results/exports.cpp results/nmr_signals.cpp results/prefix_files.cpp results/qcschema.cpp results/rank_times.cpp
    results/spectra.cpp
    stops/safeguard.cpp stops/shutdown_monitor.cpp stops/stop_request.cpp
    tasks/calculator.cpp tasks/hessians.cpp tasks/searches.cpp tasks/stored_hessian.cpp tasks/task_plan.cpp
    tasks/tasks.cpp
  USES hayate_cpu hayate_geometry hayate_gpu hayate_io hayate_parallel hayate_properties hayate_restart hayate_scf
  PRIVATE nlohmann_json::nlohmann_json)
target_compile_definitions(hayate_driver PUBLIC
  HAYATE_VERSION="${PROJECT_VERSION}" HAYATE_WITH_CUDA=$<BOOL:${HAYATE_WITH_CUDA}>)
