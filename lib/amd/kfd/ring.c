// SPDX-License-Identifier: MIT
/* KFD's queues, with the area that their waves are saved to when they are preempted. */
#include <inttypes.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "amd/formats/resources.h"
#include "amd/kfd/internal.h"
#include "core/barrier.h"
#include "core/util.h"

#define PRIORITY_NORMAL 7
#define DOORBELL_BYTES	(KIB(1) * sizeof(uint64_t))

/* From Linux's amdkfd/kfd_queue.c. */
#define SGPR_BYTES_PER_CU    0x4000
#define LDS_BYTES_PER_CU     0x10000
#define HWREG_BYTES_PER_CU   0x1000
#define SAVE_HEADER_BYTES    sizeof(struct kfd_context_save_area_header)
#define DEBUG_BYTES_PER_WAVE 32
#define DEBUG_ALIGNMENT	     64
#define TARGET_GFX950	     90500
/* Until they began to publish the sizes, kernels took this one's register file for a small one. */
#define TARGET_GFX1151		110501
#define SMALL_VGPR_BYTES_PER_CU 0x40000

struct queue {
	uint32_t id;
	struct amd_memory save_area; /* zeroed for SDMA */
};

static uint64_t page_bytes(void)
{
	return sysconf(_SC_PAGESIZE);
}

/* Sets the two sizes of one die, and gives that of the whole area. */
static uint64_t size_save_area(const struct kfd_node *node, uint32_t vgpr_bytes,
			       struct kfd_ioctl_create_queue_args *args)
{
	bool is_gfx9 = kfd_node_target(node).major == 9;
	uint64_t cus = node->simd_count / node->simd_per_cu / node->num_xcc;
	uint64_t engines = node->array_count / node->simd_arrays_per_engine / node->num_xcc;
	uint64_t waves = is_gfx9 ? MIN(cus * 40, engines * 512) : cus * 32;
	uint64_t lds = node->gfx_target_version == TARGET_GFX950 ? KIB(node->lds_size_in_kb) :
								   LDS_BYTES_PER_CU;
	uint64_t stack = align_up(SAVE_HEADER_BYTES + waves * (is_gfx9 ? 8 : 12) + 8, page_bytes());
	uint64_t data = align_up(cus * (vgpr_bytes + SGPR_BYTES_PER_CU + lds + HWREG_BYTES_PER_CU),
				 page_bytes());
	uint64_t debug = align_up(waves * DEBUG_BYTES_PER_WAVE, DEBUG_ALIGNMENT);

	args->ctl_stack_size = node->ctl_stack_size ?: stack;
	args->ctx_save_restore_size = node->cwsr_size ?: stack + data;
	return align_up((args->ctx_save_restore_size + debug) * node->num_xcc, page_bytes());
}

/*
 * The header tells send_exception_work_handler() of amdkfd/kfd_process.c where to report. That
 * reads it at the host's address, which the GPU's memory does not back, so the host has its own
 * page there.
 */
static int create_save_area(struct kfd_card *card, struct amd_memory *area)
{
	struct kfd_context_save_area_header *header;
	int err = kfd_memory_alloc(card->gpu, area);

	if (err)
		return err;
	header = (void *)(uintptr_t)area->address;
	if (mprotect(header, page_bytes(), PROT_READ | PROT_WRITE)) {
		kfd_memory_free(card->gpu, area);
		return error_no_memory();
	}
	header->err_payload_addr = (uintptr_t)&card->queue_exceptions;
	return 0;
}

int kfd_check_queues(const struct kfd_card *card)
{
	static const struct {
		enum kfd_dbg_trap_exception_code code;
		const char *cause;
	} causes[] = {
		{ EC_QUEUE_WAVE_ABORT, "a kernel aborted" },
		{ EC_QUEUE_WAVE_TRAP, "a kernel trapped" },
		{ EC_QUEUE_PACKET_DISPATCH_DIM_INVALID, "a dispatch has invalid dimensions" },
		{ EC_QUEUE_PACKET_DISPATCH_GROUP_SEGMENT_SIZE_INVALID,
		  "a dispatch asks for too much shared memory" },
		{ EC_QUEUE_PACKET_DISPATCH_CODE_INVALID, "a dispatch has no valid code" },
		{ EC_QUEUE_PACKET_UNSUPPORTED, "a packet is malformed" },
		{ EC_QUEUE_PACKET_DISPATCH_WORK_GROUP_SIZE_INVALID, "a block is too large" },
		{ EC_QUEUE_PACKET_DISPATCH_REGISTER_INVALID,
		  "a block needs more registers than a compute unit has" },
		{ EC_QUEUE_PACKET_VENDOR_UNSUPPORTED,
		  "the firmware lacks one of AMD's own packets" },
	};
	uint64_t exceptions = shared_read64(&card->queue_exceptions);
	const char *cause = "the cause is unknown";

	if (!exceptions)
		return 0;
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (exceptions & KFD_EC_MASK(causes[i].code))
			cause = causes[i].cause;
	return error_set(-ENODEV, "a queue stopped with KFD's exceptions %#" PRIx64 ": %s",
			 exceptions, cause);
}

/* *@refusal is the ioctl's own errno, if that is what failed. */
static int create_with(struct kfd_card *card, struct kfd_ioctl_create_queue_args *args,
		       uint32_t vgpr_bytes, struct queue *queue, int *refusal)
{
	struct amd_memory *area = &queue->save_area;

	*refusal = 0;
	if (args->queue_type != KFD_IOC_QUEUE_TYPE_SDMA) {
		int err;

		*area = (struct amd_memory){ .kind = AMD_MEMORY_DEVICE,
					     .bytes = size_save_area(&card->node, vgpr_bytes,
								     args) };
		err = create_save_area(card, area);
		if (err)
			return error_prefix(err, "cannot get %llu MiB to save a queue's waves to",
					    (unsigned long long)area->bytes >> 20);
		args->ctx_save_restore_address = area->address;
	}
	*refusal = KFD_TRY(card->gpu->process, CREATE_QUEUE, args);
	if (!*refusal)
		return 0;
	if (area->priv)
		kfd_memory_free(card->gpu, area);
	if (*refusal == -EPERM || *refusal == -EBUSY || *refusal == -ENOSPC ||
	    (*refusal == -ENOMEM && args->queue_type == KFD_IOC_QUEUE_TYPE_SDMA))
		return error_set(
			-ENOSPC,
			"the GPU has no more %s queues; free some, here or in other processes",
			args->queue_type == KFD_IOC_QUEUE_TYPE_SDMA ? "copy" : "compute");
	if (*refusal == -EINVAL && area->bytes)
		return error_set(
			-EIO,
			"KFD's CREATE_QUEUE finds it invalid, with a save area of %u bytes a die and a control stack of %u",
			args->ctx_save_restore_size, args->ctl_stack_size);
	return kfd_failure(*refusal, "KFD's CREATE_QUEUE");
}

static int create(struct kfd_card *card, struct kfd_ioctl_create_queue_args *args,
		  struct queue *queue)
{
	const struct kfd_node *node = &card->node;
	int refusal;
	int err = create_with(card, args, amd_vgpr_bytes_per_cu(kfd_node_target(node)), queue,
			      &refusal);

	if (refusal == -EINVAL && node->gfx_target_version == TARGET_GFX1151 && !node->cwsr_size)
		err = create_with(card, args, SMALL_VGPR_BYTES_PER_CU, queue, &refusal);
	return err;
}

/* The low bits of @offset are the queue's place among the doorbells that the process has. */
static int find_doorbell(struct kfd_gpu *gpu, uint64_t offset, volatile uint64_t **doorbell)
{
	uint64_t bytes = align_up(DOORBELL_BYTES, page_bytes());
	int err = 0;

	if (offset % sizeof(**doorbell))
		return error_set(-EIO, "KFD gave a doorbell at %#llx", (unsigned long long)offset);
	kfd_lock();
	if (!gpu->doorbells) {
		void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_SHARED,
				   gpu->process->fd, align_down(offset, bytes));

		if (pages == MAP_FAILED)
			err = kfd_failure(-errno, "mmap() of the doorbells");
		else
			gpu->doorbells = pages;
	}
	if (gpu->doorbells)
		*doorbell = (void *)(gpu->doorbells + offset % bytes);
	kfd_unlock();
	return err;
}

void kfd_unmap_doorbells(struct kfd_gpu *gpu)
{
	if (gpu->doorbells)
		munmap(gpu->doorbells, align_up(DOORBELL_BYTES, page_bytes()));
	gpu->doorbells = NULL;
}

int kfd_ring_create(struct amd_card *base, struct amd_ring *ring)
{
	static const uint32_t types[] = {
		[AMD_RING_PM4] = KFD_IOC_QUEUE_TYPE_COMPUTE,
		[AMD_RING_AQL] = KFD_IOC_QUEUE_TYPE_COMPUTE_AQL,
		[AMD_RING_SDMA] = KFD_IOC_QUEUE_TYPE_SDMA,
	};
	struct kfd_card *card = kfd_card_of(base);
	struct kfd_ioctl_create_queue_args args = {
		.ring_base_address = ring->commands.address,
		.ring_size = ring->commands.bytes,
		.write_pointer_address = ring->write_address,
		.read_pointer_address = ring->read_address,
		.gpu_id = card->gpu->id,
		.queue_type = types[ring->kind],
		.queue_percentage = KFD_MAX_QUEUE_PERCENTAGE,
		.queue_priority = ring->priority == RIG_PRIORITY_HIGH ? KFD_MAX_QUEUE_PRIORITY :
									PRIORITY_NORMAL,
		.eop_buffer_address = ring->eop.address,
		.eop_buffer_size = ring->eop.bytes ? AMD_PAGE_BYTES : 0,
	};
	struct queue *queue = calloc(1, sizeof(*queue));
	int err = queue ? create(card, &args, queue) : error_no_memory();

	if (err) {
		free(queue);
		return err;
	}
	queue->id = args.queue_id;
	ring->priv = queue;
	err = find_doorbell(card->gpu, args.doorbell_offset, &ring->doorbell);
	if (err)
		kfd_ring_destroy(base, ring);
	return err;
}

/* The kernel preempts a wave that never ends, and resets the GPU if that fails. */
void kfd_ring_destroy(struct amd_card *base, struct amd_ring *ring)
{
	struct kfd_gpu *gpu = kfd_card_of(base)->gpu;
	struct queue *queue = ring->priv;
	struct kfd_ioctl_destroy_queue_args args = { .queue_id = queue->id };

	KFD_TRY(gpu->process, DESTROY_QUEUE, &args);
	if (queue->save_area.priv)
		kfd_memory_free(gpu, &queue->save_area);
	free(queue);
}

int kfd_ring_mask(struct amd_card *base, struct amd_ring *ring, const uint32_t *units)
{
	const struct rig_amd_gpu *gpu = &base->facts.gpu;
	struct kfd_ioctl_set_cu_mask_args args = {
		.queue_id = ((const struct queue *)ring->priv)->id,
		.num_cu_mask = align_up(gpu->dies * gpu->cus_per_die, 32),
		.cu_mask_ptr = (uintptr_t)units,
	};

	return KFD_CALL(kfd_card_of(base)->gpu->process, SET_CU_MASK, &args);
}
