// SPDX-License-Identifier: MIT
/* Parameters are arrays of words, at the offsets that the open kernel modules' headers give. */
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "client.h"

#define PAIR(value)	       (uint32_t)(uint64_t)(value), (uint32_t)((uint64_t)(value) >> 32)
#define POINTER(value)	       PAIR((uintptr_t)(value))
#define HIGH_LOW(value)	       (uint32_t)((value) >> 32), (uint32_t)(value)
#define METHODS(method, count) (1u << 29 | (count) << 16 | 4 << 13 | (method) / 4)

#define USERD	  0x200
#define RING	  0x400
#define SEMAPHORE 0x800
#define COMMANDS  0x1000
#define ENTRIES	  16
#define SECONDS	  120

#define TRY(call)                       \
	do {                            \
		int failure = (call);   \
                                        \
		if (failure)            \
			return failure; \
	} while (0)

int escape(int descriptor, unsigned int number, void *data, size_t size)
{
	return ioctl(descriptor, _IOC(_IOC_READ | _IOC_WRITE, 'F', number, size), data) ? -errno :
											  0;
}

int allocate(struct client *client, uint32_t parent, uint32_t class, void *params, uint32_t *handle)
{
	uint32_t words[8] = { client->root, parent, 0, class, POINTER(params) };

	TRY(escape(client->control, 0x2b, words, sizeof(words)));
	*handle = words[2];
	return words[7];
}

int control(struct client *client, uint32_t handle, uint32_t command, void *params, size_t size)
{
	uint32_t words[8] = { client->root, handle, command, 0, POINTER(params), size };

	return escape(client->control, 0x2a, words, sizeof(words)) ?: (int)words[7];
}

int free_object(struct client *client, uint32_t handle)
{
	uint32_t words[4] = { client->root, 0, handle };

	return escape(client->control, 0x29, words, sizeof(words)) ?: (int)words[3];
}

int uvm(int descriptor, unsigned long request, void *params, size_t status_at)
{
	return ioctl(descriptor, request, params) ? -errno : ((int *)params)[status_at / 4];
}

int allocate_memory(struct client *client, uint32_t class, uint64_t size, uint32_t *handle)
{
	uint32_t words[32] = { client->root, [6] = (class == SYSTEM_CLASS) << 25,
			       [16] = PAIR(size) };

	return allocate(client, client->device, class, words, handle);
}

int open_node(const struct client *client)
{
	char path[32];

	snprintf(path, sizeof(path), "/dev/nvidia%u", client->minor);
	return open(path, O_RDWR | O_CLOEXEC);
}

int prepare_mapping(struct client *client, uint32_t memory, uint64_t size, int descriptor)
{
	uint32_t words[14] = { client->root, client->device, memory, [6] = PAIR(size),
			       [12] = descriptor };

	return escape(client->control, 0x4e, words, sizeof(words)) ?: (int)words[10];
}

void *map_memory(struct client *client, uint32_t memory, uint64_t size, bool system)
{
	int descriptor = system ? open("/dev/nvidiactl", O_RDWR | O_CLOEXEC) : open_node(client);
	void *bytes = MAP_FAILED;

	if (descriptor < 0)
		return NULL;
	if (!prepare_mapping(client, memory, size, descriptor))
		bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
	close(descriptor);
	return bytes == MAP_FAILED ? NULL : bytes;
}

int create_range(struct client *client, uint64_t address, uint64_t size)
{
	return uvm(client->uvm, CREATE_RANGE, (uint64_t[3]){ address, size }, 16);
}

int map_external(struct client *client, const struct client *owner, uint32_t memory,
		 uint64_t address, uint64_t size)
{
	uint32_t words[9264 / 4] = { PAIR(address), PAIR(size) };
	size_t tail = (client->release < 550 ? 1200 : 9264) - 24;

	memcpy(&words[6], client->uuid, sizeof(client->uuid));
	memcpy(&words[tail / 4], (uint32_t[]){ 1, 0, owner->control, owner->root, memory }, 20);
	return uvm(client->uvm, MAP_EXTERNAL, words, tail + 20);
}

int free_range(struct client *client, uint64_t address, uint64_t size)
{
	return uvm(client->uvm, FREE_RANGE, (uint64_t[3]){ address, size },
		   client->release < 590 ? 16 : 8);
}

static int start_client(struct client *client)
{
	uint32_t cards[32][18], version[18] = { '2' };

	client->control = open("/dev/nvidiactl", O_RDWR | O_CLOEXEC);
	if (client->control < 0)
		return -errno;
	TRY(escape(client->control, 210, version, sizeof(version)));
	client->release = strtoul((char *)&version[2], NULL, 10);
	TRY(escape(client->control, 200, cards, sizeof(cards)));
	client->id = cards[client->card][4];
	client->minor = cards[client->card][14];
	return allocate(client, 0, 0x41, NULL, &client->root);
}

static int start_node(struct client *client)
{
	client->node = open_node(client);
	return client->node < 0 ? -errno : escape(client->node, 201, &client->control, sizeof(int));
}

static int start_device(struct client *client)
{
	uint32_t info[8] = { client->id }, uuid[67] = { 0, 2 }, classes[32];
	uint32_t list[4] = { 32, 0, POINTER(classes) };

	TRY(control(client, client->root, 0x205, info, sizeof(info)));
	TRY(allocate(client, client->root, 0x80, (uint32_t[14]){ info[2] }, &client->device));
	TRY(allocate(client, client->device, 0x2080, NULL, &client->subdevice));
	TRY(control(client, client->subdevice, 0x2080014a, uuid, sizeof(uuid)));
	memcpy(client->uuid, &uuid[3], sizeof(client->uuid));
	TRY(control(client, client->device, 0x800201, list, sizeof(list)));
	for (uint32_t i = 0; i < list[0]; i++) {
		if ((classes[i] & 0xff) == 0x6f)
			client->channel_class = classes[i];
		if ((classes[i] & 0xff) == 0xc0)
			client->compute_class = classes[i];
		if ((classes[i] & 0xff) == 0xb5)
			client->copy_class = classes[i];
	}
	return 0;
}

/* Most of UVM's requests begin with a UUID. */
static int uvm_on_gpu(struct client *client, enum uvm_request request, const uint32_t *rest,
		      size_t status_at)
{
	uint32_t words[14] = { 0 };

	memcpy(words, client->uuid, sizeof(client->uuid));
	memcpy(&words[4], rest, status_at - sizeof(client->uuid));
	return uvm(client->uvm, request, words, status_at);
}

static int start_uvm(struct client *client)
{
	client->uvm = open("/dev/nvidia-uvm", O_RDWR | O_CLOEXEC);
	if (client->uvm < 0)
		return -errno;
	TRY(uvm(client->uvm, 0x30000001, (uint64_t[2]){ 0 }, 8));
	return uvm_on_gpu(client, REGISTER_GPU, (uint32_t[5]){ 0, 0, ~0u }, 36);
}

static int start_mm(struct client *client)
{
	client->mm = open("/dev/nvidia-uvm", O_RDWR | O_CLOEXEC);
	return uvm(client->mm, MM_INITIALIZE, (uint32_t[2]){ client->uvm }, 4);
}

static int start_vaspace(struct client *client)
{
	TRY(allocate(client, client->device, 0x90f1, (uint32_t[14]){ 0, 0x48 }, &client->vaspace));
	return uvm_on_gpu(client, REGISTER_VASPACE,
			  (uint32_t[]){ client->control, client->root, client->vaspace }, 28);
}

static int start_channel(struct client *client)
{
	uint32_t channel[94] = { [2] = PAIR(client->page_address + RING), ENTRIES }, handle;
	bool widened = client->release >= 610;

	TRY(allocate_memory(client, SYSTEM_CLASS, BUFFER_BYTES, &client->memory));
	TRY(create_range(client, client->page_address, BUFFER_BYTES));
	TRY(map_external(client, client, client->memory, client->page_address, BUFFER_BYTES));
	TRY(allocate(client, client->subdevice, 0xc461, NULL, &handle));
	client->page = map_memory(client, client->memory, BUFFER_BYTES, true);
	client->usermode = map_memory(client, handle, BUFFER_BYTES, false);
	TRY(client->page && client->usermode ? 0 : -ENOMEM);
	TRY(allocate(client, client->device, 0xa06c, (uint32_t[5]){ [3] = 1 }, &client->group));
	TRY(allocate(client, client->group, 0x9067, (uint32_t[3]){ client->vaspace, 1 },
		     &client->share));
	channel[0] = channel[8 + widened] = client->memory;
	channel[6] = client->share;
	channel[16 + 2 * widened] = USERD;
	TRY(allocate(client, client->group, client->channel_class, channel, &client->channel));
	TRY(allocate(client, client->channel, client->compute_class, NULL, &handle));
	TRY(allocate(client, client->channel, client->copy_class, NULL, &handle));
	return control(client, client->channel, 0xc36f0108, &client->token, sizeof(client->token));
}

static int register_channel(struct client *client)
{
	return uvm_on_gpu(client, REGISTER_CHANNEL,
			  (uint32_t[]){ client->control, client->root, client->channel, 0,
					PAIR(1ull << 36), PAIR(64 << 20) },
			  48);
}

static int schedule(struct client *client)
{
	return control(client, client->group, 0xa06c0101, (uint8_t[3]){ 1 },
		       client->release < 575 ? 2 : 3);
}

int take_step(struct client *client, enum step step)
{
	static int (*const steps[STEPS])(struct client *) = {
		start_client,  start_node,    start_device,	start_uvm, start_mm,
		start_vaspace, start_channel, register_channel, schedule,
	};

	return steps[step](client);
}

int open_client(struct client *client, unsigned int card, enum step end)
{
	*client = (struct client){ .card = card,
				   .control = -1,
				   .node = -1,
				   .uvm = -1,
				   .mm = -1,
				   .page_address = 1 << 30 };
	for (enum step step = 0; step < end; step++)
		TRY(take_step(client, step));
	return 0;
}

void close_client(struct client *client)
{
	const int descriptors[] = { client->mm, client->uvm, client->node, client->control };

	if (client->page)
		munmap(client->page, BUFFER_BYTES);
	if (client->usermode)
		munmap(client->usermode, BUFFER_BYTES);
	for (size_t i = 0; i < 4; i++)
		if (descriptors[i] >= 0)
			close(descriptors[i]);
}

int copy(struct client *client, uint64_t to, uint64_t from, uint32_t size)
{
	const uint32_t commands[] = {
		METHODS(0x240, 3),
		HIGH_LOW(client->page_address + SEMAPHORE),
		client->put + 1,
		METHODS(0x400, 7),
		HIGH_LOW(from),
		HIGH_LOW(to),
		0,
		0,
		size,
		METHODS(0x300, 1),
		0x18e,
	};
	uint32_t *page = client->page, *entry = &page[RING / 4 + 2 * (client->put % ENTRIES)];

	memcpy(&page[COMMANDS / 4], commands, sizeof(commands));
	entry[0] = client->page_address + COMMANDS;
	entry[1] = sizeof(commands) / 4 << 10;
	__atomic_store_n(&page[(USERD + 0x8c) / 4], ++client->put % ENTRIES, __ATOMIC_SEQ_CST);
	__atomic_store_n(&client->usermode[0x90 / 4], client->token, __ATOMIC_SEQ_CST);
	for (int waited = 0; waited < SECONDS * 1000; waited++, usleep(1000)) {
		if (__atomic_load_n(&page[SEMAPHORE / 4], __ATOMIC_ACQUIRE) == client->put)
			return 0;
		if (__atomic_load_n(&page[3], __ATOMIC_ACQUIRE))
			return page[2];
	}
	return -ETIMEDOUT;
}
