# SPDX-License-Identifier: MIT

AMD_BOOT_TESTS := $(addprefix $(BUILD)/selftests/sim-amd-boot/,cards_test mistakes_test)
AMD_BOOT_DRIVER := $(call objects,$(filter-out %_test.c,$(wildcard selftests/sim-amd-boot/*.c)))

$(OBJ)/selftests/sim-amd-boot/%: DIR_FLAGS = -Iselftests -Iselftests/sim \
	-isystem $(RIG_CACHE)/kernel-tools -Wno-missing-prototypes

$(AMD_BOOT_TESTS): private LIBS = -lm -ldl
$(AMD_BOOT_TESTS): $(BUILD)/%: $(OBJ)/%.o $(AMD_BOOT_DRIVER) $(BUILD)/sim/amd-rack.o
	$(link_program)

HOST_SOURCES += $(wildcard selftests/sim-amd-boot/*_test.c)
