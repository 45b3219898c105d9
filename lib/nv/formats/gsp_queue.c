// SPDX-License-Identifier: MIT
/* From NVIDIA's msgq.c, message_queue_cpu.c, g_rpc-message-header.h and, for long calls, rpc.c. */
#include "nv/formats/gsp_queue.h"

#include <string.h>

#include "core/barrier.h"
#include "core/bytes.h"
#include "core/error.h"
#include "core/util.h"

#define FLAG_SWAP_RX   1 /* each side keeps its read pointer in the ring that it writes */
#define HEADER_VERSION 0x03000000
#define SIGNATURE      0x43505256 /* "VRPC" */
#define RESULT_PENDING 0xffffffff
#define READ_TRIES     3

/* msgqTxHeader */
struct ring_header {
	uint32_t version, bytes;
	uint32_t element_bytes, element_count;
	uint32_t write_pointer;
	uint32_t flags;
	uint32_t read_pointer_offset, elements_offset;
};

/* GSP_MSG_QUEUE_ELEMENT */
struct record_head {
	uint8_t encryption[32];
	uint32_t checksum, sequence, element_count, padding;
	struct {
		uint32_t version, signature;
		uint32_t bytes; /* with this header */
		uint32_t function;
		uint32_t result, private_result;
		uint32_t sequence, spare;
	} rpc;
};

_Static_assert(sizeof(struct record_head) == GSP_RECORD_HEAD_BYTES, "GSP_MSG_QUEUE_ELEMENT");

void gsp_queue_init(struct gsp_queue *queue, void *memory)
{
	const struct ring_header header = {
		.bytes = GSP_QUEUE_BYTES,
		.element_bytes = GSP_ELEMENT_BYTES,
		.element_count = GSP_QUEUE_BYTES / GSP_ELEMENT_BYTES - 1,
		.flags = FLAG_SWAP_RX,
		.read_pointer_offset = sizeof(header),
		.elements_offset = GSP_ELEMENT_BYTES,
	};

	memcpy(memory, &header, sizeof(header));
	queue->memory = memory;
	queue->status = (struct gsp_ring){ 0 };
	queue->command = (struct gsp_ring){
		.elements = queue->memory + header.elements_offset,
		.count = header.element_count,
		.write_pointer = queue->memory + offsetof(struct ring_header, write_pointer),
	};
}

int gsp_queue_link(struct gsp_queue *queue)
{
	uint8_t *memory = queue->memory + GSP_QUEUE_BYTES;
	uint8_t *ours = queue->memory + sizeof(struct ring_header), *theirs;
	struct ring_header header;

	barrier_full();
	memcpy(&header, memory, sizeof(header));
	if (header.version || header.bytes != GSP_QUEUE_BYTES ||
	    header.element_bytes != GSP_ELEMENT_BYTES ||
	    header.read_pointer_offset < sizeof(header) || header.read_pointer_offset % 4 ||
	    !range_fits(header.read_pointer_offset, 4, header.elements_offset) ||
	    !range_fits(header.elements_offset, GSP_ELEMENT_BYTES, GSP_QUEUE_BYTES) ||
	    header.element_count != (GSP_QUEUE_BYTES - header.elements_offset) / GSP_ELEMENT_BYTES)
		return -EAGAIN;

	theirs = memory + header.read_pointer_offset;
	queue->command.read_pointer = header.flags & FLAG_SWAP_RX ? theirs : ours;
	queue->status = (struct gsp_ring){
		.elements = memory + header.elements_offset,
		.count = header.element_count,
		.write_pointer = memory + offsetof(struct ring_header, write_pointer),
		.read_pointer = header.flags & FLAG_SWAP_RX ? ours : theirs,
	};
	shared_write32(queue->status.read_pointer, 0);
	return 0;
}

/* It takes in the bytes up to the next multiple of 8. */
static uint32_t checksum(const uint64_t *words, size_t bytes)
{
	uint64_t sum = 0;

	for (size_t i = 0; i < divide_up(bytes, sizeof(*words)); i++)
		sum ^= words[i];
	return sum ^ sum >> 32;
}

static uint8_t *element(const struct gsp_ring *ring, uint32_t ahead)
{
	return ring->elements +
	       (size_t)((ring->position + ahead) % ring->count) * GSP_ELEMENT_BYTES;
}

int gsp_queue_send(struct gsp_queue *queue, struct gsp_call *call)
{
	struct gsp_ring *ring = &queue->command;
	size_t body_bytes = MIN(call->bytes - call->sent, (size_t)GSP_BODY_BYTES_MAX);
	uint32_t read = ring->read_pointer ? shared_read32(ring->read_pointer) : 0;
	uint8_t *staging = (uint8_t *)queue->staging;
	struct record_head head = {
		.sequence = ring->sequence,
		.element_count = divide_up(sizeof(head) + body_bytes, GSP_ELEMENT_BYTES),
		.rpc = {
			.version = HEADER_VERSION,
			.signature = SIGNATURE,
			.bytes = sizeof(head.rpc) + body_bytes,
			.function = call->sent ? GSP_CONTINUATION_RECORD : call->function,
			.result = RESULT_PENDING,
			.private_result = RESULT_PENDING,
		},
	};

	if (read >= ring->count)
		return error_set(-EPROTO, "the GSP's read pointer is %u, in a ring of %u", read,
				 ring->count);
	/* One element stays empty, or a full ring would look like an empty one. */
	if ((read + ring->count - ring->position - 1) % ring->count < head.element_count)
		return -EAGAIN;
	barrier_full();

	memset(staging, 0, (size_t)head.element_count * GSP_ELEMENT_BYTES);
	memcpy(staging, &head, sizeof(head));
	memcpy(staging + sizeof(head), (uint8_t *)call->body + call->sent, body_bytes);
	store_le32(staging + offsetof(struct record_head, checksum),
		   checksum(queue->staging, sizeof(head) + body_bytes));
	for (uint32_t i = 0; i < head.element_count; i++)
		memcpy(element(ring, i), staging + (size_t)i * GSP_ELEMENT_BYTES,
		       GSP_ELEMENT_BYTES);

	barrier_write();
	ring->position = (ring->position + head.element_count) % ring->count;
	shared_write32(ring->write_pointer, ring->position);
	ring->sequence++;
	call->sent += body_bytes;
	return 0;
}

static int copy_record(struct gsp_queue *queue, struct record_head *head)
{
	const struct gsp_ring *ring = &queue->status;
	uint32_t written = shared_read32(ring->write_pointer);
	uint32_t ready = (written + ring->count - ring->position) % ring->count;
	uint8_t *staging = (uint8_t *)queue->staging;
	size_t bytes;

	if (written >= ring->count)
		return error_set(-EPROTO, "the GSP's write pointer is %u, in a ring of %u", written,
				 ring->count);
	if (!ready)
		return -EAGAIN;
	barrier_read();
	memcpy(staging, element(ring, 0), GSP_ELEMENT_BYTES);
	memcpy(head, staging, sizeof(*head));
	bytes = offsetof(struct record_head, rpc) + (size_t)head->rpc.bytes;
	if (head->element_count > MIN(ready, (uint32_t)GSP_RECORD_BYTES_MAX / GSP_ELEMENT_BYTES) ||
	    bytes < sizeof(*head) || bytes > (size_t)head->element_count * GSP_ELEMENT_BYTES)
		return error_set(-EPROTO,
				 "the GSP's record %u claims %zu bytes in %u of %u elements",
				 ring->sequence, bytes, head->element_count, ready);
	for (uint32_t i = 1; i < head->element_count; i++)
		memcpy(staging + (size_t)i * GSP_ELEMENT_BYTES, element(ring, i),
		       GSP_ELEMENT_BYTES);
	if (checksum(queue->staging, bytes))
		return error_set(-EPROTO, "the GSP's record %u fails its checksum", ring->sequence);
	if (head->sequence != ring->sequence)
		return error_set(-EPROTO, "the GSP sent record %u where %u was due", head->sequence,
				 ring->sequence);
	return 0;
}

int gsp_queue_receive(struct gsp_queue *queue, struct gsp_record *record)
{
	struct gsp_ring *ring = &queue->status;
	struct record_head head;
	int err = copy_record(queue, &head);

	/* The record's last bytes may still have been on their way. */
	for (int tries = 1; err == -EPROTO && tries < READ_TRIES; tries++) {
		barrier_full();
		err = copy_record(queue, &head);
	}
	if (err)
		return err;

	barrier_full();
	ring->position = (ring->position + head.element_count) % ring->count;
	shared_write32(ring->read_pointer, ring->position);
	ring->sequence++;
	*record = (struct gsp_record){
		.function = head.rpc.function,
		.result = head.rpc.result,
		.body = (uint8_t *)queue->staging + sizeof(head),
		.bytes = head.rpc.bytes - sizeof(head.rpc),
	};
	return 0;
}

/* Only a call that took several records is answered in several. */
enum gsp_reply gsp_call_take(struct gsp_call *call, const struct gsp_record *record)
{
	size_t bytes = MIN(record->bytes, call->bytes - call->received);

	if (record->function != (call->received ? GSP_CONTINUATION_RECORD : call->function))
		return GSP_REPLY_OTHER;
	if (bytes)
		memcpy((uint8_t *)call->body + call->received, record->body, bytes);
	call->received += bytes;
	call->result = call->result ?: record->result;
	if (call->bytes > GSP_BODY_BYTES_MAX && call->received < call->bytes && bytes)
		return GSP_REPLY_PART;
	return GSP_REPLY_WHOLE;
}
