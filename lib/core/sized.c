// SPDX-License-Identifier: MIT
#include <string.h>

#include "core/error.h"
#include "core/sized.h"
#include "core/util.h"

/* No public struct comes near this, so a larger size was never initialised. */
#define SIZED_MAX 4096

static int caller_size(const void *theirs, const char *what, size_t *size)
{
	memcpy(size, theirs, sizeof(*size));
	if (*size <= sizeof(*size) || *size > SIZED_MAX || *size % sizeof(*size))
		return error_set(-EINVAL,
				 "struct %s has size %zu; set its size field to its sizeof", what,
				 *size);
	return 0;
}

int sized_read(void *ours, size_t our_size, const void *theirs, const char *what)
{
	const unsigned char *bytes = theirs;
	size_t size;
	int err;

	memset(ours, 0, our_size);
	if (!theirs)
		return 0;
	err = caller_size(theirs, what, &size);
	if (err)
		return err;
	for (size_t i = our_size; i < size; i++)
		if (bytes[i])
			return error_set(-E2BIG, "struct %s sets a field that librig %s lacks",
					 what, RIG_VERSION);
	memcpy(ours, theirs, MIN(size, our_size));
	return 0;
}

int sized_write(void *theirs, const void *ours, size_t our_size, const char *what)
{
	size_t size;
	int err;

	if (!theirs)
		return error_set(-EINVAL, "struct %s is NULL", what);
	err = caller_size(theirs, what, &size);
	if (err)
		return err;
	memset(theirs, 0, size);
	size = MIN(size, our_size);
	memcpy(theirs, ours, size);
	memcpy(theirs, &size, sizeof(size));
	return 0;
}
