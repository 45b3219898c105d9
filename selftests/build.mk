# SPDX-License-Identifier: MIT
# Test programs and simulators. Each folder's build.mk has its rules; scripts/test builds them.

RIG_CACHE ?= $(or $(XDG_CACHE_HOME),$(HOME)/.cache)/rig

# The harness defines each fixture's functions without declaring them.
$(OBJ)/selftests/%: DIR_FLAGS = -Iinclude -Ilib -Iselftests -isystem $(RIG_CACHE)/kernel-tools \
	-Wno-missing-prototypes
# The simulators see none of the product's headers.
$(OBJ)/selftests/sim/%: DIR_FLAGS = -Iselftests/sim

# Named here because several folders' rules use them.
SIM_PRELOAD := $(BUILD)/sim/libpreload.so
SIM_AMDCP_OBJECTS := $(call objects,$(wildcard selftests/sim/amdcp/*.c selftests/sim/gcn/*.c))

include $(wildcard selftests/*/build.mk selftests/sim/*/build.mk)
