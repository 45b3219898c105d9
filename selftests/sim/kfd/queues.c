// SPDX-License-Identifier: MIT
/* Queues, as in amdkfd/kfd_chardev.c, kfd_queue.c and kfd_process_queue_manager.c. */
#include "kfd/kfd.h"

#define MIN_RING_BYTES	    1024
#define EOP_BYTES	    4096
#define MAX_MASK_BITS	    1024
#define TYPE_SDMA_BY_ENGINE 4
#define PCIE_ENGINES	    2
#define FIRST_SDMA_DOORBELL 0x100
#define UNKNOWN_TYPE	    524 /* ENOTSUPP, which user space has no name for */

typedef struct kfd_ioctl_create_queue_args create_args;

static bool is_compute(const create_args *args)
{
	return args->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE ||
	       args->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL;
}

static int check_properties(uint32_t percentage, uint32_t priority, uint32_t ring_bytes)
{
	return (percentage & 0xff) > KFD_MAX_QUEUE_PERCENTAGE ||
			       priority > KFD_MAX_QUEUE_PRIORITY || ring_bytes & (ring_bytes - 1) ?
		       -EINVAL :
		       0;
}

/* kfd_queue_buffer_get(): the mapping must start in that page, and be exactly that long. */
static bool hold(struct kfd_queue *queue, unsigned int index, uint64_t address, uint64_t bytes)
{
	struct kfd_span *span = kfd_find_span(&queue->device->addresses, address);
	bool exact = span && span->start == address / KFD_PAGE * KFD_PAGE &&
		     span->end - span->start == KFD_ALIGN(bytes, KFD_PAGE);

	if (kfd_machine()->version >= KFD_CHECKS_QUEUES ?
		    !exact :
		    !span || span->end - address < (index < 2 ? 8 : bytes))
		return false;
	span->queues++;
	queue->held[index] = span;
	return true;
}

static void let_go(struct kfd_queue *queue)
{
	for (size_t i = 0; i < KFD_COUNT(queue->held); i++)
		if (queue->held[i])
			queue->held[i]->queues--;
}

/* NULL, or which buffer is wrong. */
static const char *hold_buffers(struct kfd_queue *queue)
{
	const struct kfd_node *node = queue->device->node;
	const create_args *args = &queue->args;
	enum kfd_version version = kfd_machine()->version;
	uint64_t save_bytes =
		((uint64_t)args->ctx_save_restore_size + node->debug_bytes) * node->dies;

	if (!hold(queue, 0, args->write_pointer_address, KFD_PAGE) ||
	    !hold(queue, 1, args->read_pointer_address, KFD_PAGE))
		return "pointers";
	if (!hold(queue, 2, args->ring_base_address, args->ring_size))
		return "ring";
	if (!is_compute(args))
		return NULL;
	if (args->eop_buffer_address &&
	    (args->eop_buffer_size < EOP_BYTES ||
	     !hold(queue, 3, args->eop_buffer_address, args->eop_buffer_size)))
		return "end-of-pipe buffer";
	if (args->ctl_stack_size != node->control_stack_bytes ||
	    args->ctx_save_restore_size < node->save_bytes ||
	    (version == KFD_CHECKS_QUEUES && args->ctx_save_restore_size != node->save_bytes) ||
	    !hold(queue, 4, args->ctx_save_restore_address, save_bytes))
		return "save area";
	return NULL;
}

static int check_buffers(struct kfd_queue *queue)
{
	const struct kfd_node *node = queue->device->node;
	const create_args *args = &queue->args;
	const char *wrong = hold_buffers(queue);

	if (wrong && kfd_machine()->version >= KFD_CHECKS_QUEUES)
		return -EINVAL;
	if (wrong)
		kfd_complain(
			"this kernel accepts a queue's wrong %s, and the GPU then faults or overwrites memory",
			wrong);
	/* The scheduler's firmware reads the write pointer through the card's own GART. */
	if (node->chip->level != AMDCP_GFX9 &&
	    (!queue->held[0] || queue->held[0]->buffer->device->node->card != node->card))
		return -EINVAL;
	if (args->ring_base_address % 256 || args->eop_buffer_address % 256 ||
	    (args->read_pointer_address | args->write_pointer_address) % 8)
		kfd_complain("a queue's ring, pointers or end-of-pipe buffer are misaligned");
	return 0;
}

/* Which of the two pools of SDMA queues it draws on. */
static int choose_engines(const struct kfd_device *device, const create_args *args, bool *xgmi)
{
	const struct kfd_node *node = device->node;
	uint32_t engine;

	memcpy(&engine, &args->ctl_stack_size + 1, sizeof(engine));
	if (args->queue_type == TYPE_SDMA_BY_ENGINE && engine >= PCIE_ENGINES + node->xgmi_engines)
		return -EINVAL;
	*xgmi = args->queue_type == TYPE_SDMA_BY_ENGINE ?
			engine >= PCIE_ENGINES :
			args->queue_type == KFD_IOC_QUEUE_TYPE_SDMA_XGMI;
	return device->sdma_count[*xgmi] < (*xgmi ? node->xgmi_engines : PCIE_ENGINES) *
						   node->model->sdma_queues_per_engine ?
		       0 :
		       -ENOMEM;
}

/*
 * The driver takes the first that is free. Real ones are not cached, so for a program that is being
 * timed the first few here share no cache line.
 */
static uint32_t find_doorbell(const struct kfd_device *device, uint32_t first)
{
	if (preload_number("RIG_SIM_RETIRE_ONLY"))
		for (uint32_t at = first; at < first + 128; at += 16)
			if (!device->doorbell_used[at])
				return at;
	while (device->doorbell_used[first])
		first++;
	return first;
}

static void start_queue(struct kfd_queue *queue)
{
	struct kfd_device *device = queue->device;
	const create_args *args = &queue->args;
	bool aql = args->queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL;
	struct amdcp_queue_config config = {
		.context = queue,
		.format = aql		   ? AMDCP_AQL :
			  is_compute(args) ? AMDCP_PM4 :
					     AMDCP_SDMA,
		.vmid = 8,
		.ring = args->ring_base_address,
		.ring_bytes = args->ring_size,
		.read_address = args->read_pointer_address,
		.write_address = args->write_pointer_address,
		.eop = args->eop_buffer_address,
		.first_die = device->node->first_die +
			     (aql ? 0 : (args->queue_percentage >> 8 & 0xff) % device->node->dies),
		.dies = device->node->dies,
		.sh_mem_bases = KFD_SH_MEM_BASES,
		.saves_waves = true,
	};

	queue->doorbell = find_doorbell(device, is_compute(args) ? 0 : FIRST_SDMA_DOORBELL);
	device->doorbell_used[queue->doorbell] = true;
	((uint64_t *)device->doorbells->data)[queue->doorbell] = UINT64_MAX;
	device->queue_count++;
	device->sdma_count[queue->xgmi] += !is_compute(args);
	kfd_start_gpu(device);
	queue->hardware = amdcp_queue_create(device->gpu, &config);
	amdcp_queue_pause(queue->hardware, !(args->queue_percentage & 0xff));
}

int kfd_create_queue(struct kfd_process *process, void *data)
{
	create_args *args = data;
	struct kfd_device *device = kfd_find_device(process, args->gpu_id);
	uint32_t last_type = kfd_machine()->version >= KFD_CHECKS_QUEUES ?
				     TYPE_SDMA_BY_ENGINE :
				     KFD_IOC_QUEUE_TYPE_SDMA_XGMI;
	struct kfd_queue *queue;
	int error = check_properties(args->queue_percentage, args->queue_priority, args->ring_size);

	if (error || args->queue_type > last_type || !device)
		return error ?: args->queue_type > last_type ? -UNKNOWN_TYPE : -EINVAL;
	if (!device->render)
		return -ESRCH;
	if (!kfd_doorbells(device))
		return -ENOMEM;
	if (args->ring_size < MIN_RING_BYTES)
		args->ring_size = MIN_RING_BYTES;
	queue = preload_allocate(sizeof(*queue));
	*queue = (struct kfd_queue){ .device = device, .args = *args };
	error = check_buffers(queue);
	if (!error && (device->queue_count >= (device->node->chip->dies > 1 ? 255 : 127) ||
		       process->queues.count == KFD_MAX_QUEUES))
		error = -ENOSPC;
	if (!error && !is_compute(args))
		error = choose_engines(device, args, &queue->xgmi);
	if (error) {
		let_go(queue);
		free(queue);
		return error;
	}
	start_queue(queue);
	args->queue_id = kfd_table_add(&process->queues, queue);
	args->doorbell_offset =
		KFD_MMAP_OFFSET(KFD_MMAP_DOORBELL, args->gpu_id) | queue->doorbell * 8;
	kfd_wake_gpus();
	return 0;
}

int kfd_destroy_queue(struct kfd_process *process, void *data)
{
	uint32_t id = ((struct kfd_ioctl_destroy_queue_args *)data)->queue_id;
	struct kfd_queue *queue = kfd_table_get(&process->queues, id);

	if (!queue)
		return -EINVAL;
	amdcp_queue_destroy(queue->hardware);
	let_go(queue);
	queue->device->doorbell_used[queue->doorbell] = false;
	queue->device->queue_count--;
	queue->device->sdma_count[queue->xgmi] -= !is_compute(&queue->args);
	kfd_table_remove(&process->queues, id);
	free(queue);
	return 0;
}

int kfd_update_queue(struct kfd_process *process, void *data)
{
	const struct kfd_ioctl_update_queue_args *args = data;
	struct kfd_queue *queue = kfd_table_get(&process->queues, args->queue_id);
	bool active = args->queue_percentage & 0xff && args->ring_base_address;
	int error = check_properties(args->queue_percentage, args->queue_priority, args->ring_size);

	if (error || !queue)
		return error ?: -EFAULT;
	/* Any update takes the queue off the hardware first. */
	amdcp_queue_pause(queue->hardware, true);
	amdcp_queue_pause(queue->hardware, !active);
	if (active && (args->ring_base_address != queue->args.ring_base_address ||
		       args->ring_size != queue->args.ring_size))
		kfd_complain("giving a queue another ring is not simulated");
	return 0;
}

/* mqd_symmetrically_map_cu_mask() of amdkfd/kfd_mqd_manager.c */
static void spread_mask(const struct kfd_node *node, const uint32_t *mask, unsigned int bits,
			unsigned int die, uint32_t engines[AMDCP_MAX_ENGINES])
{
	const struct amdcp_chip *chip = node->chip;
	unsigned int width = chip->level == AMDCP_GFX9 ? 1 : 2, bit = die;

	for (unsigned int cu = 0; cu < 16; cu += width) {
		for (unsigned int i = 0;
		     i < chip->arrays * chip->engines && bit < bits && bit < node->cus; i++) {
			unsigned int array = i / chip->engines, engine = i % chip->engines;

			if ((unsigned int)__builtin_popcount(
				    chip->cu_masks[node->first_die + die][engine][array]) <= cu)
				continue;
			if (mask[bit / 32] >> bit % 32 & 1)
				engines[engine] |= ((1u << width) - 1) << (cu + 16 * array);
			bit += width * node->dies;
		}
	}
}

int kfd_set_cu_mask(struct kfd_process *process, void *data)
{
	const struct kfd_ioctl_set_cu_mask_args *args = data;
	struct kfd_queue *queue = kfd_table_get(&process->queues, args->queue_id);
	unsigned int bits = args->num_cu_mask < MAX_MASK_BITS ? args->num_cu_mask : MAX_MASK_BITS;
	uint32_t mask[MAX_MASK_BITS / 32];
	const struct kfd_node *node;

	if (!bits || args->num_cu_mask % 32)
		return -EINVAL;
	if (!preload_copy_in(mask, (void *)args->cu_mask_ptr, bits / 8) || !queue)
		return -EFAULT;
	node = queue->device->node;
	for (unsigned int i = 0; i < bits / 32 && node->chip->level != AMDCP_GFX9; i++)
		if ((mask[i] ^ mask[i] >> 1) & 0x55555555)
			return -EINVAL;
	for (unsigned int die = 0; die < node->dies; die++) {
		uint32_t engines[AMDCP_MAX_ENGINES] = { 0 };

		spread_mask(node, mask, bits, die, engines);
		if (queue->args.queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL)
			amdcp_queue_set_masks(queue->hardware, die, engines);
		else if (die == (queue->args.queue_percentage >> 8 & 0xff) % node->dies)
			amdcp_queue_set_masks(queue->hardware, 0, engines);
	}
	return 0;
}
