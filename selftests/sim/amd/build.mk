# SPDX-License-Identifier: MIT

SIM_AMD_OBJECTS := $(call objects,$(wildcard selftests/sim/amd/[a-z]*.c))

$(BUILD)/sim/pci-server: LIBS += -lm -ldl
$(BUILD)/sim/pci-server: $(SIM_AMD_OBJECTS) $(SIM_AMDCP_OBJECTS)

# The cards for a test on the host. Nothing names them, so an archive would leave them out.
$(BUILD)/sim/amd-rack.o: $(call objects,selftests/sim/amd/bench/rack.c) $(SIM_AMD_OBJECTS) \
		$(SIM_AMDCP_OBJECTS)
	@mkdir -p $(@D)
	$(call say,LD)$(LD) -r -o $@ $^

$(BUILD)/sim/amd-firmware: $(call objects,selftests/sim/amd/tools/firmware.c)
	$(link_program)
