/* SPDX-License-Identifier: MIT */
/* A small driver for the stand-in nodes, in steps that a test can leave out or spoil. */
#ifndef SIM_NV_CLIENT_H
#define SIM_NV_CLIENT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "nvrm/nvrm.h"

#define BUFFER_BYTES 0x10000
#define VIDEO_CLASS  0x40
#define SYSTEM_CLASS 0x3e

enum uvm_request {
	REGISTER_VASPACE = 25,
	REGISTER_CHANNEL = 27,
	ENABLE_PEERS = 29,
	MAP_EXTERNAL = 33,
	FREE_RANGE = 34,
	REGISTER_GPU = 37,
	CREATE_RANGE = 73,
	MM_INITIALIZE = 75,
};

/* The steps of opening a GPU. Each needs those before it. */
enum step {
	STEP_CLIENT,
	STEP_NODE,
	STEP_DEVICE,
	STEP_UVM,
	STEP_MM,
	STEP_VASPACE,
	STEP_CHANNEL,
	STEP_REGISTER,
	STEP_SCHEDULE,
	STEPS
};

struct client {
	unsigned int card, release, minor;
	int control, node, uvm, mm;
	uint32_t root, id, device, subdevice, vaspace, group, share, channel, token, memory;
	uint32_t channel_class, compute_class, copy_class, put;
	uint8_t uuid[16];
	/* The notifier, USERD, ring, commands and semaphore, at this address for the GPU. */
	uint32_t *page, *usermode;
	uint64_t page_address;
};

/* A negative errno, or 0. */
int escape(int descriptor, unsigned int number, void *data, size_t size);
/* These give RM's status, or a negative errno. */
int allocate(struct client *client, uint32_t parent, uint32_t class, void *params,
	     uint32_t *handle);
int control(struct client *client, uint32_t handle, uint32_t command, void *params, size_t size);
int free_object(struct client *client, uint32_t handle);
int uvm(int descriptor, unsigned long request, void *params, size_t status_at);
int allocate_memory(struct client *client, uint32_t class, uint64_t size, uint32_t *handle);
int prepare_mapping(struct client *client, uint32_t memory, uint64_t size, int descriptor);
int create_range(struct client *client, uint64_t address, uint64_t size);
int map_external(struct client *client, const struct client *owner, uint32_t memory,
		 uint64_t address, uint64_t size);
int free_range(struct client *client, uint64_t address, uint64_t size);
int take_step(struct client *client, enum step step);
/* Every step before @end, on the card at that place in the driver's list. */
int open_client(struct client *client, unsigned int card, enum step end);
void close_client(struct client *client);

int open_node(const struct client *client);
/* NULL on failure. */
void *map_memory(struct client *client, uint32_t memory, uint64_t size, bool system);
/* Copies on the GPU and waits. 0, the notifier's error, or -ETIMEDOUT. */
int copy(struct client *client, uint64_t to, uint64_t from, uint32_t size);

#endif
