// SPDX-License-Identifier: MIT
/* The hardware behind the driver: a thread that watches the doorbells and runs the GPUs. */
#include <linux/futex.h>
#include <sched.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "kfd/kfd.h"

#define FLAG(name)	  KFD_IOC_ALLOC_MEM_FLAGS_##name
#define FLAG_EXT_COHERENT (1u << 24)
/* Physical addresses: the user's own pages are at theirs, and the rest above. */
#define OWN_PAGES (1ull << 60)

#define SHORTEST_NAP_NS 20000
#define LONGEST_NAP_NS	5000000

/* kfd_context_save_area_header and kfd_dbg_trap_exception_code of the newer kfd_ioctl.h */
#define HEADER_PAYLOAD_OFFSET 24
static const uint8_t exception_codes[] = {
	[AMDCP_BAD_PACKET] = 20,
	[AMDCP_ILLEGAL_INSTRUCTION] = 4,
	[AMDCP_WAVE_TRAP] = 2,
	[AMDCP_WAVE_VIOLATION] = 6,
};

static _Atomic uint32_t wakes;

int kfd_sleep(_Atomic uint32_t *word, uint32_t seen, uint64_t nanoseconds)
{
	struct timespec time = { nanoseconds / 1000000000, nanoseconds % 1000000000 };

	if (!syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, seen, &time, NULL, 0) || errno == EAGAIN)
		return 0;
	return -errno;
}

void kfd_wake(_Atomic uint32_t *word)
{
	++*word;
	syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT32_MAX, NULL, NULL, 0);
}

void kfd_wake_gpus(void)
{
	kfd_wake(&wakes);
}

/* The get_vm_pte() of amdgpu/gmc_v9_0.c, gmc_v11_0.c and gmc_v12_0.c. */
static bool is_uncached(const struct amdcp_chip *chip, uint32_t flags)
{
	if (flags & (FLAG(UNCACHED) | FLAG(DOORBELL) | FLAG(MMIO_REMAP)))
		return true;
	if (chip->level == AMDCP_GFX9)
		return flags & FLAG_EXT_COHERENT || (chip->target < 90500 && !(flags & FLAG(VRAM)));
	return chip->level == AMDCP_GFX11 && flags & (FLAG(COHERENT) | FLAG_EXT_COHERENT);
}

static struct amdcp_place place_of(const struct kfd_device *device, const struct kfd_buffer *buffer,
				   uint64_t offset)
{
	bool vram = buffer->flags & FLAG(VRAM), local = buffer->device == device;

	return (struct amdcp_place){
		.aperture = !vram ? AMDCP_SYSTEM :
			    local ? AMDCP_VRAM :
				    AMDCP_PEER,
		.address = (buffer->pages ? OWN_PAGES + buffer->pages->offset :
					    (uintptr_t)buffer->data) +
			   offset,
		.bytes = buffer->data + offset,
		.uncached = is_uncached(device->node->chip, buffer->flags),
		.behind_hdp = vram && local && buffer->pages && buffer->pages->references > 1,
	};
}

void kfd_forget(struct kfd_device *device, const struct kfd_buffer *buffer)
{
	struct amdcp_place place = place_of(device, buffer, 0);

	amdcp_forget(device->gpu, place.aperture, place.address, buffer->bytes);
}

static enum amdcp_translation translate(void *owner, void *context, uint64_t address,
					enum amdcp_access access, struct amdcp_place *place)
{
	static const uint32_t needs[] = { [AMDCP_WRITE] = FLAG(WRITABLE),
					  [AMDCP_EXECUTE] = FLAG(EXECUTABLE) };
	struct kfd_device *device = owner;
	const struct kfd_span *span = kfd_find_span(&device->addresses, address);

	(void)context;
	if (!span)
		return AMDCP_NOT_PRESENT;
	if (needs[access] & ~span->buffer->flags)
		return AMDCP_FORBIDDEN;
	*place = place_of(device, span->buffer, address - span->start);
	if (!span->buffer->pages && !preload_is_mapped(place->bytes, 1))
		return AMDCP_NOT_PRESENT;
	/* The owner must not take a peer's writes for the host's. */
	if (place->aperture == AMDCP_PEER && access == AMDCP_WRITE && span->buffer->device->gpu)
		amdcp_flush_hdp(span->buffer->device->gpu);
	return AMDCP_MAPPED;
}

static uint64_t nanoseconds(void *owner)
{
	(void)owner;
	return preload_nanoseconds();
}

static void complain(void *owner, const char *message)
{
	preload_complain(((struct kfd_device *)owner)->node->card->name, "%s", message);
}

static void tell(void *owner, const char *message)
{
	if (preload_number("RIG_SIM_VERBOSE"))
		dprintf(STDERR_FILENO, "sim: %s: %s\n",
			((struct kfd_device *)owner)->node->card->name, message);
}

/* kfd_send_exception_to_runtime() of amdkfd/kfd_debug.c */
static void tell_runtime(struct kfd_process *process, const struct kfd_queue *queue,
			 unsigned int code)
{
	struct {
		uint64_t payload;
		struct kfd_ioctl_set_event_args event;
	} header;
	uint64_t errors;

	if (!preload_copy_in(&header,
			     (char *)queue->args.ctx_save_restore_address + HEADER_PAYLOAD_OFFSET,
			     sizeof(header)) ||
	    !preload_copy_in(&errors, (void *)header.payload, sizeof(errors)))
		return;
	errors |= 1ull << (code - 1);
	if (preload_copy_out((void *)header.payload, &errors, sizeof(errors)))
		kfd_set_event(process, &header.event);
}

/* With no trap handler to report it, a wave's exception only halts the wave. */
static void faulted(void *owner, void *context, const struct amdcp_fault *fault)
{
	struct kfd_device *device = owner;
	bool forbidden = fault->translation == AMDCP_FORBIDDEN;
	struct kfd_hsa_memory_exception_data data = {
		.failure = { .NotPresent = !forbidden,
			     .ReadOnly = forbidden && fault->access == AMDCP_WRITE,
			     .NoExecute = forbidden && fault->access == AMDCP_EXECUTE },
		.va = fault->address / KFD_PAGE * KFD_PAGE,
		.gpu_id = device->node->gpu_id,
	};

	tell(owner, fault->message);
	if (fault->error == AMDCP_MEMORY_FAULT) {
		device->evicted = true;
		kfd_render_note_fault(device->render, fault);
		kfd_signal_exception(device->process, KFD_IOC_EVENT_MEMORY, &data, sizeof(data));
	} else if (device->process->runtime_enabled &&
		   (device->trap_handler || fault->error == AMDCP_BAD_PACKET)) {
		tell_runtime(device->process, context, exception_codes[fault->error]);
	}
}

static void interrupt(void *owner, void *context, enum amdcp_interrupt source, uint32_t data)
{
	(void)context, (void)source;
	kfd_signal_interrupt(((struct kfd_device *)owner)->process, data);
}

static void ring_doorbells(struct kfd_process *process)
{
	for (size_t i = 0; i < process->queues.size; i++) {
		struct kfd_queue *queue = process->queues.items[i];
		uint64_t *doorbell;

		if (!queue)
			continue;
		doorbell = (uint64_t *)queue->device->doorbells->data + queue->doorbell;
		if (__atomic_load_n(doorbell, __ATOMIC_RELAXED) != UINT64_MAX)
			amdcp_doorbell(queue->hardware,
				       __atomic_exchange_n(doorbell, UINT64_MAX, __ATOMIC_ACQUIRE));
	}
}

/* After the doorbells, so that no doorbell is seen before the flush that came first. */
static void flush_data_paths(struct kfd_process *process)
{
	bool flushed = false;

	for_each_node(node) {
		struct kfd_device *device = &process->devices[node->index];

		if (!node->partition)
			flushed = device->registers &&
				  __atomic_exchange_n((uint32_t *)device->registers->data +
							      KFD_MMIO_REMAP_HDP_MEM_FLUSH_CNTL,
						      UINT32_MAX, __ATOMIC_ACQUIRE) != UINT32_MAX;
		if (flushed && device->gpu)
			amdcp_flush_hdp(device->gpu);
	}
}

static enum amdcp_progress run_once(struct kfd_process *process)
{
	enum amdcp_progress most = AMDCP_IDLE;

	ring_doorbells(process);
	flush_data_paths(process);
	for_each_node(node) {
		struct kfd_device *device = &process->devices[node->index];
		enum amdcp_progress progress;

		if (!device->queue_count || device->evicted)
			continue;
		amdcp_set_stable_power(device->gpu, kfd_has_stable_power(node));
		progress = amdcp_run(device->gpu);
		most = progress > most ? progress : most;
	}
	return most;
}

/* A store to a doorbell wakes nobody, so it is polled, more slowly the longer nothing happens. */
static void *run(void *argument)
{
	struct kfd_process *process = argument;
	uint64_t last_work = 0;

	for (;;) {
		uint32_t seen = wakes;
		uint64_t nap;
		bool working;

		kfd_lock();
		working = run_once(process) == AMDCP_WORKING;
		nap = process->queues.count ? (preload_nanoseconds() - last_work) / 8 : UINT64_MAX;
		kfd_unlock();
		while (kfd_lock_is_wanted())
			sched_yield();
		if (nap != UINT64_MAX)
			nap = nap < SHORTEST_NAP_NS ? SHORTEST_NAP_NS :
			      nap > LONGEST_NAP_NS  ? LONGEST_NAP_NS :
						      nap;
		if (working || !kfd_sleep(&wakes, seen, nap))
			last_work = preload_nanoseconds();
	}
	return NULL;
}

void kfd_start_gpu(struct kfd_device *device)
{
	const struct amdcp_ops ops = {
		.translate = translate,
		.nanoseconds = nanoseconds,
		.complain = complain,
		.faulted = faulted,
		.interrupt = interrupt,
		.shortcut = kfd_machine()->forgives_shortcuts ? tell : NULL,
	};

	if (device->gpu)
		return;
	device->gpu = amdcp_create(device->node->chip, &ops, device);
	amdcp_set_retire_only(device->gpu, preload_number("RIG_SIM_RETIRE_ONLY"));
	if (!device->process->has_thread)
		preload_thread(run, device->process);
	device->process->has_thread = true;
}

void sim_kfd_reset(void)
{
	kfd_lock();
	kfd_render_note_reset();
	for_each_node(node) {
		struct kfd_hsa_hw_exception_data data = { .reset_type =
								  KFD_HW_EXCEPTION_WHOLE_GPU_RESET,
							  .reset_cause = KFD_HW_EXCEPTION_GPU_HANG,
							  .memory_lost = 1,
							  .gpu_id = node->gpu_id };

		if (!kfd_current())
			break;
		kfd_current()->devices[node->index].evicted = true;
		kfd_signal_exception(kfd_current(), KFD_IOC_EVENT_HW_EXCEPTION, &data,
				     sizeof(data));
	}
	kfd_unlock();
}
