# SPDX-License-Identifier: MIT

CORE_TESTS := $(patsubst %.c,$(BUILD)/%,$(wildcard selftests/core/*_test.c))
HOST_SOURCES += $(wildcard selftests/core/*_test.c)

$(CORE_TESTS): private LIBS = $(LIB_LIBS)
$(CORE_TESTS): $(BUILD)/%: $(OBJ)/%.o $(filter $(OBJ)/lib/core/%,$(LIB_OBJECTS))
	$(link_program)

.PHONY: core-tests
core-tests: $(CORE_TESTS)
