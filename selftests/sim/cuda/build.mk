# SPDX-License-Identifier: MIT
# The stand-in libcuda.so.1. A driver cannot hide a symbol at run time, so there is a library for
# each version that added some: $(BUILD)/sim/cuda/VERSION/libcuda.so.1.

SIM_CUDA_OBJECTS := $(call objects,$(wildcard selftests/sim/cuda/*.c selftests/sim/sass/*.c))
SIM_CUDA_LIBS = $(call pkg_config,--libs,libelf libzstd liblz4) -lm

SIM_CUDA_VERSIONS := 8000 9020 10000 10010 11000 11040
SIM_CUDA_LACKS_11000 := cuDeviceGetUuid_v2; cuGraphInstantiateWithFlags;
SIM_CUDA_LACKS_10010 := $(SIM_CUDA_LACKS_11000) cuDevicePrimaryCtxRelease_v2; \
	cuDevicePrimaryCtxSetFlags_v2; cuGraphInstantiate_v2; cuGraphExecMemcpyNodeSetParams;
SIM_CUDA_LACKS_10000 := $(SIM_CUDA_LACKS_10010) cuStreamBeginCapture_v2; \
	cuThreadExchangeStreamCaptureMode; cuGraphExecKernelNodeSetParams;
SIM_CUDA_LACKS_9020 := $(SIM_CUDA_LACKS_10000) cuLaunchHostFunc; cuStreamEndCapture; \
	cuGraphCreate; cuGraphDestroy; cuGraphAddKernelNode; cuGraphAddMemcpyNode; \
	cuGraphInstantiate; cuGraphLaunch; cuGraphExecDestroy;
SIM_CUDA_LACKS_8000 := $(SIM_CUDA_LACKS_9020) cuDeviceGetUuid;

# Its threads outlive a dlclose().
$(BUILD)/sim/cuda/%/libcuda.so.1: $(SIM_CUDA_OBJECTS) selftests/sim/cuda/build.mk
	@mkdir -p $(@D)
	@echo '{ global: cu[A-Z]*; sim_cuda_*; local: $(SIM_CUDA_LACKS_$*) *; };' >$(@D)/exports
	$(call say,LD)$(LINK) -shared -o $@ $(SIM_CUDA_OBJECTS) $(SIM_CUDA_LIBS) \
		-Wl,-soname,$(@F),--version-script=$(@D)/exports,-Bsymbolic,-z,nodelete

# All that scripts/sim needs.
.PHONY: sim
sim: $(SIM_CUDA_VERSIONS:%=$(BUILD)/sim/cuda/%/libcuda.so.1)
