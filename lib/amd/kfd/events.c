// SPDX-License-Identifier: MIT
/*
 * Sleeping, and learning of faults. KFD tells every fault event of a process about a fault on any
 * of its GPUs, so there is one of each kind, and whoever sees it set records the cause for all.
 * An event has only the latest GPU, and linked ones are reset together, so the others are asked.
 */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "amd/kfd/internal.h"
#include "core/clock.h"
#include "core/util.h"

#define EVENT_SLOT_BYTES sizeof(uint64_t)
#define EVENT_PAGE_BYTES (KFD_SIGNAL_EVENT_LIMIT * EVENT_SLOT_BYTES)
#define SLEEP_MAX_MS	 1000

static void destroy_event(struct kfd_process *process, uint32_t id)
{
	struct kfd_ioctl_destroy_event_args args = { .event_id = id };

	KFD_TRY(process, DESTROY_EVENT, &args);
}

/* It stays set for good. One that resets itself is lost if it comes as a wait is ending. */
static int create_fault_event(struct kfd_process *process, uint32_t type, uint32_t *id)
{
	struct kfd_ioctl_create_event_args args = { .event_type = type };
	int err = KFD_CALL(process, CREATE_EVENT, &args);

	if (!err)
		*id = args.event_id;
	return err;
}

static int create_fault_events(struct kfd_process *process)
{
	int err = create_fault_event(process, KFD_IOC_EVENT_MEMORY, &process->memory_event);

	if (err)
		return err;
	err = create_fault_event(process, KFD_IOC_EVENT_HW_EXCEPTION, &process->hardware_event);
	if (err)
		destroy_event(process, process->memory_event);
	return err;
}

/*
 * KFD cannot reset a fault event. If this fails, the next look finds the same fault and tries
 * again.
 */
static void renew(struct kfd_process *process, uint32_t type, uint32_t *id)
{
	uint32_t old = *id;

	if (!create_fault_event(process, type, id))
		destroy_event(process, old);
}

/* The page goes to the kernel with an event. If it has one already, waits go without interrupts. */
static int create_event_page(struct kfd_gpu *gpu)
{
	struct kfd_ioctl_create_event_args args = { .event_type = KFD_IOC_EVENT_SIGNAL };
	struct kfd_process *process = gpu->process;
	struct amd_memory page = { .kind = AMD_MEMORY_HOST,
				   .bytes = align_up(EVENT_PAGE_BYTES, getpagesize()) };
	int err = kfd_memory_alloc(gpu, &page);

	if (err)
		return err;
	args.event_page_offset = kfd_memory_handle(&page);
	err = KFD_TRY(process, CREATE_EVENT, &args);
	if (err) {
		kfd_memory_free(gpu, &page);
		if (err != -EINVAL)
			return kfd_failure(err, "KFD's CREATE_EVENT");
	} else {
		destroy_event(process, args.event_id);
		process->event_page = page;
	}
	process->has_tried_event_page = true;
	return 0;
}

int kfd_wake_create(struct kfd_card *card)
{
	struct kfd_ioctl_create_event_args args = { .event_type = KFD_IOC_EVENT_SIGNAL,
						    .auto_reset = 1 };
	struct kfd_process *process = card->gpu->process;
	int err;

	if (!card->gpu->maps_event_page)
		return 0;
	err = KFD_CALL(process, CREATE_EVENT, &args);
	if (err)
		return err;
	card->card.wake = (struct amd_wake){
		.address = process->event_page.address + args.event_slot_index * EVENT_SLOT_BYTES,
		.id = args.event_id,
		.interrupts = true,
	};
	if (args.event_slot_index >= KFD_SIGNAL_EVENT_LIMIT)
		return error_set(-EIO, "KFD gave an event slot %u", args.event_slot_index);
	return 0;
}

void kfd_wake_destroy(struct kfd_card *card)
{
	if (card->card.wake.interrupts)
		destroy_event(card->gpu->process, card->card.wake.id);
}

/* An @id of 0 is every GPU. */
__attribute__((format(printf, 3, 4))) static void stop(struct kfd_process *process, uint32_t id,
						       const char *format, ...)
{
	for (struct kfd_gpu *gpu = process->gpus; gpu; gpu = gpu->next) {
		va_list args;

		if (gpu->is_stopped || (id && gpu->id != id))
			continue;
		va_start(args, format);
		vsnprintf(gpu->cause, sizeof(gpu->cause), format, args);
		va_end(args);
		gpu->is_stopped = true;
	}
}

static const char *name_access(const struct kfd_memory_exception_failure *failure)
{
	if (failure->NoExecute)
		return "it ran code from a page that is not executable";
	if (failure->NotPresent)
		return "nothing is mapped there";
	return failure->ReadOnly ? "it wrote to a page that is read-only or unmapped" :
				   "the page is unmapped or forbidden";
}

static void record_memory_fault(struct kfd_process *process,
				const struct kfd_hsa_memory_exception_data *data)
{
	if (data->ErrorType == KFD_MEM_ERR_GPU_HANG)
		stop(process, data->gpu_id, "the GPU hung");
	else if (data->ErrorType != KFD_MEM_ERR_NO_RAS)
		stop(process, data->gpu_id, "its memory has an error that ECC could not correct");
	else
		stop(process, data->gpu_id, "a memory fault %s address %#" PRIx64 ": %s",
		     data->failure.imprecise ? "perhaps at" : "in the page at", (uint64_t)data->va,
		     name_access(&data->failure));
}

/* Kernels before 6.7 refuse the question. */
static void ask_for_memory_faults(struct kfd_process *process)
{
	for (struct kfd_gpu *gpu = process->gpus; gpu; gpu = gpu->next) {
		struct drm_amdgpu_info_gpuvm_fault fault = { 0 };
		struct drm_amdgpu_info request = { .return_pointer = (uintptr_t)&fault,
						   .return_size = sizeof(fault),
						   .query = AMDGPU_INFO_GPUVM_FAULT };

		if (!gpu->is_stopped && !DRM_TRY(gpu, INFO, &request) && fault.status)
			stop(process, gpu->id,
			     "a memory fault in the page at address %#" PRIx64 ", with status %#x",
			     (uint64_t)fault.addr, fault.status);
	}
}

static bool was_reset(struct kfd_gpu *gpu)
{
	union drm_amdgpu_ctx args = { .in = { .op = AMDGPU_CTX_OP_QUERY_STATE2,
					      .ctx_id = gpu->context } };

	return gpu->context && !DRM_TRY(gpu, CTX, &args) &&
	       args.out.state.flags & AMDGPU_CTX_QUERY2_FLAGS_RESET;
}

static void record_reset(struct kfd_process *process, const struct kfd_hsa_hw_exception_data *data)
{
	bool is_placed = data->gpu_id;

	if (is_placed)
		stop(process, data->gpu_id, "amdgpu has reset the GPU, after %s",
		     data->reset_cause == KFD_HW_EXCEPTION_ECC ? "an ECC error" : "a hang");
	for (struct kfd_gpu *gpu = process->gpus; gpu; gpu = gpu->next) {
		if (!was_reset(gpu))
			continue;
		stop(process, gpu->id, "amdgpu has reset the GPU");
		is_placed = true;
	}
	if (!is_placed)
		stop(process, 0, "amdgpu has reset a GPU of this process, and does not say which");
}

static int wait_for(struct kfd_process *process, struct kfd_event_data *events, uint32_t count,
		    uint32_t timeout_ms, bool *is_set)
{
	struct kfd_ioctl_wait_events_args args = {
		.events_ptr = (uintptr_t)events,
		.num_events = count,
		.timeout = timeout_ms,
	};
	int err = KFD_TRY(process, WAIT_EVENTS, &args);

	*is_set = !err && args.wait_result == KFD_IOC_WAIT_RESULT_COMPLETE;
	return err;
}

/* Under the lock. Older kernels give no data with a reset. */
static int collect_locked(struct kfd_process *process)
{
	struct kfd_event_data events[] = { { .event_id = process->memory_event },
					   { .event_id = process->hardware_event } };
	bool is_set;
	int err = wait_for(process, events, ARRAY_SIZE(events), 0, &is_set);

	if (events[0].memory_exception_data.gpu_id) {
		renew(process, KFD_IOC_EVENT_MEMORY, &process->memory_event);
		record_memory_fault(process, &events[0].memory_exception_data);
		ask_for_memory_faults(process);
	} else if (is_set) {
		renew(process, KFD_IOC_EVENT_HW_EXCEPTION, &process->hardware_event);
		record_reset(process, &events[1].hw_exception_data);
	}
	return err;
}

static int collect_faults(struct kfd_process *process)
{
	int err;

	kfd_lock();
	err = collect_locked(process);
	kfd_unlock();
	return err;
}

int kfd_events_attach(struct kfd_gpu *gpu)
{
	struct kfd_process *process = gpu->process;
	int err = process->has_tried_event_page ? 0 : create_event_page(gpu);

	if (!err && !process->users)
		err = create_fault_events(process);
	if (err)
		return err;
	process->users++;
	if (process->event_page.bytes)
		err = kfd_memory_share(gpu, &process->event_page);
	gpu->maps_event_page = process->event_page.bytes && !err;
	if (err)
		kfd_events_detach(gpu);
	return err;
}

/* A fault that nobody has waited for still matters to the next open. */
void kfd_events_detach(struct kfd_gpu *gpu)
{
	struct kfd_process *process = gpu->process;

	if (gpu->maps_event_page)
		kfd_memory_unshare(gpu, &process->event_page);
	gpu->maps_event_page = false;
	if (--process->users)
		return;
	collect_locked(process);
	destroy_event(process, process->memory_event);
	destroy_event(process, process->hardware_event);
}

/* A fault does not end it: the look that follows is soon enough. */
static int await_interrupt(struct kfd_card *card, uint64_t timeout_ns)
{
	struct kfd_event_data event = { .event_id = card->card.wake.id };
	bool is_set;

	if (!card->card.wake.interrupts) {
		clock_sleep_ns(MIN(timeout_ns, NS_PER_MS));
		return 0;
	}
	return wait_for(card->gpu->process, &event, 1,
			MIN(divide_up(timeout_ns, NS_PER_MS), SLEEP_MAX_MS), &is_set);
}

/* A wait that fails for want of the kernel's memory is only a short one. */
int kfd_sleep(struct amd_card *base, uint64_t timeout_ns)
{
	struct kfd_card *card = kfd_card_of(base);
	struct kfd_gpu *gpu = card->gpu;
	int err = 0;

	if (!gpu->is_stopped)
		err = timeout_ns ? await_interrupt(card, timeout_ns) : collect_faults(gpu->process);
	if (gpu->is_stopped)
		return error_set(-ENODEV, "%s", gpu->cause);
	if (!err || err == -ENOMEM)
		return kfd_check_queues(card);
	kfd_failure(err, "KFD's WAIT_EVENTS");
	return -ENODEV;
}
