# SPDX-License-Identifier: MIT

AMD_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard selftests/amd/*_test.c) selftests/amd/occupancy.c)
AMD_KERNELS := build/selftests/amd/kernels
AMD_TARGETS := gfx1100 gfx1201 gfx942 gfx950

$(AMD_TESTS): private LIBS = $(LIB_LIBS)
$(AMD_TESTS): $(BUILD)/%: $(OBJ)/%.o $(LIB_OBJECTS)
	$(link_program)

# Code object version 4 has other hidden arguments, and GFX11 and GFX12 also run waves of 64.
$(AMD_KERNELS)/opencl.%.hsaco: selftests/amd/kernels/opencl.cl
	@mkdir -p $(@D)
	$(call say,CL)clang-22 --target=amdgcn-amd-amdhsa -mcpu=$* -nogpulib -O2 -w -mwavefrontsize64 \
		-mcode-object-version=4 -mllvm -amdgpu-kernarg-preload-count=4 -o $@ $<

$(AMD_KERNELS)/hip.bundle: selftests/amd/kernels/hip.cu scripts/lib/cuda-on-amd.h
	@mkdir -p $(@D)
	$(call say,HIP)scripts/make-bundle $< $@

.PHONY: amd-tests
amd-tests: $(AMD_TESTS) $(AMD_KERNELS)/hip.bundle $(AMD_TARGETS:%=$(AMD_KERNELS)/opencl.%.hsaco)
