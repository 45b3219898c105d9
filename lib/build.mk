# SPDX-License-Identifier: MIT
# The library, the command and the examples. macOS has make 3.81, so nothing here is newer.

CLI_PACKAGES := jansson

pkg_config = $(shell $(PKG_CONFIG) $(1) $(2) || echo --missing-package)

$(OBJ)/lib/%: DIR_FLAGS = -Iinclude -Ilib -Wformat=2 -DRIG_VERSION='"$(VERSION)"' $(LIB_CFLAGS)

# That file has the sources and libraries of the platform, and the rules that link librig.
include lib/platform/$(PLATFORM).mk

$(BUILD)/$(LINK_NAME): $(BUILD)/$(SONAME)
	$(call say,LN)ln -sf $(SONAME) $@

.PHONY: print-static-libs
print-static-libs:
	@echo $(LIB_LIBS) -pthread

# Each cmd_NAME.c is one command.
COMMANDS := $(sort $(patsubst lib/cli/cmd_%.c,%,$(wildcard lib/cli/cmd_*.c)))

$(OBJ)/lib/cli/%: DIR_FLAGS = -Iinclude -Wformat=2 \
	-D'COMMANDS(X)=$(foreach command,$(COMMANDS),X($(command)))' \
	$(shell $(PKG_CONFIG) --silence-errors --cflags $(CLI_PACKAGES))
$(OBJ)/lib/cli/main.o: lib/cli

$(BUILD)/rig: RPATH =
$(BUILD)/rig: LIBS = $(LIB_LIBS) $(call pkg_config,--libs,$(CLI_PACKAGES)) -lm
$(BUILD)/rig: $(call objects,$(CLI_SOURCES)) $(BUILD)/librig.a
	$(link_program)

# `rig check` and `rig bench` carry their kernels.
$(OBJ)/lib/cli/cmd_check.%: DIR_FLAGS += -I$(OBJ)/lib/cli/check
$(OBJ)/lib/cli/cmd_check.o: $(OBJ)/lib/cli/check/kernels.fatbin.inc
$(OBJ)/lib/cli/cmd_check.o: $(OBJ)/lib/cli/check/kernels.bundle.inc
$(OBJ)/lib/cli/cmd_check.o: $(addprefix $(OBJ)/lib/cli/check/kernels.,h.inc metal.inc)
$(OBJ)/lib/cli/bench/gpu.%: DIR_FLAGS += -I$(OBJ)/lib/examples
$(OBJ)/lib/cli/bench/gpu.o: $(OBJ)/lib/examples/vector_add.fatbin.inc
$(OBJ)/lib/cli/bench/gpu.o: $(OBJ)/lib/examples/vector_add.bundle.inc
$(OBJ)/lib/%.inc: lib/%
	@mkdir -p $(@D)
	$(call say,GEN)od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

EXAMPLE_SOURCES := $(wildcard lib/examples/*.c)
EXAMPLES := $(EXAMPLE_SOURCES:lib/%.c=$(BUILD)/%)
HOST_SOURCES += $(EXAMPLE_SOURCES)

$(OBJ)/lib/examples/%: DIR_FLAGS = -Iinclude
$(EXAMPLES): $(BUILD)/examples/%: $(OBJ)/lib/examples/%.o $(BUILD)/$(LINK_NAME)
	$(link_program)

# Compiled kernels are committed, so that nothing else needs nvcc or clang.
# `make kernels` rebuilds them.
FATBINS += lib/examples/vector_add.fatbin lib/cli/check/kernels.fatbin
BUNDLES += lib/examples/vector_add.bundle lib/cli/check/kernels.bundle
.PHONY: kernels amd-kernels
kernels: amd-kernels
	for fatbin in $(FATBINS); do scripts/make-fatbin $${fatbin%.fatbin}.cu $$fatbin || exit; done
amd-kernels:
	for bundle in $(BUNDLES); do scripts/make-bundle $${bundle%.bundle}.cu $$bundle || exit; done

lib: $(EXAMPLES) $(BUILD)/$(LINK_NAME) $(BUILD)/librig.a $(BUILD)/rig
