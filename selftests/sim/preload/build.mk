# SPDX-License-Identifier: MIT
# A stand-in driver adds its objects as prerequisites, and its libraries to SIM_PRELOAD_LIBS.

$(SIM_PRELOAD): $(call objects,$(wildcard selftests/sim/preload/*.c)) selftests/sim/preload/exports
	@mkdir -p $(@D)
	$(call say,LD)$(LINK) -shared -o $@ $(filter %.o,$^) $(SIM_PRELOAD_LIBS) -lm -ldl \
		-Wl,--version-script=selftests/sim/preload/exports,-Bsymbolic,-z,defs

sim: $(SIM_PRELOAD)
