// SPDX-License-Identifier: MIT
/*
 * What the half of the resource manager that runs on the CPU gives a channel and its group. From
 * NVIDIA's kernel_channel.c, kernel_channel_group_api.c, alloc_channel.h and ctrla06c.h.
 */
#include <stdlib.h>

#include "nv/pci/pci.h"

#define INSTANCE_BYTES 4096
#define RAMFC_BYTES    0x200
#define RUNQUEUES      2

#define ADDRESS_SPACE_HOST 1
#define ADDRESS_SPACE_VRAM 2
#define CACHED		   0
#define UNCACHED	   1

/* NVOS04_FLAGS_*. The GSP makes a channel's id from its USERD's page and place, of 8 in a page. */
#define FLAG_PRIVILEGED	      BIT(5)
#define FLAG_USERD_PLACE(id)  ((id) % 8 << 8)
#define FLAG_USERD_PAGE(id)   ((id) / 8 << 12)
#define FLAG_USERD_PAGE_FIXED BIT(21)

/* NV_KERNELCHANNEL_ALLOC_INTERNALFLAGS_*. Errors come as events, and not in notifiers. */
#define PRIVILEGE_ADMIN 1
#define NO_NOTIFIERS	(1 << 2 | 1 << 4)

#define NVA06C_CTRL_CMD_INTERNAL_PROMOTE_FAULT_METHOD_BUFFERS 0xa06c010a

struct group {
	struct bare_memory method_buffers[RUNQUEUES];
	struct nv_context context;
};

/* The GSP has channel 0. */
static int take_id(struct nv_graphics *graphics, uint32_t *id)
{
	for (uint32_t i = 1; i < CHANNEL_IDS; i++) {
		if (!graphics->is_channel_taken[i]) {
			graphics->is_channel_taken[i] = true;
			*id = i;
			return 0;
		}
	}
	return error_set(-ENOSPC, "all %u channels are in use", CHANNEL_IDS - 1);
}

static uint64_t userd_of(const struct nv_pci *pci, const struct nv_seat *seat)
{
	return pci->graphics.userd->start + (uint64_t)seat->id * USERD_BYTES;
}

static struct nv_rm_memory in_vram(uint64_t address, uint64_t bytes)
{
	return (struct nv_rm_memory){ address, bytes, ADDRESS_SPACE_VRAM, UNCACHED };
}

int nv_seat_take(struct nv_pci *pci, struct nv_seat *seat, const struct bare_memory *method_buffer,
		 bool is_privileged, struct nv_rm_channel_params *params)
{
	int err = take_id(&pci->graphics, &seat->id);

	err = err ?: nv_vram_alloc_zeroed(pci, INSTANCE_BYTES, &seat->instance);
	err = err ?: nv_vram_write(pci, userd_of(pci, seat), NULL, USERD_BYTES / sizeof(uint64_t));
	if (err)
		return err;
	nv_vram_flush(pci);
	params->flags |= FLAG_USERD_PAGE_FIXED | FLAG_USERD_PAGE(seat->id) |
			 FLAG_USERD_PLACE(seat->id) | (is_privileged ? FLAG_PRIVILEGED : 0);
	params->internal_flags = NO_NOTIFIERS | (is_privileged ? PRIVILEGE_ADMIN : 0);
	params->instance = in_vram(seat->instance->start, INSTANCE_BYTES);
	params->ramfc = in_vram(seat->instance->start, RAMFC_BYTES);
	params->userd = in_vram(userd_of(pci, seat), USERD_BYTES);
	params->method_buffer = (struct nv_rm_memory){ bus_address(method_buffer),
						       pci->graphics.method_buffer_bytes,
						       ADDRESS_SPACE_HOST, CACHED };
	return 0;
}

void nv_seat_release(struct nv_pci *pci, struct nv_seat *seat)
{
	pci->graphics.is_channel_taken[seat->id] = false;
	nv_vram_free(pci, seat->instance);
}

/* Where a copy engine saves its methods when it faults. */
static int give_method_buffers(struct nv_pci *pci, struct group *group, uint32_t handle)
{
	uint32_t bytes = pci->graphics.method_buffer_bytes;
	struct {
		struct method_buffer {
			uint64_t address, bytes, alignment;
			uint32_t address_space, cache_attribute;
		} buffers[RUNQUEUES];
		uint64_t bar2_addresses[RUNQUEUES];
		uint32_t count;
	} params = { .count = RUNQUEUES };

	for (size_t i = 0; i < RUNQUEUES; i++) {
		int err = nv_share(pci, NULL, bytes, &group->method_buffers[i]);

		if (err)
			return err;
		params.buffers[i] = (struct method_buffer){ bus_address(&group->method_buffers[i]),
							    bytes, 1, ADDRESS_SPACE_HOST, CACHED };
	}
	return nv_rm_control(&pci->card.rm, handle,
			     NVA06C_CTRL_CMD_INTERNAL_PROMOTE_FAULT_METHOD_BUFFERS, &params,
			     sizeof(params), "give a group its method buffers");
}

static int prepare_group(struct nv_pci *pci, struct nv_group *group)
{
	struct group *own = calloc(1, sizeof(*own));
	int err;

	if (!own)
		return error_no_memory();
	group->priv = own;
	err = nv_context_create(pci, &own->context);
	err = err ?: give_method_buffers(pci, own, group->rm.handle);
	if (err)
		nv_pci_group_release(&pci->card, group);
	return err;
}

void nv_pci_group_release(struct nv_card *card, struct nv_group *group)
{
	struct nv_pci *pci = pci_of(card);
	struct group *own = group->priv;

	if (!own)
		return;
	nv_context_free(pci, &own->context);
	for (size_t i = 0; i < RUNQUEUES; i++)
		bare_free(&pci->bare, &own->method_buffers[i]);
	free(own);
	group->priv = NULL;
}

int nv_pci_channel_prepare(struct nv_card *card, struct nv_channel *channel,
			   struct nv_rm_channel_params *params)
{
	struct nv_pci *pci = pci_of(card);
	int err = channel->group->priv ? 0 : prepare_group(pci, channel->group);
	struct group *group = channel->group->priv;
	struct nv_seat *seat;

	if (err)
		return err;
	seat = calloc(1, sizeof(*seat));
	if (!seat)
		return error_no_memory();
	channel->priv = seat;
	err = nv_seat_take(pci, seat, &group->method_buffers[0], false, params);
	if (err) {
		nv_pci_channel_release(card, channel);
		return err;
	}
	channel->userd = pci->vram.bar.base + userd_of(pci, seat);
	channel->notifier = &seat->notifier;
	return 0;
}

int nv_pci_channel_bind(struct nv_card *card, struct nv_channel *channel)
{
	struct group *group = channel->group->priv;

	return nv_context_bind(pci_of(card), &group->context, channel->handle);
}

/*
 * The GSP's token is for its own doorbell. See kfifoGenerateWorkSubmitTokenHal_GA100() and
 * _GB202().
 */
int nv_pci_channel_start(struct nv_card *card, struct nv_channel *channel)
{
	const struct nv_seat *seat = channel->priv;
	struct nv_pci *pci = pci_of(card);

	channel->token = pci->generation->doorbell_bits |
			 pci->graphics.runlist << DOORBELL_RUNLIST_SHIFT | seat->id;
	return 0;
}

void nv_pci_channel_release(struct nv_card *card, struct nv_channel *channel)
{
	nv_seat_release(pci_of(card), channel->priv);
	free(channel->priv);
	channel->priv = NULL;
}
