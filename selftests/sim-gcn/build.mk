# SPDX-License-Identifier: MIT
# The tests of the AMD interpreter. OCML names the folder of AMD's device libraries.

SIM_GCN_TESTS := $(addprefix $(BUILD)/selftests/sim-gcn/,arithmetic programs)
SIM_GCN_TARGETS := gfx942 gfx950 gfx1100 gfx1100-wave64 gfx1201

$(OBJ)/selftests/sim-gcn/%: DIR_FLAGS = -Iselftests/sim -isystem $(RIG_CACHE)/kernel-tools \
	-Wno-missing-prototypes -ffp-contract=off -frounding-math -fno-strict-aliasing

$(SIM_GCN_TESTS): private LIBS = -lm -ldl
$(SIM_GCN_TESTS): $(BUILD)/%: $(OBJ)/%.o $(OBJ)/selftests/sim-gcn/bench.o \
		$(call objects,$(wildcard selftests/sim/gcn/*.c))
	$(link_program)

HOST_SOURCES += $(wildcard selftests/sim-gcn/*.c)

SIM_GCN_LIBRARIES = ocml oclc_daz_opt_off oclc_finite_only_off oclc_unsafe_math_off \
	oclc_correctly_rounded_sqrt_on oclc_isa_version_$(if $(findstring gfx9,$*),942,1100)
SIM_GCN_CLANG = clang-22 --target=amdgcn-amd-amdhsa -mcpu=$(subst -wave64, -mwavefrontsize64,$*) \
	-nogpulib -nostdlibinc -isystem selftests/sim-gcn/kernels/libc -O2 -ffp-contract=off \
	-fvisibility=hidden -fno-math-errno -Wall -Werror

build/selftests/sim-gcn/arithmetic-%.hsaco: selftests/sim-gcn/kernels/arithmetic.c \
		selftests/sim-gcn/kernels/cases.h selftests/sim-cuda/kernels/cases.h
	@mkdir -p $(@D)
	$(call say,CLANG)$(SIM_GCN_CLANG) -o $@ $< \
		$(SIM_GCN_LIBRARIES:%=-Xclang -mlink-builtin-bitcode -Xclang $(OCML)/%.bc)

build/selftests/sim-gcn/programs-%.hsaco: selftests/sim-gcn/kernels/programs.c \
		selftests/sim-cuda/kernels/cases.h
	@mkdir -p $(@D)
	$(call say,CLANG)$(SIM_GCN_CLANG) -o $@ $<

.PHONY: sim-gcn-arithmetic sim-gcn-programs
sim-gcn-arithmetic: $(SIM_GCN_TARGETS:%=build/selftests/sim-gcn/arithmetic-%.hsaco)
sim-gcn-programs: $(SIM_GCN_TARGETS:%=build/selftests/sim-gcn/programs-%.hsaco)
