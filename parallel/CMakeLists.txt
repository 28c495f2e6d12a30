hayate_layer(parallel
  SOURCES ancestry.cpp host_memory.cpp launcher.cpp mailbox.cpp mpi.cpp placement.cpp rank_group.cpp rank_resources.cpp
          scalapack.cpp trial.cpp worker_thread.cpp
  USES hayate_backend
  PRIVATE SCALAPACK MPI::MPI_CXX LAPACK::LAPACK)
if(TARGET NCCL)
  target_sources(hayate_parallel PRIVATE nccl.cpp)
  target_link_libraries(hayate_parallel PRIVATE NCCL CUDA::cudart_static)
else()
  target_sources(hayate_parallel PRIVATE nccl_absent.cpp)
endif()
