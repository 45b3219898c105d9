// SPDX-License-Identifier: MIT
/* The two message queues: rm:gsp/message_queue_cpu.c, message_queue_priv.h and msgq.c. */
#include <stdlib.h>

#include "gsp.h"

#define MAX_ELEMENTS   16
#define MAX_RECORD     (MAX_ELEMENTS * NV_PAGE)
#define MAX_BODY       (MAX_RECORD - sizeof(struct record_header))
#define SWAP_RX	       1
#define HEADER_VERSION 0x03000000
#define SIGNATURE      0x43505256

/* msgqTxHeader */
struct ring_header {
	uint32_t version, size, element_size, count, write, flags, read_at, entries_at;
};

/* GSP_MSG_QUEUE_ELEMENT, with its rpc_message_header_v */
struct record_header {
	uint8_t authentication[32];
	uint32_t checksum, number, elements, padding;
	uint32_t version, signature, length, function, result, private_result, sequence, spare;
};

#define ELEMENT_HEADER_SIZE offsetof(struct record_header, version)

struct nv_record {
	struct nv_record *next;
	struct record_header header;
	uint8_t body[];
};

/* None of these accesses crosses a page. */
static bool get(struct nv_gsp *gsp, uint64_t offset, void *data, size_t size)
{
	return sim_dma_read(gsp->gpu->card, gsp->queues.pages[offset / NV_PAGE] + offset % NV_PAGE,
			    data, size);
}

static bool put(struct nv_gsp *gsp, uint64_t offset, const void *data, size_t size)
{
	return sim_dma_write(gsp->gpu->card, gsp->queues.pages[offset / NV_PAGE] + offset % NV_PAGE,
			     data, size);
}

static bool give_up(struct nv_gsp *gsp, const char *why)
{
	gsp->queues.broken = true;
	return nv_refuse(gsp->gpu, "the GSP's queues: %s", why);
}

static bool read_page_list(struct nv_gsp *gsp, uint64_t address, uint32_t count)
{
	uint64_t *pages = gsp->queues.pages;

	if (!count || count > NV_QUEUE_PAGES)
		return give_up(gsp, "the model takes from 1 to 512 pages");
	if (!nv_boot_read(gsp->gpu, nv_system(address), pages, count * sizeof(*pages)))
		return false;
	if (pages[0] != address)
		return give_up(gsp, "their page list does not begin with its own page");
	for (uint32_t i = 0; i < count; i++)
		if (!pages[i] || pages[i] % NV_PAGE)
			return give_up(gsp, "their page list has an empty or misaligned entry");
	return true;
}

static bool is_sound(const struct ring_header *header, uint64_t size)
{
	return !header->version && header->size == size && header->element_size == NV_PAGE &&
	       header->read_at >= sizeof(*header) && header->read_at <= NV_PAGE - 4 &&
	       header->read_at % 4 == 0 && header->entries_at &&
	       header->entries_at % NV_PAGE == 0 && header->entries_at < size &&
	       header->count == (size - header->entries_at) / NV_PAGE &&
	       header->count > MAX_ELEMENTS;
}

bool nv_queues_link(struct nv_gsp *gsp, const uint8_t *arguments)
{
	const uint64_t end = nv_get32(arguments, 8) * NV_PAGE;
	const uint64_t commands = nv_get64(arguments, 16), status = nv_get64(arguments, 24);
	struct nv_queues *queues = &gsp->queues;
	struct ring_header theirs, ours;

	if (!read_page_list(gsp, nv_get64(arguments, 0), nv_get32(arguments, 8)))
		return false;
	if (!commands || commands >= status || status >= end || (commands | status) % NV_PAGE ||
	    end - status <= MAX_RECORD + NV_PAGE)
		return give_up(gsp, "their offsets do not fit their pages");
	if (!get(gsp, commands, &theirs, sizeof(theirs)) || !is_sound(&theirs, status - commands))
		return give_up(gsp, "the command queue's header is wrong");
	ours = (struct ring_header){ .size = end - status,
				     .element_size = NV_PAGE,
				     .count = (end - status) / NV_PAGE - 1,
				     .flags = SWAP_RX,
				     .read_at = sizeof(ours),
				     .entries_at = NV_PAGE };
	queues->commands =
		(struct nv_ring){ commands, commands + theirs.entries_at, .count = theirs.count };
	queues->status = (struct nv_ring){ status, status + ours.entries_at, .count = ours.count };
	/* If both sides agree, each keeps its read pointer in the header that it writes. */
	queues->commands.read_pointer =
		theirs.flags & SWAP_RX ? status + ours.read_at : commands + theirs.read_at;
	queues->status.read_pointer =
		theirs.flags & SWAP_RX ? commands + theirs.read_at : status + ours.read_at;
	return put(gsp, queues->commands.read_pointer, &(uint32_t){ 0 }, sizeof(uint32_t)) &&
	       put(gsp, status, &ours, sizeof(ours));
}

static uint32_t checksum(const void *data, size_t size)
{
	uint64_t sum = 0;

	for (size_t at = 0; at < size; at += sizeof(sum))
		sum ^= nv_get64(data, at);
	return sum >> 32 ^ sum;
}

static uint32_t elements_of(uint32_t length)
{
	return (ELEMENT_HEADER_SIZE + length + NV_PAGE - 1) / NV_PAGE;
}

static uint32_t used(const struct nv_ring *ring)
{
	return (ring->write + ring->count - ring->read) % ring->count;
}

static uint64_t element(const struct nv_ring *ring, uint32_t index)
{
	return ring->entries + index % ring->count * NV_PAGE;
}

void nv_queues_notice(struct nv_gsp *gsp)
{
	struct nv_ring *ring = &gsp->queues.commands;

	if (!get(gsp, ring->header + offsetof(struct ring_header, write), &ring->write, 4) ||
	    ring->write >= ring->count)
		give_up(gsp, "the command queue's write pointer is past its end");
}

static const char *framing_fault(const struct nv_ring *ring, const struct record_header *header)
{
	if (header->version != HEADER_VERSION || header->signature != SIGNATURE)
		return "a record lacks the RPC header's version or signature";
	if (header->length < NV_RPC_HEADER_SIZE ||
	    header->length > MAX_RECORD - ELEMENT_HEADER_SIZE)
		return "a record's length is less than its header, or over 16 elements";
	if (header->elements != elements_of(header->length))
		return "a record's element count does not match its length";
	if (header->elements > used(ring))
		return "the write pointer is in the middle of a record";
	return header->number == ring->sequence ? NULL : "a record is out of sequence";
}

static bool append(struct nv_gsp *gsp, const struct record_header *header, const uint8_t *body)
{
	const size_t size = header->length - NV_RPC_HEADER_SIZE;
	struct nv_message *request = &gsp->request;
	uint8_t *whole;

	if (!request->body == (header->function == NV_RPC_CONTINUATION_RECORD))
		return give_up(gsp, request->body ? "a continuation record is missing" :
						    "a continuation record continues nothing");
	if (request->size + size > NV_MAX_RPC_SIZE)
		return give_up(gsp, "the model takes messages of up to 1 MiB");
	whole = sim_alloc(request->size + size);
	if (request->body)
		memcpy(whole, request->body, request->size);
	else
		*request = (struct nv_message){ header->function, .sequence = header->sequence };
	memcpy(whole + request->size, body, size);
	free(request->body);
	request->body = whole;
	request->size += size;
	return true;
}

bool nv_queues_receive(struct nv_gsp *gsp, bool *is_full)
{
	static uint8_t record[MAX_RECORD];
	struct nv_ring *ring = &gsp->queues.commands;
	struct record_header header;
	const char *fault;

	if (gsp->queues.broken || !used(ring) ||
	    !get(gsp, element(ring, ring->read), &header, sizeof(header)))
		return false;
	fault = framing_fault(ring, &header);
	if (fault)
		return give_up(gsp, fault);
	for (uint32_t i = 0; i < header.elements; i++)
		get(gsp, element(ring, ring->read + i), record + i * NV_PAGE, NV_PAGE);
	if (checksum(record, ELEMENT_HEADER_SIZE + header.length))
		return give_up(gsp, "a record's checksum is wrong");
	ring->sequence++;
	ring->read = (ring->read + header.elements) % ring->count;
	put(gsp, ring->read_pointer, &ring->read, sizeof(ring->read));
	*is_full = header.length == MAX_RECORD - ELEMENT_HEADER_SIZE;
	return append(gsp, &header, record + sizeof(header));
}

static struct nv_record *new_record(struct nv_ring *ring, const struct nv_message *message,
				    size_t offset, size_t size)
{
	const uint32_t length = NV_RPC_HEADER_SIZE + size, elements = elements_of(length);
	struct nv_record *record = sim_alloc(sizeof(*record) + elements * NV_PAGE);

	record->header = (struct record_header){
		.number = ring->sequence++,
		.elements = elements,
		.version = HEADER_VERSION,
		.signature = SIGNATURE,
		.length = length,
		.function = offset ? NV_RPC_CONTINUATION_RECORD : message->function,
		.result = message->result,
		.private_result = message->result,
		.sequence = message->sequence,
	};
	memcpy(record->body, message->body + offset, size);
	record->header.checksum = checksum(&record->header, ELEMENT_HEADER_SIZE + length);
	return record;
}

void nv_queues_send(struct nv_gsp *gsp, const struct nv_message *message)
{
	struct nv_record **link = &gsp->queues.outbox;
	size_t done = 0;

	while (*link)
		link = &(*link)->next;
	do {
		const size_t size =
			message->size - done < MAX_BODY ? message->size - done : MAX_BODY;

		*link = new_record(&gsp->queues.status, message, done, size);
		link = &(*link)->next;
		done += size;
	} while (done < message->size);
	nv_queues_flush(gsp);
}

/* One element always stays empty. */
static bool has_room(struct nv_gsp *gsp, uint32_t elements)
{
	struct nv_ring *ring = &gsp->queues.status;
	const uint32_t before = ring->read, pending = used(ring);

	if (!get(gsp, ring->read_pointer, &ring->read, sizeof(ring->read)) ||
	    ring->read >= ring->count ||
	    (ring->read + ring->count - before) % ring->count > pending)
		return give_up(gsp, "the status queue's read pointer has passed its write pointer");
	return used(ring) + elements < ring->count;
}

void nv_queues_flush(struct nv_gsp *gsp)
{
	struct nv_queues *queues = &gsp->queues;
	struct nv_ring *ring = &queues->status;

	while (queues->outbox && !queues->broken &&
	       has_room(gsp, queues->outbox->header.elements)) {
		struct nv_record *record = queues->outbox;
		const uint8_t *bytes = (const uint8_t *)record + offsetof(struct nv_record, header);

		for (uint32_t i = 0; i < record->header.elements; i++)
			put(gsp, element(ring, ring->write + i), bytes + i * NV_PAGE, NV_PAGE);
		ring->write = (ring->write + record->header.elements) % ring->count;
		put(gsp, ring->header + offsetof(struct ring_header, write), &ring->write, 4);
		queues->outbox = record->next;
		free(record);
		nv_core_interrupt(gsp->gpu->gsp_falcon);
	}
}

void nv_queues_drop(struct nv_queues *queues)
{
	while (queues->outbox) {
		struct nv_record *record = queues->outbox;

		queues->outbox = record->next;
		free(record);
	}
}
