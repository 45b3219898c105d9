# SPDX-License-Identifier: MIT

build/selftests/rocr-witness/%.hsaco: selftests/rocr-witness/kernels.cu lib/examples/vector_add.cu
	$(compile_hsaco)
