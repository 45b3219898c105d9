# SPDX-License-Identifier: MIT

# The test brings its own table of paths, and its own PCI bus.
$(BUILD)/selftests/discover/discover_test: private LIBS = $(LIB_LIBS)
$(BUILD)/selftests/discover/discover_test: $(call objects,selftests/discover/discover_test.c) \
		$(filter $(OBJ)/lib/core/% $(addprefix $(OBJ)/lib/discover/,cards.o list.o open.o recording.o select.o) \
			 %/version_line.o,$(LIB_OBJECTS))
	$(link_program)
