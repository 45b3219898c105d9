# SPDX-License-Identifier: MIT

$(SIM_PRELOAD): $(call objects,$(wildcard selftests/sim/kfd/*.c)) $(SIM_AMDCP_OBJECTS)
$(OBJ)/selftests/sim/kfd/%: DIR_FLAGS = -Iselftests/sim -idirafter selftests/sim/kfd/include
