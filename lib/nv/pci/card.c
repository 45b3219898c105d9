// SPDX-License-Identifier: MIT
/* Checked register accesses, and giving up a card that has stopped obeying. */
#include <stdio.h>
#include <string.h>

#include "nv/pci/pci.h"

/* What a register reads when its unit is locked, powered down or absent. */
#define PRIV_ERROR_MASK 0xffff0000u
#define PRIV_ERROR	0xbadf0000u

int nv_wait_named(struct nv_pci *pci, const char *name, uint32_t offset, uint32_t mask,
		  uint32_t value, uint64_t timeout_ns)
{
	const struct bare_wait wait = { .name = name,
					.offset = offset,
					.mask = mask,
					.value = value,
					.timeout_ns = timeout_ns };

	return bare_wait(&pci->bare, &wait, NULL);
}

int nv_read_named(struct nv_pci *pci, const char *name, uint32_t offset, uint32_t *value)
{
	*value = nv_read(pci, offset);
	if (*value == ALL_ONES)
		return bare_check_alive(&pci->bare) ?:
						      error_set(
							      -EIO,
							      "%s (0x%x) reads all ones: the card is in reset or has left the bus",
							      name, offset);
	if ((*value & PRIV_ERROR_MASK) == PRIV_ERROR)
		return error_set(-EIO, "%s (%#x) reads %#x: its unit is locked or has no power",
				 name, offset, *value);
	return 0;
}

int nv_check_answers(struct nv_pci *pci)
{
	uint32_t value;

	return nv_read_checked(pci, NV_PMC_BOOT_0, &value);
}

int nv_share(struct nv_pci *pci, const void *data, size_t bytes, struct bare_memory *memory)
{
	const struct bare_alloc wanted = { .bytes = bytes, .contiguous = true };
	int err = bare_alloc(&pci->bare, &wanted, memory);

	if (!err && data)
		memcpy(memory->host, data, bytes);
	return err;
}

int nv_give_up(struct nv_pci *pci, int err)
{
	pthread_mutex_lock(&pci->failure_lock);
	if (!pci->has_failed) {
		/* The GSP's queues read as zeros once the card has gone, and are not to blame. */
		if (pci->bare.is_revoked)
			bare_check_alive(&pci->bare);
		snprintf(pci->failure, sizeof(pci->failure), "%s", rig_error_message());
		bare_log(&pci->bare, "giving up: %s", pci->failure);
		bare_set_master(&pci->bare, false);
		pci->has_failed = true;
	}
	pthread_mutex_unlock(&pci->failure_lock);
	return error_set(pci->info ? err : -ENODEV, "%s", pci->failure);
}

int nv_check_failure(struct nv_pci *pci)
{
	return pci->has_failed ? error_set(-ENODEV, "%s", pci->failure) : 0;
}
