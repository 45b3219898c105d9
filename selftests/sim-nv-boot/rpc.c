// SPDX-License-Identifier: MIT
/* The CPU's side of the queues, as in NVIDIA's message_queue_cpu.c, rpc.c and kernel_gsp.c */
#include "driver.h"

#define QUEUE_SIZE    0x40000
#define ELEMENTS      63
#define COMMANDS      (card->queues.bytes + PAGE)
#define STATUS	      (COMMANDS + QUEUE_SIZE)
#define HEADERS	      80
#define MAX_BODY      (16 * PAGE - HEADERS)
#define CONTINUATION  71
#define REGISTRY_SIZE 70000 /* which takes a continuation record */

#define WORD(queue, offset) (*(volatile uint32_t *)((queue) + (offset)))

static uint8_t record[16 * PAGE];

void make_queues(uint8_t *arguments)
{
	const uint32_t header[] = { 0, QUEUE_SIZE, PAGE, ELEMENTS + wrong("queue-header"),
				    0, 1,	   32,	 PAGE };
	const size_t pages = 1 + 2ul * QUEUE_SIZE / PAGE;

	card->queues = take(pages * PAGE);
	for (size_t i = 0; i < pages; i++)
		nv_put64(card->queues.bytes, i * 8, card->queues.address + i * PAGE);
	memcpy(COMMANDS, header, sizeof(header));
	nv_put64(arguments, 0, card->queues.address);
	nv_put32(arguments, 8, pages);
	nv_put64(arguments, 16, PAGE);
	nv_put64(arguments, 24, PAGE + QUEUE_SIZE);
	card->sent = card->received = card->read_at = 0;
	memset(card->events, 0, sizeof(card->events));
}

static uint32_t checksum(size_t size)
{
	uint64_t sum = 0;

	for (size_t at = 0; at < size; at += 8)
		sum ^= nv_get64(record, at);
	return sum >> 32 ^ sum;
}

static void send_record(uint32_t function, const uint8_t *body, size_t size)
{
	const uint32_t elements = (HEADERS + size + PAGE - 1) / PAGE, write = WORD(COMMANDS, 16);
	const uint32_t header[HEADERS / 4] = { [9] = wrong("sequence") ? 0 : card->sent++,
					       elements + wrong("elements"),
					       0,
					       0x03000000,
					       0x43505256,
					       size + 32,
					       function,
					       ~0u,
					       ~0u };

	memset(record, 0, elements * PAGE);
	memcpy(record, header, sizeof(header));
	memcpy(record + HEADERS, body, size);
	nv_put32(record, 32, checksum(HEADERS + size) ^ wrong("checksum"));
	for (size_t i = 0; i < elements; i++)
		memcpy(COMMANDS + PAGE + (write + i) % ELEMENTS * PAGE, record + i * PAGE, PAGE);
	__sync_synchronize();
	WORD(COMMANDS, 16) = (write + elements) % ELEMENTS;
	if (!wrong("no-ring"))
		REG(GSP + 0xc00) = 0;
}

void send_rpc(uint32_t function, const void *body, size_t size)
{
	for (size_t done = 0; done < size; done += MAX_BODY)
		send_record(done && !wrong("continuation") ? CONTINUATION : function,
			    (const uint8_t *)body + done,
			    size - done < MAX_BODY ? size - done : MAX_BODY);
}

void send_early_messages(void)
{
	/* One binary entry, named "A". */
	static uint32_t registry[REGISTRY_SIZE / 4] = { REGISTRY_SIZE,	    1,	24, 2, 28,
							REGISTRY_SIZE - 28, 'A' };
	const struct rig_ioc_info pci = info_of(card->fd);
	uint8_t info[928] = { 0 };

	nv_put64(info, 0, bar_of(card->fd, RIG_BAR_REGISTERS).bus_address);
	nv_put64(info, 8, bar_of(card->fd, RIG_BAR_VRAM).bus_address);
	nv_put64(info, 16,
		 wrong("system-info") ? 0 : bar_of(card->fd, RIG_BAR_INSTANCE).bus_address);
	nv_put64(info, 32, pci.bus << 8);
	nv_put32(info, 80, card->has_fsp ? 0x92000 : 0x88000);
	nv_put32(info, 84, PAGE);
	nv_put32(info, 88, pci.device_id << 16 | pci.vendor_id);
	nv_put32(info, 92, pci.subsystem_device_id << 16 | pci.subsystem_vendor_id);
	nv_put32(info, 96, pci.revision);
	if (!wrong("no-system-info"))
		send_rpc(72, info, sizeof(info) - (wrong("old-layout") ? 8 : 0));
	registry[5] = REGISTRY_SIZE - 28 + wrong("registry");
	send_rpc(73, registry, sizeof(registry));
}

static void resume(void)
{
	reset_falcon(GSP, true);
	if (!wrong("resume-arguments"))
		give_arguments();
	start_falcon(SEC2);
	await(0x1180f8, 1 << 26, 1 << 26, "the resume");
	require(!REG(SEC2 + 0x40), "the resume");
}

static void run_sequencer(const uint32_t *script, uint32_t length)
{
	static const uint8_t operands[] = { 2, 3, 5, 1, 2, 0, 0, 0, 0 };
	const int swap = wrong("modify");

	for (const uint32_t *at = script; at < script + length; at += 1 + operands[*at]) {
		if (*at == 0)
			REG(at[1]) = at[2];
		else if (*at == 1)
			REG(at[1]) = (REG(at[1]) & ~at[2 + swap]) | (at[2] & at[3]);
		else if (*at == 2 && !wrong("poll"))
			await(at[1], at[2], at[3], "the sequencer's poll");
		else if (*at == 5)
			reset_falcon(GSP, false), allow_physical(GSP);
		else if (*at == 6)
			start_falcon(GSP);
		else if (*at == 7)
			await(GSP + 0x100, 0x10, 0x10, "the sequencer's program");
		else if (*at == 8)
			resume();
	}
}

static void take_record(void)
{
	uint32_t elements = 1;

	while (WORD(STATUS, 16) == card->read_at)
		keep_waiting("the GSP's answer");
	__sync_synchronize();
	for (size_t i = 0; i < elements; i++) {
		memcpy(record + i * PAGE, STATUS + PAGE + (card->read_at + i) % ELEMENTS * PAGE,
		       PAGE);
		elements = nv_get32(record, 40);
		require(elements - 1 < 16, "a record's element count");
	}
	require(!checksum(48 + nv_get32(record, 56)), "a record's checksum");
	require(nv_get32(record, 36) == card->received++, "a record's sequence number");
	if (wrong("by-length"))
		elements = (nv_get32(record, 56) + PAGE - 1) / PAGE;
	card->read_at = (card->read_at + elements) % ELEMENTS;
	WORD(COMMANDS, 32) = (card->read_at + 20 * wrong("read-pointer")) % ELEMENTS;
}

uint32_t receive(uint32_t function, void *body, size_t size)
{
	size_t done = 0;

	for (;;) {
		uint32_t got, length;

		take_record();
		got = nv_get32(record, 60);
		length = nv_get32(record, 56) - 32;
		if (got >= 0x1000)
			card->events[got % COUNT(card->events)]++;
		if (got == 0x1002)
			run_sequencer((uint32_t *)(record + HEADERS + 40),
				      nv_get32(record, HEADERS + 4));
		if (got == 0x1004)
			memcpy(card->last_fault, record + HEADERS, sizeof(card->last_fault));
		if (got == 0x1006)
			memcpy(card->last_error, record + HEADERS, sizeof(card->last_error));
		if (got != (done ? CONTINUATION : function))
			continue;
		if (size)
			memcpy((uint8_t *)body + done, record + HEADERS,
			       length < size - done ? length : size - done);
		done += length;
		if (done >= size)
			return nv_get32(record, 64);
	}
}

void call_gsp(uint32_t function, void *body, size_t size)
{
	send_rpc(function, body, size);
	require(!receive(function, body, size), "an RPC");
}

void allocate(uint32_t parent, uint32_t handle, uint32_t class, const void *params, size_t size)
{
	uint32_t body[128] = { CLIENT, parent, handle, class, 0, size };

	if (size)
		memcpy(&body[8], params, size);
	call_gsp(103, body, 32 + size);
}

uint32_t try_control(uint32_t handle, uint32_t command, void *params, size_t size)
{
	static uint32_t body[0x6000];

	memcpy(body, (uint32_t[]){ CLIENT, handle, command, 0, size, 0 }, 24);
	memcpy(&body[6], params, size);
	send_rpc(76, body, 24 + size);
	memset(body, 0xff, 24 + size);
	require(!receive(76, body, 24 + size), "an RPC");
	memcpy(params, &body[6], size);
	return body[3];
}

void control(uint32_t handle, uint32_t command, void *params, size_t size)
{
	require(!try_control(handle, command, params, size), "a control");
}
