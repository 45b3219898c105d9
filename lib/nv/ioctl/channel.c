// SPDX-License-Identifier: MIT
/* A channel's own memory, and its registration with UVM, without which it cannot be scheduled. */
#include <stdlib.h>

#include "core/barrier.h"
#include "core/util.h"
#include "nv/ioctl/driver.h"

/* Nvc56fControl */
#define USERD_BYTES 512

/* Addresses at which UVM maps the graphics engine's buffers, once for a group. */
#define CONTEXT_ADDRESS_BYTES MIB(512)

struct channel_objects {
	uint32_t userd, notifier;
};

/* USERD is in VRAM: a runlist has too few bits for the host addresses of a large machine. */
int nv_driver_channel_prepare(struct nv_card *card, struct nv_channel *channel,
			      struct nv_rm_channel_params *params)
{
	struct channel_objects *objects = calloc(1, sizeof(*objects));
	struct nv_driver *driver = nv_driver_of(card);
	void *notifier = NULL;
	int err;

	if (!objects)
		return error_no_memory();
	channel->priv = objects;
	err = nv_alloc_page(driver, true, &objects->userd, &channel->userd) ?:
		      nv_alloc_page(driver, false, &objects->notifier, &notifier);
	channel->notifier = notifier;
	if (err) {
		nv_driver_channel_release(card, channel);
		return err;
	}
	for (size_t at = 0; at < USERD_BYTES; at += sizeof(uint32_t))
		shared_write32((char *)channel->userd + at, 0);
	*channel->notifier = (struct nv_notification){ 0 };
	barrier_write();
	params->userd_object = objects->userd;
	params->error_object = objects->notifier;
	return 0;
}

int nv_driver_channel_start(struct nv_card *card, struct nv_channel *channel)
{
	const struct nv_driver *driver = nv_driver_of(card);
	struct range *addresses = channel->group->priv;
	struct uvm_register_channel request = {
		.uuid = driver->uuid,
		.control_fd = driver->control_fd,
		.client = card->rm.client,
		.channel = channel->handle,
		.bytes = CONTEXT_ADDRESS_BYTES,
	};
	int err = addresses ? 0 : nv_address_alloc(request.bytes, true, &addresses);

	if (err)
		return err;
	channel->group->priv = addresses;
	request.base = addresses->start;
	return nv_uvm_call(driver, UVM_REGISTER_CHANNEL, &request, &request.status,
			   "register a channel with UVM");
}

void nv_driver_channel_stop(struct nv_card *card, struct nv_channel *channel)
{
	const struct nv_driver *driver = nv_driver_of(card);
	struct uvm_unregister_channel request = {
		.uuid = driver->uuid,
		.client = card->rm.client,
		.channel = channel->handle,
	};
	size_t skipped = card->rm.layout->uvm_short_requests ? sizeof(request.uuid) : 0;

	nv_uvm_undo(driver, UVM_UNREGISTER_CHANNEL, (char *)&request + skipped);
}

void nv_driver_channel_release(struct nv_card *card, struct nv_channel *channel)
{
	struct channel_objects *objects = channel->priv;

	nv_free_page(nv_driver_of(card), &objects->notifier, channel->notifier);
	nv_free_page(nv_driver_of(card), &objects->userd, channel->userd);
	free(objects);
}

void nv_driver_group_release(struct nv_card *card, struct nv_group *group)
{
	(void)card;
	nv_address_free(group->priv);
}
