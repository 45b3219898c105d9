# SPDX-License-Identifier: MIT

LIBRARY_TESTS := $(basename $(notdir $(wildcard selftests/library/*_test.c)))
HOST_SOURCES += $(LIBRARY_TESTS:%=selftests/library/%.c)

$(LIBRARY_TESTS:%=$(BUILD)/selftests/library/%): private LIBS = -ldl
$(LIBRARY_TESTS:%=$(BUILD)/selftests/library/%): $(BUILD)/%: $(OBJ)/%.o $(BUILD)/librig.so
	$(link_program)

.PHONY: library-tests library-kernels
library-tests: $(LIBRARY_TESTS:%=$(BUILD)/selftests/library/%)

# The vector add in the forms that its fatbin does not cover. `make kernels` rebuilds these too.
FATBINS += selftests/library/kernels/tests.fatbin
BUNDLES += selftests/library/kernels/tests.bundle
kernels: library-kernels
library-kernels: private ADD = lib/examples/vector_add.cu -o selftests/library/kernels/vector_add
library-kernels:
	nvcc -O2 -arch=compute_75 -ptx $(ADD).ptx
	nvcc -O2 -arch=sm_89 -cubin $(ADD).sm_89.cubin
	nvcc -O2 -arch=sm_90 -cubin $(ADD).sm_90.cubin
	nvcc -O2 -gencode arch=compute_120,code=sm_120 -fatbin $(ADD).sm_120.fatbin
