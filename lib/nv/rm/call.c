// SPDX-License-Identifier: MIT
#include <stdio.h>

#include <rig/rig.h>

#include "core/error.h"
#include "nv/rm/rm.h"

/* Below the handles that RM makes for itself, which start at 0xc0000000 (resserv.h). */
#define HANDLE_BASE  0x5c000000
#define HANDLE_COUNT 0x60000000

uint32_t nv_rm_new_handle(struct nv_rm *rm)
{
	return HANDLE_BASE + atomic_fetch_add(&rm->handles_given, 1) % HANDLE_COUNT;
}

int nv_rm_alloc(struct nv_rm *rm, uint32_t parent, uint32_t class, void *params, size_t bytes,
		const char *what, uint32_t *handle)
{
	uint32_t chosen = nv_rm_new_handle(rm), status = 0;
	int err = rm->ops->alloc(rm, parent, chosen, class, params, bytes, &status);

	if (!err)
		err = nv_status_check(status);
	if (err)
		return error_prefix(err, "cannot allocate %s (class %#x)", what, class);
	*handle = chosen;
	return 0;
}

int nv_rm_control(struct nv_rm *rm, uint32_t object, uint32_t command, void *params, size_t bytes,
		  const char *what)
{
	uint32_t status = 0;
	int err = rm->ops->control(rm, object, command, params, bytes, &status);

	if (!err)
		err = nv_status_check(status);
	return err ? error_prefix(err, "cannot %s (control %#x)", what, command) : 0;
}

void nv_rm_free(struct nv_rm *rm, uint32_t parent, uint32_t *handle)
{
	char message[ERROR_MESSAGE_MAX];
	uint32_t status;

	if (!*handle)
		return;
	snprintf(message, sizeof(message), "%s", rig_error_message());
	if (rm->ops->free(rm, parent, *handle, &status))
		error_format("%s", message);
	*handle = 0;
}
