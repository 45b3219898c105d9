// SPDX-License-Identifier: MIT
/* Layouts are from v{9,11,12}_structs.h, and values from kfd_mqd_manager_v{9,11,12}.c. */
#include <string.h>

#include "amd/formats/mqd.h"
#include "core/util.h"

#define WORD_HEADER		 0
#define WORD_PIPELINESTAT_ENABLE 11
#define WORD_LOGIC_XCC_ID	 39
#define WORD_TG_CHUNK_SIZE	 41
#define WORD_STRIDE_SIZE	 226

#define HEADER			0xc0310800
#define PRELOAD_REQ		1u
#define PRELOAD_SIZE(size)	((size) << 8)
#define QUANTUM			0x111 /* on, and one unit of scale 1 */
#define DOORBELL_BIF_DROP	(1u << 1)
#define RPTR_BLOCK_SIZE(size)	((size) << 8)
#define QUEUE_FULL_EN		(1u << 14)
#define WPP_CLAMP_EN		(1u << 16)
#define NO_UPDATE_RPTR		(1u << 27)
#define UNORD_DISPATCH		(1u << 28)
#define MIN_IB_AVAIL_SIZE(size) ((size) << 20)
#define STATUS_DISPATCH_PTR	(1u << 14)
#define STATUS_PCIE_ATOMICS	(1u << 29)
#define CONTROL_PRIV_STATE	(1u << 8)
#define EOP_SIZE_MAX		0xau

#define PIPE_PRIORITY_MEDIUM  1
#define PIPE_PRIORITY_HIGH    2
#define QUEUE_PRIORITY_NORMAL 7
#define QUEUE_PRIORITY_HIGH   15

/* compute_static_thread_mgmt_se0 and on */
static const uint8_t mask_words[MQD_ENGINES_MAX] = { 23, 24, 26, 27, 44, 45, 46, 47 };

const struct mqd_format mqd_gfx9 = {
	.last_register = MQD_AQL_DISPATCH_ID_HI,
	.engines = 4,
	.preload_size = 0x53,
	.aql_pq_control = QUEUE_FULL_EN | WPP_CLAMP_EN | 2u << 25, /* SLOT_BASED_WPTR */
	.has_dies = true,
};

const struct mqd_format mqd_gfx11 = {
	.last_register = MQD_PQ_WPTR_HI,
	.engines = 8,
	.preload_size = 0x55,
	.aql_pq_control = QUEUE_FULL_EN | 2u << 18,
	.atomics_status = STATUS_PCIE_ATOMICS,
};

static void put_address(uint32_t *words, uint64_t address)
{
	words[0] = address;
	words[1] = address >> 32;
}

/* A ring of 2^(size + 1) dwords. */
static uint32_t size_field(uint64_t bytes)
{
	return log2_floor(bytes / 4) - 1;
}

static void encode_aql(const struct mqd_format *format, const struct mqd_queue *queue, uint32_t die,
		       uint32_t *words)
{
	words[MQD_AQL_CONTROL] = 1;
	words[MQD_PQ_DOORBELL_CONTROL] |= DOORBELL_BIF_DROP;
	words[MQD_PQ_CONTROL] |= format->aql_pq_control;
	if (!format->has_dies || die)
		words[MQD_PQ_CONTROL] |= NO_UPDATE_RPTR;
	if (format->has_dies) {
		words[WORD_TG_CHUNK_SIZE] = 1;
		words[WORD_LOGIC_XCC_ID] = (queue->first_die + die) % queue->dies;
	}
}

void mqd_encode(const struct mqd_format *format, const struct mqd_queue *queue, uint32_t die,
		uint32_t words[MQD_WORDS])
{
	memset(words, 0, MQD_WORDS * sizeof(*words));
	words[WORD_HEADER] = HEADER;
	words[WORD_PIPELINESTAT_ENABLE] = 1;
	for (uint32_t engine = 0; engine < format->engines; engine++)
		words[mask_words[engine]] = UINT32_MAX;
	if (format->has_dies)
		words[WORD_STRIDE_SIZE] = MQD_STRIDE;

	put_address(words + MQD_BASE_ADDR, queue->descriptor + (uint64_t)die * MQD_STRIDE);
	put_address(words + MQD_PQ_BASE, queue->ring >> 8);
	put_address(words + MQD_PQ_RPTR_REPORT_ADDR, queue->read_pointer);
	put_address(words + MQD_PQ_WPTR_POLL_ADDR, queue->write_pointer);
	put_address(words + MQD_EOP_BASE_ADDR, queue->eop >> 8);
	words[MQD_PERSISTENT_STATE] = PRELOAD_REQ | PRELOAD_SIZE(format->preload_size);
	words[MQD_PIPE_PRIORITY] = queue->is_urgent ? PIPE_PRIORITY_HIGH : PIPE_PRIORITY_MEDIUM;
	words[MQD_QUEUE_PRIORITY] = queue->is_urgent ? QUEUE_PRIORITY_HIGH : QUEUE_PRIORITY_NORMAL;
	words[MQD_QUANTUM] = QUANTUM;
	words[MQD_PQ_DOORBELL_CONTROL] = queue->doorbell * sizeof(uint64_t);
	words[MQD_PQ_CONTROL] = size_field(queue->ring_bytes) | RPTR_BLOCK_SIZE(5) | UNORD_DISPATCH;
	words[MQD_IB_CONTROL] = MIN_IB_AVAIL_SIZE(3);
	words[MQD_HQ_STATUS0] =
		STATUS_DISPATCH_PTR | (queue->has_atomics ? format->atomics_status : 0);
	words[MQD_CONTROL] = CONTROL_PRIV_STATE;
	words[MQD_EOP_CONTROL] = MIN(size_field(queue->eop_bytes), EOP_SIZE_MAX);
	if (queue->is_aql)
		encode_aql(format, queue, die, words);
}

void mqd_set_masks(const struct mqd_format *format, const uint32_t masks[MQD_ENGINES_MAX],
		   uint32_t words[MQD_WORDS])
{
	for (uint32_t engine = 0; engine < format->engines; engine++)
		words[mask_words[engine]] = masks[engine];
}
