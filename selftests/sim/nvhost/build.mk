# SPDX-License-Identifier: MIT
# The interpreter, the engines and the resource manager as one object, which needs -lm. Only its
# nvhost_* and nvrm_* symbols show.

SIM_NVIDIA := $(OBJ)/selftests/sim/nvidia.o

$(SIM_NVIDIA): $(call objects,$(wildcard $(patsubst %,selftests/sim/%/*.c,nvhost nvrm sass)))
	$(call say,LD)$(LD) -r -o $@ $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='nvhost_*' --keep-global-symbol='nvrm_*' $@
