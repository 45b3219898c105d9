# SPDX-License-Identifier: MIT
# macOS has the core, listing and Metal, which need only the system's libc. The rest refuses.

LIB_SOURCES := $(wildcard lib/core/*.c lib/discover/*.c lib/metal/*.c)
LIB_SOURCES := $(filter-out lib/core/elf.c lib/core/expand.c lib/discover/libpci.c,$(LIB_SOURCES))
LIB_SOURCES += lib/platform/macos/paths.c lib/platform/macos/pci.c lib/nv/formats/version_line.c
LIB_OBJECTS := $(call objects,$(LIB_SOURCES)) $(OBJ)/refusals.o

CLI_SOURCES := $(patsubst %,lib/cli/cmd_%.c,capture check env info list run)
CLI_SOURCES += $(patsubst %,lib/cli/%.c,describe io kernel_args main proc_folder profile trace/manifest)
CLI_SOURCES += $(wildcard lib/cli/check/*.c) lib/platform/macos/commands.c

LINK_NAME := librig.dylib
SONAME := librig.$(SOVERSION).dylib
# Only the examples use this one.
RPATH = -Wl,-rpath,@loader_path/..
INSTALLED_RPATH = $(subst ,, )-Wl,-rpath,"$${libdir}"

$(OBJ)/lib/platform/macos/commands.o: DIR_FLAGS = -Ilib -D'COMMANDS(X)=' \
	$(shell $(PKG_CONFIG) --silence-errors --cflags $(CLI_PACKAGES))

$(OBJ)/refusals.c: lib/platform/macos/make-refusals include/rig/amd_abi.h include/rig/nv_abi.h
	@mkdir -p $(@D)
	$(call say,GEN)$^ >$@

$(OBJ)/refusals.o: $(OBJ)/refusals.c
	$(call say,CC)$(CC) $(COMPILE_FLAGS) -I. -Iinclude -Ilib -Wno-unused-parameter $(CFLAGS) -c -o $@ $<

$(OBJ)/exports: lib/librig.map
	@mkdir -p $(@D)
	$(call say,GEN)sed -n 's/^[[:space:]]*\(rig_[a-z0-9_]*\);$$/_\1/p' $< >$@

$(BUILD)/$(SONAME): $(LIB_OBJECTS) $(OBJ)/exports
	$(call say,LD)$(LINK) -dynamiclib -o $@ $(LIB_OBJECTS) -Wl,-install_name,@rpath/$(SONAME) \
		-Wl,-current_version,$(VERSION) -Wl,-exported_symbols_list,$(OBJ)/exports

$(BUILD)/librig.a: $(LIB_OBJECTS)
	$(call say,AR)rm -f $@ && $(AR) rcs $@ $^
