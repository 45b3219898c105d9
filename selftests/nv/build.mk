# SPDX-License-Identifier: MIT

NV_TESTS := $(patsubst $(OBJ)/%.o,$(BUILD)/%,$(call objects,$(wildcard selftests/nv/*_test.c)))
NV_PROGRAMS := $(NV_TESTS) $(BUILD)/selftests/nv/claims

$(NV_PROGRAMS): private LIBS = $(LIB_LIBS)
$(NV_PROGRAMS): $(BUILD)/%: $(OBJ)/%.o $(LIB_OBJECTS)
	$(link_program)

.PHONY: nv-tests nv-kernels
nv-tests: $(NV_PROGRAMS)

# assert() keeps the file's name, so it is compiled from its own folder.
kernels: nv-kernels
nv-kernels: private TARGETS = $(foreach sm,80 86 89 90 120,-gencode arch=compute_$(sm),code=sm_$(sm))
nv-kernels:
	cd selftests/nv/kernels && for name in engine printing; do \
		nvcc -O2 $(TARGETS) -fatbin -Xfatbin -compress-all $$name.cu || exit; done
