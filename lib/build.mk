# SPDX-License-Identifier: MIT
# The library, the command and the examples.

# msgpack-c took that name in version 6.
MSGPACK := $(shell $(PKG_CONFIG) --exists msgpack-c && echo msgpack-c || echo msgpack)
LIB_PACKAGES := libpci libelf $(MSGPACK) libzstd liblzma liblz4 zlib
CLI_PACKAGES := jansson

pkg_config = $(shell $(PKG_CONFIG) $(1) $(2) || echo --missing-package)
LIB_CFLAGS := $(shell $(PKG_CONFIG) --silence-errors --cflags $(LIB_PACKAGES))
LIB_CFLAGS += -idirafter lib/amd/kfd/fallback
LIB_LIBS = $(call pkg_config,--libs,$(LIB_PACKAGES)) -ldl

LIB_SOURCES := $(filter-out lib/cli/% lib/examples/%,$(wildcard lib/*/*.c lib/*/*/*.c))
# AMD-PCI reads the discovery table with the module's parser.
LIB_SOURCES += kmod/amd/discovery.c kmod/amd/chips.c
LIB_OBJECTS := $(call objects,$(LIB_SOURCES))
LINK_NAME := librig.so
SONAME := librig.so.$(SOVERSION)

$(OBJ)/lib/%: DIR_FLAGS = -Iinclude -Ilib -Wformat=2 -DRIG_VERSION='"$(VERSION)"' $(LIB_CFLAGS)

$(OBJ)/kmod/%: DIR_FLAGS = -Ikmod
$(OBJ)/lib/amd/pci/discovery.%: private DIR_FLAGS += -Ikmod

$(BUILD)/$(SONAME): $(LIB_OBJECTS) lib/librig.map
	$(call say,LD)$(LINK) -shared -o $@ $(LIB_OBJECTS) $(LIB_LIBS) -Wl,-soname,$(SONAME) \
		-Wl,--version-script=lib/librig.map

$(BUILD)/librig.so: $(BUILD)/$(SONAME)
	$(call say,LN)ln -sf $(SONAME) $@

# One object with its internal names made local, so that none collides with a program's own.
$(BUILD)/librig.a: $(LIB_OBJECTS)
	@$(CC) -r -nostdlib -o $(OBJ)/librig.o $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='rig_*' $(OBJ)/librig.o
	$(call say,AR)rm -f $@ && $(AR) rcs $@ $(OBJ)/librig.o

.PHONY: print-static-libs
print-static-libs:
	@echo $(LIB_LIBS) -pthread

# Each cmd_NAME.c is one command.
COMMANDS := $(sort $(patsubst lib/cli/cmd_%.c,%,$(wildcard lib/cli/cmd_*.c)))

$(OBJ)/lib/cli/%: DIR_FLAGS = -Iinclude -Wformat=2 \
	-D'COMMANDS(X)=$(foreach command,$(COMMANDS),X($(command)))' \
	$(shell $(PKG_CONFIG) --silence-errors --cflags $(CLI_PACKAGES))
$(OBJ)/lib/cli/main.o: lib/cli

$(BUILD)/rig: private RPATH =
$(BUILD)/rig: private LIBS = $(LIB_LIBS) $(call pkg_config,--libs,$(CLI_PACKAGES)) -lm
$(BUILD)/rig: $(call objects,$(wildcard lib/cli/*.c lib/cli/*/*.c)) $(BUILD)/librig.a
	$(link_program)

# `rig check` and `rig bench` carry their kernels.
$(OBJ)/lib/cli/cmd_check.%: private DIR_FLAGS += -I$(OBJ)/lib/cli/check
$(OBJ)/lib/cli/cmd_check.o: $(OBJ)/lib/cli/check/kernels.fatbin.inc
$(OBJ)/lib/cli/cmd_check.o: $(OBJ)/lib/cli/check/kernels.bundle.inc
$(OBJ)/lib/cli/bench/gpu.%: private DIR_FLAGS += -I$(OBJ)/lib/examples
$(OBJ)/lib/cli/bench/gpu.o: $(OBJ)/lib/examples/vector_add.fatbin.inc
$(OBJ)/lib/cli/bench/gpu.o: $(OBJ)/lib/examples/vector_add.bundle.inc
$(OBJ)/lib/%.inc: lib/%
	@mkdir -p $(@D)
	$(call say,GEN)od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

EXAMPLE_SOURCES := $(wildcard lib/examples/*.c)
EXAMPLES := $(EXAMPLE_SOURCES:lib/%.c=$(BUILD)/%)
HOST_SOURCES += $(EXAMPLE_SOURCES)

$(OBJ)/lib/examples/%: DIR_FLAGS = -Iinclude
$(EXAMPLES): $(BUILD)/examples/%: $(OBJ)/lib/examples/%.o $(BUILD)/librig.so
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

lib: $(EXAMPLES) $(BUILD)/librig.so $(BUILD)/librig.a $(BUILD)/rig
