# SPDX-License-Identifier: MIT
# One object that shows only its sim_* symbols, since other drivers share the library.

$(SIM_PRELOAD): $(OBJ)/selftests/sim/nvdev.o

$(OBJ)/selftests/sim/nvdev.o: $(call objects,$(wildcard selftests/sim/nvdev/*.c)) \
		$(OBJ)/selftests/sim/cuda/cards.o $(OBJ)/selftests/sim/nvidia.o
	$(call say,LD)$(LD) -r -o $@ $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='sim_*' $@
