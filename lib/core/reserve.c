// SPDX-License-Identifier: MIT
#include <sys/mman.h>
#include <unistd.h>

#include "core/error.h"
#include "core/reserve.h"
#include "core/util.h"

#define RESERVATION (MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE)

int reserve_addresses(size_t bytes, size_t alignment, void **start)
{
	size_t page = sysconf(_SC_PAGESIZE), slack = MAX(alignment, page) - page, skipped;
	char *wide = MAP_FAILED;

	if (bytes <= SIZE_MAX - slack)
		wide = mmap(NULL, bytes + slack, PROT_NONE, RESERVATION, -1, 0);
	if (wide == MAP_FAILED)
		return error_set(
			-ENOMEM,
			"the process has no room for %zu more bytes of addresses; see ulimit -v and vm.max_map_count",
			bytes);
	skipped = -(uintptr_t)wide & (slack + page - 1);
	if (skipped)
		munmap(wide, skipped);
	if (skipped < slack)
		munmap(wide + skipped + bytes, slack - skipped);
	*start = wide + skipped;
	return 0;
}

void reserve_again(void *start, size_t bytes)
{
	if (mmap(start, bytes, PROT_NONE, RESERVATION | MAP_FIXED, -1, 0) == MAP_FAILED)
		mprotect(start, bytes, PROT_NONE);
}

void reserve_release(void *start, size_t bytes)
{
	if (start)
		munmap(start, bytes);
}
