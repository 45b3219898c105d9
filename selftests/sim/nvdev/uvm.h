/* SPDX-License-Identifier: MIT */
/* The stand-in for nvidia-uvm.ko. Parameters are those of its uvm_ioctl.h. */
#ifndef SIM_NVDEV_UVM_H
#define SIM_NVDEV_UVM_H

#include "nvdev/nvdev.h"

typedef uint8_t uuid[16];

/* It lasts until it is unregistered, even if the channel has been freed. */
struct registration {
	LIST_ENTRY(registration) link;
	uint32_t client, handle, group;
	struct card *card;
	uint64_t context; /* where its group's context buffers are, or 0 */
};

struct space {
	unsigned int users;
	uint64_t flags;
	enum {
		MM_UNSET,
		MM_ALIVE,
		MM_RELEASED
	} mm;
	struct table *ranges;
	LIST_HEAD(, registration) channels;
	/* By the index of a card. */
	bool registered[MAX_CARDS], peers[MAX_CARDS][MAX_CARDS];
	struct table *tables[MAX_CARDS];
};

/* NULL unless the GPU is registered. */
struct card *registered_card(const struct space *space, const uuid name);
void unregister_card(struct space *space, struct card *card);
void stop_channels(struct space *space);
/* Takes away the mappings of memory that their GPU can no longer reach. */
void drop_lost_mappings(struct space *space);

uint32_t register_gpu(struct space *space, void *params);
uint32_t unregister_gpu(struct space *space, void *params);
uint32_t register_vaspace(struct space *space, void *params);
uint32_t unregister_vaspace(struct space *space, void *params);
uint32_t register_channel(struct space *space, void *params);
uint32_t unregister_channel(struct space *space, void *params);
uint32_t enable_peers(struct space *space, void *params);
uint32_t disable_peers(struct space *space, void *params);

uint32_t create_range(struct space *space, void *params);
uint32_t map_external(struct space *space, void *params);
uint32_t unmap_external(struct space *space, void *params);
uint32_t free_range(struct space *space, void *params);

#endif
