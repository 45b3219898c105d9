# SPDX-License-Identifier: MIT
# The tests of the stand-in libcuda and of the interpreter. They link its objects, and so get the
# same sanitizers; only client loads it as a program would.

SIM_CUDA_TESTS := $(addprefix $(BUILD)/selftests/sim-cuda/,arithmetic programs interpreter \
	contexts streams memory modules graphs)

$(OBJ)/selftests/sim-cuda/%: DIR_FLAGS = -Iselftests/sim -isystem $(RIG_CACHE)/kernel-tools \
	-Wno-missing-prototypes -ffp-contract=off -frounding-math

$(SIM_CUDA_TESTS): private LIBS = $(SIM_CUDA_LIBS)
$(SIM_CUDA_TESTS): $(BUILD)/%: $(OBJ)/%.o $(OBJ)/selftests/sim-cuda/bench.o \
		$(call objects,$(wildcard selftests/sim/cuda/*.c selftests/sim/sass/*.c))
	$(link_program)

$(BUILD)/selftests/sim-cuda/client: private LIBS = -ldl
$(BUILD)/selftests/sim-cuda/client: $(OBJ)/selftests/sim-cuda/client.o
	$(link_program)

HOST_SOURCES += $(wildcard selftests/sim-cuda/*.c)

# The compiled kernels are committed, and only `make sim-kernels` rebuilds them.
NVCC ?= nvcc
SIM_TARGETS := $(foreach sm,80 86 89 90 120,-gencode arch=compute_$(sm),code=sm_$(sm))
SIM_NVCC = cd selftests/sim-cuda/kernels && $(NVCC) -O2 -diag-suppress=550
SIM_PACKED := -fatbin -Xfatbin=-compress-all

.PHONY: sim-kernels
sim-kernels:
	$(SIM_NVCC) $(SIM_PACKED) -compress-mode=size $(SIM_TARGETS) -fmad=false arithmetic.cu
	$(SIM_NVCC) $(SIM_PACKED) -compress-mode=size $(SIM_TARGETS) programs.cu
	$(SIM_NVCC) $(SIM_PACKED) -compress-mode=speed -gencode arch=compute_80,code=sm_80 \
		-gencode arch=compute_90,code=compute_90 increment.cu
	$(SIM_NVCC) -cubin -arch=sm_86 increment.cu
