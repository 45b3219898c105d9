# SPDX-License-Identifier: MIT
# The stand-in Objective-C runtime and Metal. dlopen() finds a preloaded library by its soname.

SIM_OBJC_SOURCES := selftests/sim/metal/runtime.c selftests/sim/metal/send.c
SIM_METAL_SOURCES := $(filter-out $(SIM_OBJC_SOURCES),$(wildcard selftests/sim/metal/*.c))

# A method takes its receiver and selector, whether or not it needs them.
$(OBJ)/selftests/sim/metal/%: DIR_FLAGS = -Iselftests/sim -Wno-unused-parameter -fvisibility=hidden

$(BUILD)/sim/metal/libobjc.so: $(call objects,$(SIM_OBJC_SOURCES))
	@mkdir -p $(@D)
	$(call say,LD)$(LINK) -shared -o $@ $^ -Wl,-soname,/usr/lib/libobjc.A.dylib

$(BUILD)/sim/metal/libmetal.so: $(call objects,$(SIM_METAL_SOURCES)) $(BUILD)/sim/metal/libobjc.so
	$(call say,LD)$(LINK) -shared -o $@ $^ -ldl \
		-Wl,-soname,/System/Library/Frameworks/Metal.framework/Metal

sim: $(BUILD)/sim/metal/libmetal.so
