# SPDX-License-Identifier: MIT

SOAK_WRAPPED := malloc calloc aligned_alloc realloc reallocarray strdup strndup asprintf opendir \
	fopen free ioctl mmap munmap

# The library's dependencies are linked in too, so that their allocations fail with its own.
# Debian has no archive of libpci.
$(BUILD)/selftests/soak/soak: private LIBS = $(SOAK_WRAPPED:%=-Wl,--wrap=%) \
	-Wl,-Bstatic $(call pkg_config,--libs --static,$(filter-out libpci,$(LIB_PACKAGES))) \
	-Wl,-Bdynamic $(call pkg_config,--libs,libpci) -ldl
$(BUILD)/selftests/soak/soak: $(call objects,$(wildcard selftests/soak/*.c)) $(BUILD)/librig.a
	$(link_program)
