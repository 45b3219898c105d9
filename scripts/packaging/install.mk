# SPDX-License-Identifier: MIT
#
#   make install, make uninstall   the library, its headers, the command and the manual
#   make install-dkms              the module's source, where DKMS looks for it
#   make deb                       Debian packages, in $(BUILD)/deb

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
DATADIR ?= $(PREFIX)/share
DOCDIR ?= $(DATADIR)/doc/rig

# $(call each_installed,FUNCTION) calls FUNCTION with each file's mode, source and place. The manual
# keeps the checkout's layout, for the sake of its links.
MANUAL := README.md $(wildcard lib/docs/*.md procfs-docs/* lib/examples/*)
define each_installed
$(call $(1),755,$(BUILD)/rig,$(BINDIR)/rig)
$(call $(1),755,$(BUILD)/$(SONAME),$(LIBDIR)/$(SONAME))
$(call $(1),644,$(BUILD)/librig.a,$(LIBDIR)/librig.a)
$(call $(1),644,$(BUILD)/rig.pc,$(LIBDIR)/pkgconfig/rig.pc)
$(call $(1),644,include/uapi/rig.h,$(INCLUDEDIR)/uapi/rig.h)
$(call $(1),644,lib/docs/rig.1,$(DATADIR)/man/man1/rig.1)
$(call $(1),644,scripts/packaging/completion.bash,$(DATADIR)/bash-completion/completions/rig)
$(foreach file,$(wildcard include/rig/*.h),$(call $(1),644,$(file),$(INCLUDEDIR)/rig/$(notdir $(file))))
$(foreach file,$(MANUAL),$(call $(1),644,$(file),$(DOCDIR)/$(file)))
endef

define install_file
@mkdir -p "$$(dirname "$(DESTDIR)$(3)")" && install -m $(1) $(2) "$(DESTDIR)$(3)"

endef
define remove_file
@rm -f "$(DESTDIR)$(3)"

endef

# The dynamic linker's cache is only for this machine, and only root can write it.
refresh_libraries = @[ -n "$(DESTDIR)" ] || [ "$$(id -u)" != 0 ] || ! command -v ldconfig >/dev/null || ldconfig

.PHONY: install uninstall install-dkms deb $(BUILD)/rig.pc

$(BUILD)/rig.pc:
	@mkdir -p $(@D)
	@printf '%s\n' 'prefix=$(PREFIX)' 'libdir=$(subst $(PREFIX)/,$${prefix}/,$(LIBDIR))' \
		'includedir=$(subst $(PREFIX)/,$${prefix}/,$(INCLUDEDIR))' '' 'Name: rig' \
		'Description: Find the GPUs of a machine and run code on them' 'Version: $(VERSION)' \
		'Cflags: -I"$${includedir}"' 'Libs: -L"$${libdir}" -lrig$(INSTALLED_RPATH)' \
		'Libs.private: $(LIB_LIBS) -pthread' >$@.new && mv -f $@.new $@

install: $(BUILD)/rig $(BUILD)/$(SONAME) $(BUILD)/librig.a $(BUILD)/rig.pc
	$(call each_installed,install_file)
	@ln -sf $(SONAME) "$(DESTDIR)$(LIBDIR)/$(LINK_NAME)"
	$(refresh_libraries)

uninstall:
	$(call each_installed,remove_file)
	@rm -f "$(DESTDIR)$(LIBDIR)/$(LINK_NAME)"
	@find "$(DESTDIR)$(DOCDIR)" "$(DESTDIR)$(INCLUDEDIR)/rig" "$(DESTDIR)$(INCLUDEDIR)/uapi" \
		-depth -type d -empty -delete 2>/dev/null || :
	$(refresh_libraries)

DKMS_SOURCE = $(DESTDIR)/usr/src/rig-$(VERSION)
install-dkms:
	@mkdir -p "$(DKMS_SOURCE)"
	@cp --parents Kbuild $(wildcard kmod/*.[ch] kmod/*/*.[ch] include/uapi/*.h) "$(DKMS_SOURCE)"
	@sed 's/#MODULE_VERSION#/$(VERSION)/' scripts/packaging/dkms.conf >"$(DKMS_SOURCE)/dkms.conf"

deb:
	+@scripts/packaging/make-deb $(VERSION) $(BUILD)/deb
