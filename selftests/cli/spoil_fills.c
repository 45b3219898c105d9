// SPDX-License-Identifier: MIT
/*
 * Preloaded, this makes the driver's 16-bit fills one element short, which `rig check` must notice.
 */
#include <dlfcn.h>
#include <stddef.h>
#include <string.h>

static int (*real_fill)(unsigned long long, unsigned short, size_t, void *);

static int short_fill(unsigned long long address, unsigned short value, size_t count, void *stream)
{
	return real_fill(address, value, count - 1, stream);
}

void *dlsym(void *library, const char *name)
{
	void *(*real_dlsym)(void *, const char *) = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
	void *symbol = real_dlsym(library, name);

	if (strcmp(name, "cuMemsetD16Async"))
		return symbol;
	real_fill = symbol;
	return short_fill;
}
