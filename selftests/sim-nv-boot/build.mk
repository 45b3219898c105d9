# SPDX-License-Identifier: MIT
# It runs in the guest, where a static program starts faster.

SIM_NV_BOOT := $(BUILD)/selftests/sim-nv-boot/cards

$(SIM_NV_BOOT): private LIBS = -static
$(SIM_NV_BOOT): $(call objects,$(wildcard selftests/sim-nv-boot/*.c) selftests/ioctl/bench.c \
	selftests/ioctl/falcon.c)
	$(link_program)
