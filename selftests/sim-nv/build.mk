# SPDX-License-Identifier: MIT
# Drivers, right and wrong, for the simulated NVIDIA engines and for the stand-in nodes.

SIM_NV_TESTS := $(addprefix $(BUILD)/selftests/sim-nv/,channels launches)

$(OBJ)/selftests/sim-nv/%: DIR_FLAGS = -Iselftests/sim -isystem $(RIG_CACHE)/kernel-tools \
	-Wno-missing-prototypes

$(SIM_NV_TESTS): private LIBS = -lm
$(SIM_NV_TESTS): $(BUILD)/%: $(OBJ)/%.o $(OBJ)/selftests/sim-nv/bench.o \
		$(OBJ)/selftests/sim/nvidia.o
	$(link_program)

$(addprefix $(BUILD)/selftests/sim-nv/,nodes probe): private LIBS = -ldl
$(addprefix $(BUILD)/selftests/sim-nv/,nodes probe): $(BUILD)/%: $(OBJ)/%.o \
		$(OBJ)/selftests/sim-nv/client.o
	$(link_program)

HOST_SOURCES += $(wildcard selftests/sim-nv/*.c)

.PHONY: sim-nv-kernels
sim-kernels: sim-nv-kernels
sim-nv-kernels:
	cd selftests/sim-nv && $(NVCC) -O2 -fatbin -no-compress $(SIM_TARGETS) kernels.cu
