hayate_layer(backend USES hayate_kernels)
