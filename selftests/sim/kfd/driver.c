// SPDX-License-Identifier: MIT
/* /dev/kfd: the process, and the ioctls and mappings of amdkfd/kfd_chardev.c. */
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <time.h>

#include "kfd/kfd.h"

/* Linux 6.1's kfd_ioctl.h lacks these. */
#define RUNTIME_ENABLE_NUMBER 0x25
struct runtime_enable_args {
	uint64_t r_debug;
	uint32_t mode_mask, capabilities_mask;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic unsigned int waiting;
static struct kfd_process *current, *parent;

void kfd_lock(void)
{
	waiting++;
	pthread_mutex_lock(&lock);
	waiting--;
}

void kfd_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

bool kfd_lock_is_wanted(void)
{
	return waiting;
}

struct kfd_process *kfd_current(void)
{
	return current;
}

struct kfd_device *kfd_find_device(struct kfd_process *process, uint32_t gpu_id)
{
	for_each_node(node)
		if (node->gpu_id == gpu_id && !node->unreadable)
			return &process->devices[node->index];
	return NULL;
}

bool kfd_is_interrupted(void)
{
	static __thread bool last_was;

	return kfd_machine()->interrupted && (last_was = !last_was);
}

static int get_version(struct kfd_process *process, void *data)
{
	(void)process;
	*(struct kfd_ioctl_get_version_args *)data =
		(struct kfd_ioctl_get_version_args){ 1, kfd_machine()->version };
	return 0;
}

static int set_memory_policy(struct kfd_process *process, void *data)
{
	const struct kfd_ioctl_set_memory_policy_args *args = data;

	if (args->default_policy > KFD_IOC_CACHE_POLICY_NONCOHERENT ||
	    args->alternate_policy > KFD_IOC_CACHE_POLICY_NONCOHERENT)
		return -EINVAL;
	return kfd_find_device(process, args->gpu_id) ? 0 : -EINVAL;
}

static uint64_t read_clock(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ull + now.tv_nsec;
}

static int get_clock_counters(struct kfd_process *process, void *data)
{
	struct kfd_ioctl_get_clock_counters_args *args = data;

	args->gpu_clock_counter = kfd_find_device(process, args->gpu_id) ?
					  preload_nanoseconds() / (1000000000 / AMDCP_CLOCK_HZ) :
					  0;
	args->cpu_clock_counter = read_clock(CLOCK_MONOTONIC_RAW);
	args->system_clock_counter = read_clock(CLOCK_BOOTTIME);
	args->system_clock_freq = 1000000000;
	return 0;
}

/* The tables are zeros from GFX9 on. Images are not simulated, so the address mapping is 0 too. */
static int get_tile_config(struct kfd_process *process, void *data)
{
	static const uint32_t modes[32], macro_modes[16];
	struct kfd_ioctl_get_tile_config_args *args = data;
	size_t bytes = MIN(args->num_tile_configs * sizeof(*modes), sizeof(modes));
	size_t macro_bytes =
		MIN(args->num_macro_tile_configs * sizeof(*modes), sizeof(macro_modes));

	if (!kfd_find_device(process, args->gpu_id))
		return -EINVAL;
	args->gb_addr_config = args->num_banks = args->num_ranks = 0;
	args->num_tile_configs = bytes / sizeof(*modes);
	args->num_macro_tile_configs = macro_bytes / sizeof(*modes);
	if (!preload_copy_out((void *)(uintptr_t)args->tile_config_ptr, modes, bytes) ||
	    !preload_copy_out((void *)(uintptr_t)args->macro_tile_config_ptr, macro_modes,
			      macro_bytes))
		return -EFAULT;
	return 0;
}

/* amdkfd/kfd_flat_memory.c */
static int get_apertures(struct kfd_process *process, void *data)
{
	struct kfd_ioctl_get_process_apertures_new_args *args = data;
	struct kfd_process_device_apertures all[KFD_MAX_NODES];
	uint64_t lds = (uint64_t)(KFD_SH_MEM_BASES >> 16) << 48,
		 scratch = (uint64_t)(KFD_SH_MEM_BASES & 0xffff) << 48;
	uint32_t wanted = args->num_of_nodes, count = 0;

	(void)process;
	if (wanted > 1 + kfd_machine()->node_count)
		return -EINVAL;
	for_each_node(node)
		if (!node->unreadable && (!wanted || count < wanted))
			all[count++] = (struct kfd_process_device_apertures){ lds,
									      lds | UINT32_MAX,
									      scratch,
									      scratch | UINT32_MAX,
									      KFD_LOWEST_ADDRESS,
									      KFD_ADDRESS_LIMIT - 1,
									      node->gpu_id,
									      0 };
	args->num_of_nodes = count;
	return !wanted || preload_copy_out((void *)args->kfd_process_device_apertures_ptr, all,
					   count * sizeof(all[0])) ?
		       0 :
		       -EFAULT;
}

static int acquire_vm(struct kfd_process *process, void *data)
{
	const struct kfd_ioctl_acquire_vm_args *args = data;
	struct kfd_device *device = kfd_find_device(process, args->gpu_id);
	struct preload_file *file = device ? preload_file_get(args->drm_fd) : NULL;
	int error;

	if (!file)
		return -EINVAL;
	if (device->render)
		error = device->render == file ? 0 : -EBUSY;
	else
		error = kfd_render_acquire(file, device->node);
	if (!error && !device->render) {
		device->render = file;
		return 0;
	}
	kfd_unlock();
	preload_file_put(file);
	kfd_lock();
	return error;
}

static int set_scratch_backing(struct kfd_process *process, void *data)
{
	return kfd_find_device(process,
			       ((struct kfd_ioctl_set_scratch_backing_va_args *)data)->gpu_id) ?
		       0 :
		       -EINVAL;
}

static int set_trap_handler(struct kfd_process *process, void *data)
{
	const struct kfd_ioctl_set_trap_handler_args *args = data;
	struct kfd_device *device = kfd_find_device(process, args->gpu_id);

	if (!device)
		return -EINVAL;
	device->trap_handler = args->tba_addr;
	return 0;
}

/* No card here can retry a fault. */
static int set_xnack_mode(struct kfd_process *process, void *data)
{
	struct kfd_ioctl_set_xnack_mode_args *args = data;

	if (args->xnack_enabled >= 0 && process->queues.count)
		return -EBUSY;
	if (args->xnack_enabled > 0)
		return -EPERM;
	args->xnack_enabled = 0;
	return 0;
}

static int refuse_svm(struct kfd_process *process, void *data)
{
	(void)process, (void)data;
	return -EPERM;
}

static int runtime_enable(struct kfd_process *process, void *data)
{
	bool enable = ((struct runtime_enable_args *)data)->mode_mask & 1;

	if (enable && process->runtime_enabled)
		return -EBUSY;
	if (enable && process->queues.count)
		return -EEXIST;
	process->runtime_enabled = enable;
	return 0;
}

#define IOCTL(name, run) [_IOC_NR(AMDKFD_IOC_##name)] = { AMDKFD_IOC_##name, run }
static const struct {
	uint32_t request;
	kfd_ioctl *run;
} ioctls[] = {
	IOCTL(GET_VERSION, get_version),
	IOCTL(CREATE_QUEUE, kfd_create_queue),
	IOCTL(DESTROY_QUEUE, kfd_destroy_queue),
	IOCTL(SET_MEMORY_POLICY, set_memory_policy),
	IOCTL(GET_CLOCK_COUNTERS, get_clock_counters),
	IOCTL(UPDATE_QUEUE, kfd_update_queue),
	IOCTL(CREATE_EVENT, kfd_create_event),
	IOCTL(DESTROY_EVENT, kfd_destroy_event),
	IOCTL(SET_EVENT, kfd_set_event),
	IOCTL(RESET_EVENT, kfd_reset_event),
	IOCTL(WAIT_EVENTS, kfd_wait_events),
	IOCTL(SET_SCRATCH_BACKING_VA, set_scratch_backing),
	IOCTL(GET_TILE_CONFIG, get_tile_config),
	IOCTL(SET_TRAP_HANDLER, set_trap_handler),
	IOCTL(GET_PROCESS_APERTURES_NEW, get_apertures),
	IOCTL(ACQUIRE_VM, acquire_vm),
	IOCTL(ALLOC_MEMORY_OF_GPU, kfd_alloc_memory),
	IOCTL(FREE_MEMORY_OF_GPU, kfd_free_memory),
	IOCTL(MAP_MEMORY_TO_GPU, kfd_map_memory),
	IOCTL(UNMAP_MEMORY_FROM_GPU, kfd_unmap_memory),
	IOCTL(SET_CU_MASK, kfd_set_cu_mask),
	IOCTL(SVM, refuse_svm),
	IOCTL(SET_XNACK_MODE, set_xnack_mode),
	IOCTL(AVAILABLE_MEMORY, kfd_available_memory),
	[RUNTIME_ENABLE_NUMBER] = { _IOWR(AMDKFD_IOCTL_BASE, RUNTIME_ENABLE_NUMBER,
					  struct runtime_enable_args),
				    runtime_enable },
};

static int run_ioctl(struct kfd_process *process, unsigned int number, void *data)
{
	bool interrupted = kfd_is_interrupted();
	int result;

	/* A mapping is interrupted while it waits for the page tables, its work being done. */
	if (interrupted && ioctls[number].run != kfd_map_memory &&
	    ioctls[number].run != kfd_unmap_memory)
		return -EINTR;
	kfd_lock();
	result = ioctls[number].run(process, data);
	kfd_unlock();
	return result ?: interrupted ? -EINTR : 0;
}

/* The number alone picks the ioctl. Its struct is extended with zeros, or cut short. */
static long kfd_ioctl_call(struct preload_file *file, unsigned long request, void *argument)
{
	unsigned int number = _IOC_NR(request), size = _IOC_SIZE(request);
	unsigned int end = kfd_machine()->version >= KFD_HAS_RUNTIME ? 0x27 : 0x24;
	uint64_t data[(_IOC_SIZEMASK + 1) / 8];
	int result;

	if (!number || number >= end)
		return kfd_machine()->version >= KFD_CHECKS_QUEUES ? -ENOTTY : -EINVAL;
	if (file->state != current)
		return -EBADF;
	if (number >= KFD_COUNT(ioctls) || !ioctls[number].run) {
		kfd_complain("ioctl %#x is not simulated", number);
		return -EINVAL;
	}
	memset(data, 0, size > 256 ? size : 256);
	if (ioctls[number].request & IOC_IN && !preload_copy_in(data, argument, size))
		return -EFAULT;
	result = run_ioctl(file->state, number, data);
	if (ioctls[number].request & IOC_OUT && !preload_copy_out(argument, data, size))
		return -EFAULT;
	return result;
}

static int map_locked(struct preload_mapping *mapping)
{
	enum kfd_mmap_type type = mapping->offset >> 62;
	struct kfd_device *device;

	if (!current)
		return -EINVAL;
	mapping->not_inherited = true;
	if (type == KFD_MMAP_EVENTS)
		return kfd_map_event_page(current, mapping);
	device = kfd_find_device(current, mapping->offset >> 46 & 0xffff);
	if (!device)
		return -ENODEV;
	if (type == KFD_MMAP_RESERVED ||
	    mapping->bytes != (type == KFD_MMAP_MMIO ? KFD_PAGE : KFD_DOORBELL_BYTES))
		return -EINVAL;
	return kfd_pages_map(type == KFD_MMAP_MMIO ? kfd_registers(device) : kfd_doorbells(device),
			     mapping);
}

static int kfd_mmap(struct preload_mapping *mapping)
{
	int error;

	kfd_lock();
	error = map_locked(mapping);
	kfd_unlock();
	return error;
}

static int create_process(void)
{
	int memory = memfd_create("amdgpu", MFD_CLOEXEC);

	if (memory < 0)
		return -errno;
	current = preload_allocate(sizeof(*current));
	current->parent = parent;
	current->memory = memory;
	for_each_node(node)
		current->devices[node->index] =
			(struct kfd_device){ .process = current, .node = node };
	return 0;
}

static int kfd_open(struct preload_file *file)
{
	int error;

	if (kfd_machine()->no_permission)
		return -EACCES;
	kfd_lock();
	error = current ? 0 : create_process();
	file->state = current;
	kfd_unlock();
	return error;
}

static void after_fork(bool in_child)
{
	if (in_child && current) {
		parent = current;
		current = NULL;
	}
	if (in_child)
		waiting = 0;
	kfd_unlock();
}

/* The event page can never be freed, so it is not counted. */
static size_t live_objects(void)
{
	size_t count = 0;

	kfd_lock();
	if (current) {
		count = current->queues.count + current->signal_events.count +
			current->other_events.count - !!current->event_page_handle;
		for_each_node(node)
			count += current->devices[node->index].buffers.count;
	}
	kfd_unlock();
	return count;
}

static void exiting(void)
{
	size_t count = preload_number("RIG_SIM_LEAKS") ? live_objects() : 0;

	if (count)
		kfd_complain(
			"the process ends with %zu buffers, queues and events, of which %zu are queues and %zu events",
			count, current->queues.count,
			current->signal_events.count + current->other_events.count);
	/* The process's memory is about to go, so its queues stop. */
	kfd_lock();
	for_each_node(node)
		if (current)
			current->devices[node->index].evicted = true;
	kfd_unlock();
}

const struct preload_driver kfd_driver = {
	.name = "kfd",
	.present = kfd_present,
	.open = kfd_open,
	.ioctl = kfd_ioctl_call,
	.mmap = kfd_mmap,
	.unmapped = kfd_pages_unmapped,
	.before_fork = kfd_lock,
	.after_fork = after_fork,
	.live_objects = live_objects,
	.exiting = exiting,
};
PRELOAD_DRIVER(kfd_driver);
