# SPDX-License-Identifier: MIT

METAL_TESTS := $(addprefix $(BUILD)/selftests/metal/,metal_test declarations mistakes)
HOST_SOURCES += $(METAL_TESTS:$(BUILD)/%=%.c)

$(METAL_TESTS): private LIBS = -ldl
$(METAL_TESTS): $(BUILD)/%: $(OBJ)/%.o
	$(link_program)
$(BUILD)/selftests/metal/metal_test: $(BUILD)/librig.so
$(BUILD)/selftests/metal/mistakes: $(OBJ)/lib/metal/runtime.o $(OBJ)/lib/core/error.o

.PHONY: metal-tests
metal-tests: $(METAL_TESTS)
