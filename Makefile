# SPDX-License-Identifier: MIT
#
#   make          ./rig.ko, and everything that `make lib` builds
#   make lib      under $(BUILD): librig.so, librig.a, the rig command and the examples
#   make install  and uninstall, with PREFIX and DESTDIR; see lib/docs/installing.md
#   make deb
#   make clean
#
# PLATFORM is linux or macos, and by default this machine's; macOS has no module.
# KDIR names the kernel to build the module for. SANITIZE=address,undefined instruments the
# library and what links to it; give that build a BUILD folder of its own.

VERSION := 0.1.0
SOVERSION := 0

PLATFORM ?= $(if $(filter Darwin,$(shell uname -s)),macos,linux)
BUILD ?= build
CFLAGS ?= -O2 -g
OBJCOPY ?= objcopy
PKG_CONFIG ?= pkg-config

OBJ := $(BUILD)/obj
WARNINGS := -Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla $(WERROR)
SANITIZERS := $(if $(SANITIZE),-fsanitize=$(SANITIZE) -fno-sanitize-recover=all \
	-fno-omit-frame-pointer)
# DIR_FLAGS and LIBS are set for each folder or target.
COMPILE_FLAGS = -std=gnu11 -D_GNU_SOURCE -pthread -fPIC $(WARNINGS) $(DIR_FLAGS) $(CPPFLAGS)
LINK = $(CC) -pthread $(SANITIZERS) $(CFLAGS) $(LDFLAGS)
say = $(if $(V),,@$(if $(findstring s,$(firstword -$(MAKEFLAGS))),,printf '  %-7s %s\n' $(1) $@;))

# $(call objects,SOURCES) names the objects of SOURCES, and puts them under `make tidy`.
objects = $(eval HOST_SOURCES += $(1))$(patsubst %.c,$(OBJ)/%.o,$(1))

# The recipe of a program: its prerequisites, then $(LIBS). It finds librig.so by a relative path.
define link_program
@mkdir -p $(@D)
$(call say,LD)$(LINK) -o $@ $(filter %.o %.a %.so %.dylib,$^) $(LIBS) $(RPATH)
endef

.PHONY: all lib module tidy clean
.DELETE_ON_ERROR:
.SECONDARY:
all: lib

include lib/build.mk scripts/packaging/install.mk
ifeq ($(PLATFORM),linux)
include $(wildcard kmod/build.mk selftests/build.mk)
endif

$(OBJ)/%.o: %.c
	@mkdir -p $(@D)
	$(call say,CC)$(CC) $(COMPILE_FLAGS) $(SANITIZERS) $(CFLAGS) -MMD -MP -c -o $@ $<

$(OBJ)/%.tidy: %.c $(OBJ)/%.o .clang-tidy
	$(call say,TIDY)scripts/lib/tidy $< $(COMPILE_FLAGS)
	@touch $@

tidy: $(patsubst %.c,$(OBJ)/%.tidy,$(sort $(HOST_SOURCES)))

clean:
	rm -rf $(BUILD) rig.ko

-include $(patsubst %.c,$(OBJ)/%.d,$(sort $(HOST_SOURCES)))
