# SPDX-License-Identifier: MIT
# Linux has every path, format and command.

# msgpack-c took that name in version 6.
MSGPACK := $(shell $(PKG_CONFIG) --exists msgpack-c && echo msgpack-c || echo msgpack)
LIB_PACKAGES := libpci libelf $(MSGPACK) libzstd liblzma liblz4 zlib
LIB_CFLAGS := $(shell $(PKG_CONFIG) --silence-errors --cflags $(LIB_PACKAGES))
LIB_CFLAGS += -idirafter lib/amd/kfd/fallback -fno-semantic-interposition
LIB_LIBS = $(call pkg_config,--libs,$(LIB_PACKAGES)) -ldl

LIB_SOURCES := $(filter-out lib/cli/% lib/examples/% lib/platform/%,$(wildcard lib/*/*.c lib/*/*/*.c))
# AMD-PCI reads the discovery table with the module's parser.
LIB_SOURCES += kmod/amd/discovery.c kmod/amd/chips.c
LIB_OBJECTS := $(call objects,$(LIB_SOURCES))
CLI_SOURCES := $(wildcard lib/cli/*.c lib/cli/*/*.c)
LINK_NAME := librig.so
SONAME := librig.so.$(SOVERSION)
RPATH = -Wl,-rpath,'$$ORIGIN'/$(shell realpath -m --relative-to=$(@D) $(BUILD))

$(OBJ)/kmod/%: DIR_FLAGS = -Ikmod
$(OBJ)/lib/amd/pci/discovery.%: private DIR_FLAGS += -Ikmod

$(BUILD)/$(SONAME): $(LIB_OBJECTS) lib/librig.map
	$(call say,LD)$(LINK) -shared -o $@ $(LIB_OBJECTS) $(LIB_LIBS) -Wl,-soname,$(SONAME) \
		-Wl,--version-script=lib/librig.map

# One object with its internal names made local, so that none collides with a program's own.
$(BUILD)/librig.a: $(LIB_OBJECTS)
	@$(CC) -r -nostdlib -o $(OBJ)/librig.o $^
	@$(OBJCOPY) --wildcard --keep-global-symbol='rig_*' $(OBJ)/librig.o
	$(call say,AR)rm -f $@ && $(AR) rcs $@ $(OBJ)/librig.o

# For `make tidy`.
HOST_SOURCES += $(wildcard lib/platform/macos/*.c)
$(OBJ)/lib/platform/macos/commands.%: DIR_FLAGS = -Ilib -D'COMMANDS(X)='

all: module
