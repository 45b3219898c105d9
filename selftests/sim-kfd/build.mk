# SPDX-License-Identifier: MIT

SIM_KFD_TESTS := $(addprefix $(BUILD)/selftests/sim-kfd/,ioctls options pm4 others)
HOST_SOURCES += $(wildcard selftests/sim-kfd/*.c)

$(OBJ)/selftests/sim-kfd/%: DIR_FLAGS = -Iselftests -isystem $(RIG_CACHE)/kernel-tools \
	-idirafter selftests/sim/kfd/include -Wno-missing-prototypes

$(SIM_KFD_TESTS): $(BUILD)/%: $(OBJ)/%.o $(addprefix $(OBJ)/selftests/sim-kfd/,client.o work.o)
	$(link_program)

# Code object 5, which every ROCm that knows these cards loads.
define compile_hsaco
@mkdir -p $(@D)
$(call say,CLANG)clang-22 -x hip -nogpulib -nogpuinc -O2 -mcode-object-version=5 \
	--offload-device-only --no-gpu-bundle-output --offload-arch=$* \
	-include scripts/lib/cuda-on-amd.h -o $@ $<
endef

build/selftests/sim-kfd/%.hsaco: selftests/sim-kfd/kernels.cu
	$(compile_hsaco)
