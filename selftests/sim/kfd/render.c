// SPDX-License-Identifier: MIT
/* /dev/dri/renderD*: what compute needs of amdgpu/amdgpu_kms.c and amdgpu_ctx.c, and mappings. */
#include <libdrm/amdgpu_drm.h>

#include "kfd/kfd.h"

#define MAX_CONTEXTS 64

/* Older headers lack these. */
#define INFO_GPUVM_FAULT 0x23
struct gpuvm_fault {
	uint64_t address;
	uint32_t status, hub;
};

struct render {
	struct gpuvm_fault fault;
	unsigned int resets_seen[MAX_CONTEXTS];
	const struct kfd_node *node;
	bool is_compute;
	uint64_t contexts; /* a bit for each id, less one */
};

/* The one context of each card that has left its clocks other than automatic. */
static struct {
	const struct render *render;
	uint32_t context, state;
} holders[KFD_MAX_NODES];

#define HOLDER(node) (&holders[(node)->index - (node)->partition])

static unsigned int resets;

void kfd_render_note_reset(void)
{
	resets++;
}

/* The status has PERMISSION_FAULTS and RW, as in GCVM_L2_PROTECTION_FAULT_STATUS. */
void kfd_render_note_fault(struct preload_file *file, const struct amdcp_fault *fault)
{
	uint32_t permissions = 2u << fault->access | (fault->translation == AMDCP_NOT_PRESENT);

	((struct render *)file->state)->fault = (struct gpuvm_fault){
		.address = fault->address / KFD_PAGE * KFD_PAGE,
		.status = permissions << 4 | (fault->access == AMDCP_WRITE) << 18,
	};
}

bool kfd_has_stable_power(const struct kfd_node *node)
{
	return HOLDER(node)->render;
}

int kfd_render_acquire(struct preload_file *file, const struct kfd_node *node)
{
	struct render *render = file->state;

	if (file->driver != &kfd_render_driver || render->is_compute)
		return -EINVAL;
	if (render->node != node) {
		kfd_complain("ACQUIRE_VM is given the render node of another GPU");
		return -EINVAL;
	}
	render->is_compute = true;
	return 0;
}

static int give_text(char *user, __kernel_size_t *room, const char *text)
{
	size_t length = strlen(text), size = *room < length ? *room : length;

	*room = length;
	return !user || preload_copy_out(user, text, size) ? 0 : -EFAULT;
}

static int get_version(struct render *render, void *data)
{
	struct drm_version *version = data;

	(void)render;
	version->version_major = 3;
	version->version_minor = kfd_machine()->version >= KFD_CHECKS_QUEUES ? 61 : 49;
	version->version_patchlevel = 0;
	return give_text(version->name, &version->name_len, "amdgpu")	 ?:
		       give_text(version->date, &version->date_len, "0") ?:
		       give_text(version->desc, &version->desc_len, "AMD GPU");
}

/* The masks are the first die's. Engines from the fifth on take the third and fourth columns. */
static void describe(const struct kfd_node *node, struct drm_amdgpu_info_device *info)
{
	const struct amdcp_chip *chip = node->chip;
	const struct kfd_model *model = node->model;

	*info = (struct drm_amdgpu_info_device){
		.device_id = model->pci.device,
		.external_rev = model->external_revision,
		.pci_rev = model->pci.revision,
		.family = model->family,
		.num_shader_engines = chip->engines,
		.num_shader_arrays_per_engine = chip->arrays,
		.gpu_counter_freq = AMDCP_CLOCK_HZ / 1000,
		.max_engine_clock = model->engine_mhz * 1000,
		.max_memory_clock = model->memory_mhz * 1000,
		.cu_active_number = node->cus * chip->dies / node->dies,
		.virtual_address_offset = KFD_LOWEST_ADDRESS,
		.virtual_address_max = KFD_ADDRESS_LIMIT,
		.virtual_address_alignment = KFD_PAGE,
		.pte_fragment_size = 2 << 20,
		.gart_page_size = KFD_PAGE,
		.vram_bit_width = model->memory_width,
		.wave_front_size = chip->level == AMDCP_GFX9 ? 64 : 32,
		.num_cu_per_sh = chip->cus_per_array,
		.high_va_offset = 0xffff800000000000,
		.high_va_max = 0xffffffffffe00000,
	};
	for (unsigned int engine = 0; engine < chip->engines; engine++)
		for (unsigned int array = 0; array < chip->arrays; array++)
			info->cu_bitmap[engine % 4][array + engine / 4 * 2] =
				chip->cu_masks[0][engine][array];
}

static int get_info(struct render *render, void *data)
{
	const struct drm_amdgpu_info *request = data;
	union {
		uint64_t number;
		struct drm_amdgpu_info_device device;
		struct gpuvm_fault fault;
	} answer = { 0 };
	size_t size = sizeof(uint32_t);

	if (!request->return_size || !request->return_pointer)
		return -EINVAL;
	switch (request->query) {
	case AMDGPU_INFO_ACCEL_WORKING:
		answer.number = true;
		break;
	case AMDGPU_INFO_HW_IP_COUNT:
		answer.number = request->query_hw_ip.type == AMDGPU_HW_IP_COMPUTE ||
				request->query_hw_ip.type == AMDGPU_HW_IP_DMA ||
				(request->query_hw_ip.type == AMDGPU_HW_IP_GFX &&
				 render->node->chip->level != AMDCP_GFX9);
		break;
	case INFO_GPUVM_FAULT:
		if (kfd_machine()->version < KFD_HAS_FAULT_QUERY)
			return -EINVAL;
		answer.fault = render->fault;
		size = sizeof(answer.fault);
		break;
	case AMDGPU_INFO_READ_MMR_REG:
		/* libdrm asks for the tiling of images, which compute has no use for. */
		if (request->read_mmr_reg.count != 1)
			return -EINVAL;
		break;
	case AMDGPU_INFO_TIMESTAMP:
		answer.number = preload_nanoseconds() / (1000000000 / AMDCP_CLOCK_HZ);
		size = sizeof(answer.number);
		break;
	case AMDGPU_INFO_DEV_INFO:
		describe(render->node, &answer.device);
		size = sizeof(answer.device);
		break;
	default:
		kfd_complain("AMDGPU_INFO query %#x is not simulated", request->query);
		return -EINVAL;
	}
	return preload_copy_out((void *)request->return_pointer, &answer,
				size < request->return_size ? size : request->return_size) ?
		       0 :
		       -EFAULT;
}

static bool holds_power(const struct render *render, uint32_t context)
{
	return HOLDER(render->node)->render == render && HOLDER(render->node)->context == context;
}

static int set_power(const struct render *render, uint32_t context, uint32_t state)
{
	if (state > AMDGPU_CTX_STABLE_PSTATE_PEAK)
		return -EINVAL;
	if (kfd_has_stable_power(render->node) && !holds_power(render, context))
		return -EBUSY;
	HOLDER(render->node)->render = state == AMDGPU_CTX_STABLE_PSTATE_NONE ? NULL : render;
	HOLDER(render->node)->context = context;
	HOLDER(render->node)->state = state;
	return 0;
}

static int use_context(struct render *render, void *data)
{
	union drm_amdgpu_ctx *args = data;
	struct drm_amdgpu_ctx_in in = args->in;
	uint64_t bit = in.ctx_id - 1 < MAX_CONTEXTS ? 1ull << (in.ctx_id - 1) : 0;

	if (in.op != AMDGPU_CTX_OP_SET_STABLE_PSTATE && in.flags)
		return -EINVAL;
	if (in.op == AMDGPU_CTX_OP_ALLOC_CTX) {
		if (!~render->contexts)
			return -ENOSPC;
		args->out.alloc.ctx_id = 1 + __builtin_ctzll(~render->contexts);
		render->resets_seen[args->out.alloc.ctx_id - 1] = resets;
		render->contexts |= render->contexts + 1;
		return 0;
	}
	if (!(render->contexts & bit))
		return -EINVAL;
	switch (in.op) {
	case AMDGPU_CTX_OP_FREE_CTX:
		render->contexts &= ~bit;
		return holds_power(render, in.ctx_id) ?
			       set_power(render, in.ctx_id, AMDGPU_CTX_STABLE_PSTATE_NONE) :
			       0;
	case AMDGPU_CTX_OP_QUERY_STATE2:
		args->out.state.hangs = 0;
		args->out.state.flags =
			render->resets_seen[in.ctx_id - 1] == resets ?
				0 :
				AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST;
		return 0;
	case AMDGPU_CTX_OP_GET_STABLE_PSTATE:
		args->out.pstate.flags = kfd_has_stable_power(render->node) ?
						 HOLDER(render->node)->state :
						 AMDGPU_CTX_STABLE_PSTATE_NONE;
		return 0;
	case AMDGPU_CTX_OP_SET_STABLE_PSTATE:
		return set_power(render, in.ctx_id, in.flags);
	default:
		kfd_complain("AMDGPU_CTX operation %u is not simulated", in.op);
		return -EINVAL;
	}
}

static const struct {
	uint32_t request;
	int (*run)(struct render *render, void *data);
} ioctls[] = {
	{ DRM_IOCTL_VERSION, get_version },
	{ DRM_IOCTL_AMDGPU_INFO, get_info },
	{ DRM_IOCTL_AMDGPU_CTX, use_context },
};

static long render_ioctl(struct preload_file *file, unsigned long request, void *argument)
{
	uint64_t data[32] = { 0 };
	size_t size = _IOC_SIZE(request) < sizeof(data) ? _IOC_SIZE(request) : sizeof(data), i = 0;
	int result;

	if (_IOC_TYPE(request) != DRM_IOCTL_BASE)
		return -ENOTTY;
	while (i < KFD_COUNT(ioctls) && _IOC_NR(ioctls[i].request) != _IOC_NR(request))
		i++;
	if (i == KFD_COUNT(ioctls)) {
		kfd_complain("DRM ioctl %#lx is not simulated", _IOC_NR(request));
		return -EINVAL;
	}
	if (kfd_is_interrupted())
		return -EINTR;
	if (!preload_copy_in(data, argument, size))
		return -EFAULT;
	kfd_lock();
	result = ioctls[i].run(file->state, data);
	kfd_unlock();
	return ioctls[i].request & request & IOC_OUT && !preload_copy_out(argument, data, size) ?
		       -EFAULT :
		       result;
}

/* A buffer maps only from its start, and only through the file that its GPU was acquired with. */
static int render_mmap(struct preload_mapping *mapping)
{
	const struct kfd_span *span;
	int error;

	kfd_lock();
	span = kfd_current() ? kfd_find_span(&kfd_current()->offsets, mapping->offset) : NULL;
	if (!span || span->start != mapping->offset)
		error = -EINVAL;
	else if (span->buffer->device->render != mapping->file)
		error = -EACCES;
	else
		error = kfd_pages_map(span->buffer->pages, mapping);
	kfd_unlock();
	return error;
}

static int render_open(struct preload_file *file)
{
	const struct kfd_node *node = &kfd_machine()->nodes[file->minor - KFD_FIRST_RENDER_MINOR];
	struct render *render;

	if (kfd_machine()->no_permission)
		return -EACCES;
	if (node->unreadable)
		return -EPERM;
	render = preload_allocate(sizeof(*render));
	render->node = node;
	file->state = render;
	return 0;
}

static void render_release(struct preload_file *file)
{
	struct render *render = file->state;

	kfd_lock();
	if (HOLDER(render->node)->render == render)
		HOLDER(render->node)->render = NULL;
	kfd_unlock();
	free(render);
}

const struct preload_driver kfd_render_driver = {
	.name = "amdgpu",
	.open = render_open,
	.release = render_release,
	.ioctl = render_ioctl,
	.mmap = render_mmap,
	.unmapped = kfd_pages_unmapped,
};
PRELOAD_DRIVER(kfd_render_driver);
