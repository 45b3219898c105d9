# SPDX-License-Identifier: MIT

$(OBJ)/selftests/sim/nv/%: DIR_FLAGS = -Iselftests/sim -Iselftests/sim/nv

$(BUILD)/sim/pci-server: private LIBS += -lelf -lm
$(BUILD)/sim/pci-server: $(OBJ)/selftests/sim/nvidia.o \
	$(call objects,$(wildcard $(patsubst %,selftests/sim/nv/%.c,[a-z]* boot/* gsp/*)))

$(BUILD)/sim/nv-firmware: $(call objects,selftests/sim/nv/generator/firmware.c)
	$(link_program)
