// SPDX-License-Identifier: MIT
/* Events and waiting for them, as in amdkfd/kfd_events.c. */
#include "kfd/kfd.h"

#define UNSIGNALED	UINT64_MAX
#define PAGE_BYTES	(KFD_SIGNAL_EVENT_LIMIT * 8)
#define FIRST_SIGNAL_ID 1
#define FIRST_OTHER_ID	0x40000000u
#define MAX_WAITED	65536
#define WAIT_FOREVER	UINT32_MAX

struct event {
	uint32_t type;
	bool auto_reset, signaled;
	uint64_t age;
	struct waiter *waiters;
	union {
		struct kfd_hsa_memory_exception_data memory;
		struct kfd_hsa_hw_exception_data hardware;
	} data;
};

struct waiter {
	struct event *event; /* NULL once it is destroyed */
	struct waiter *next;
	bool activated, wants_age;
};

static _Atomic uint32_t changes;

static bool is_signal(uint32_t type)
{
	return type == KFD_IOC_EVENT_SIGNAL || type == KFD_IOC_EVENT_DEBUG_EVENT;
}

static struct kfd_table *table_of(struct kfd_process *process, uint32_t *id)
{
	bool other = *id >= FIRST_OTHER_ID;

	*id -= other ? FIRST_OTHER_ID : FIRST_SIGNAL_ID;
	return other ? &process->other_events : &process->signal_events;
}

static struct event *find(struct kfd_process *process, uint32_t id)
{
	struct kfd_table *table = table_of(process, &id);

	return kfd_table_get(table, id);
}

static volatile uint64_t *slots(const struct kfd_process *process)
{
	return (uint64_t *)process->event_page->data;
}

static void use_page(struct kfd_process *process, struct kfd_pages *pages, uint64_t bytes)
{
	process->event_page = pages;
	process->event_page_bytes = bytes;
	memset(pages->data, 0xff, PAGE_BYTES);
}

static int take_user_page(struct kfd_process *process, uint64_t handle)
{
	struct kfd_buffer *buffer = kfd_find_buffer(process, handle);

	if (process->event_page || !buffer || !(buffer->flags & KFD_IOC_ALLOC_MEM_FLAGS_GTT) ||
	    buffer->bytes < PAGE_BYTES)
		return -EINVAL;
	process->event_page_handle = handle;
	use_page(process, buffer->pages, PAGE_BYTES);
	return 0;
}

/* With no page from the user, the kernel makes one that no GPU can reach. */
static int make_room(struct kfd_process *process)
{
	if (!process->event_page) {
		struct kfd_pages *pages = kfd_pages_create(process, PAGE_BYTES);

		if (!pages)
			return -ENOMEM;
		use_page(process, pages, 256 * 8);
	}
	return FIRST_SIGNAL_ID + process->signal_events.count >= process->event_page_bytes / 8 ?
		       -ENOSPC :
		       0;
}

int kfd_map_event_page(struct kfd_process *process, struct preload_mapping *mapping)
{
	int error;

	if (!process->event_page || mapping->bytes > PAGE_BYTES)
		return -EINVAL;
	error = kfd_pages_map(process->event_page, mapping);
	if (!error)
		process->event_page_bytes = mapping->bytes;
	return error;
}

int kfd_create_event(struct kfd_process *process, void *data)
{
	struct kfd_ioctl_create_event_args *args = data;
	int error = args->event_page_offset ? take_user_page(process, args->event_page_offset) : 0;
	struct event *event;

	if (!error && is_signal(args->event_type))
		error = make_room(process);
	if (error)
		return error;
	event = preload_allocate(sizeof(*event));
	*event = (struct event){ .type = args->event_type,
				 .auto_reset = args->auto_reset,
				 .age = 1 };
	args->event_page_offset = 0;
	if (is_signal(event->type)) {
		args->event_id = FIRST_SIGNAL_ID + kfd_table_add(&process->signal_events, event);
		args->event_page_offset = KFD_MMAP_OFFSET(KFD_MMAP_EVENTS, 0);
		args->event_slot_index = args->event_id;
		slots(process)[args->event_id] = UNSIGNALED;
	} else {
		args->event_id = FIRST_OTHER_ID + kfd_table_add(&process->other_events, event);
	}
	args->event_trigger_data = args->event_id;
	return 0;
}

int kfd_destroy_event(struct kfd_process *process, void *data)
{
	uint32_t id = ((struct kfd_ioctl_destroy_event_args *)data)->event_id;
	struct kfd_table *table = table_of(process, &id);
	struct event *event = kfd_table_get(table, id);

	if (!event)
		return -EINVAL;
	for (struct waiter *waiter = event->waiters; waiter; waiter = waiter->next)
		waiter->event = NULL;
	kfd_table_remove(table, id);
	free(event);
	kfd_wake(&changes);
	return 0;
}

static void set(struct event *event)
{
	bool awaited = false;

	for (struct waiter *waiter = event->waiters; waiter; waiter = waiter->next)
		awaited = waiter->activated = true;
	event->signaled = !event->auto_reset || !awaited;
	event->age++;
	if (awaited)
		kfd_wake(&changes);
}

int kfd_set_event(struct kfd_process *process, void *data)
{
	struct event *event = find(process, ((struct kfd_ioctl_set_event_args *)data)->event_id);

	if (!event || event->type != KFD_IOC_EVENT_SIGNAL)
		return -EINVAL;
	set(event);
	return 0;
}

int kfd_reset_event(struct kfd_process *process, void *data)
{
	struct event *event = find(process, ((struct kfd_ioctl_reset_event_args *)data)->event_id);

	if (!event || event->type != KFD_IOC_EVENT_SIGNAL)
		return -EINVAL;
	event->signaled = false;
	return 0;
}

static bool set_if_written(struct kfd_process *process, uint32_t id)
{
	struct event *event = id < KFD_SIGNAL_EVENT_LIMIT ? find(process, id) : NULL;

	if (!event || slots(process)[id] == UNSIGNALED)
		return false;
	slots(process)[id] = UNSIGNALED;
	set(event);
	return true;
}

/* Only an event whose slot was written wakes. With a wrong id, all slots are searched. */
void kfd_signal_interrupt(struct kfd_process *process, uint32_t id)
{
	if (set_if_written(process, id))
		return;
	for (size_t i = 0; i < process->signal_events.size; i++)
		set_if_written(process, FIRST_SIGNAL_ID + i);
}

void kfd_signal_exception(struct kfd_process *process, uint32_t type, const void *data, size_t size)
{
	for (size_t i = 0; i < process->other_events.size; i++) {
		struct event *event = process->other_events.items[i];

		if (!event || event->type != type)
			continue;
		memcpy(&event->data, data, size);
		set(event);
	}
}

static int start_waiting(struct kfd_process *process, struct waiter *waiter,
			 const struct kfd_event_data *user)
{
	struct kfd_event_data given;
	struct event *event;
	uint64_t last_age;

	if (!preload_copy_in(&given, user, sizeof(given)))
		return -EFAULT;
	event = find(process, given.event_id);
	if (!event)
		return -EINVAL;
	memcpy(&last_age, &given, sizeof(last_age));
	waiter->event = event;
	waiter->wants_age = kfd_machine()->version >= KFD_HAS_EVENT_AGES &&
			    event->type == KFD_IOC_EVENT_SIGNAL && last_age;
	waiter->activated = event->signaled || (waiter->wants_age && last_age != event->age);
	event->signaled &= !event->auto_reset;
	waiter->next = event->waiters;
	event->waiters = waiter;
	return 0;
}

static void stop_waiting(struct waiter *waiter, bool interrupted)
{
	struct waiter **link;

	if (!waiter->event)
		return;
	for (link = &waiter->event->waiters; *link != waiter;)
		link = &(*link)->next;
	*link = waiter->next;
	if (interrupted && waiter->activated && waiter->event->auto_reset)
		set(waiter->event);
}

static uint32_t test(const struct waiter *waiters, uint32_t count, bool all)
{
	uint32_t activated = 0;

	for (uint32_t i = 0; i < count; i++) {
		if (!waiters[i].event)
			return KFD_IOC_WAIT_RESULT_FAIL;
		if (waiters[i].activated && !all)
			return KFD_IOC_WAIT_RESULT_COMPLETE;
		activated += waiters[i].activated;
	}
	return activated == count ? KFD_IOC_WAIT_RESULT_COMPLETE : KFD_IOC_WAIT_RESULT_TIMEOUT;
}

static int sleep_until_done(struct kfd_ioctl_wait_events_args *args, const struct waiter *waiters)
{
	bool forever = args->timeout == WAIT_FOREVER;
	uint64_t deadline = preload_nanoseconds() + args->timeout * 1000000ull;

	for (int error = 0;;) {
		uint64_t now = preload_nanoseconds(), left = deadline > now ? deadline - now : 0;
		uint32_t seen = changes;

		if (error == -EINTR) {
			args->timeout = forever ? WAIT_FOREVER : left / 1000000;
			return error;
		}
		args->wait_result = test(waiters, args->num_events, args->wait_for_all);
		if (args->wait_result != KFD_IOC_WAIT_RESULT_TIMEOUT || !left)
			return args->wait_result == KFD_IOC_WAIT_RESULT_FAIL ? -EIO : 0;
		kfd_wake_gpus();
		kfd_unlock();
		error = kfd_sleep(&changes, seen, left);
		kfd_lock();
	}
}

static int give_data(const struct waiter *waiter, struct kfd_event_data *user)
{
	const struct event *event = waiter->event;
	bool copied = true;

	if (!event)
		return -EINVAL;
	if (waiter->activated && event->type == KFD_IOC_EVENT_MEMORY)
		copied = preload_copy_out(user, &event->data, sizeof(event->data.memory));
	else if (waiter->activated && event->type == KFD_IOC_EVENT_HW_EXCEPTION &&
		 kfd_machine()->version >= KFD_HAS_EVENT_AGES)
		copied = preload_copy_out(user, &event->data, sizeof(event->data.hardware));
	else if (waiter->activated && waiter->wants_age)
		copied = preload_copy_out(user, &event->age, sizeof(event->age));
	return copied ? 0 : -EFAULT;
}

int kfd_wait_events(struct kfd_process *process, void *data)
{
	struct kfd_ioctl_wait_events_args *args = data;
	struct kfd_event_data *user = (struct kfd_event_data *)args->events_ptr;
	uint32_t count = args->num_events;
	struct waiter *waiters;
	int error = 0;

	args->wait_result = KFD_IOC_WAIT_RESULT_FAIL;
	if (count > MAX_WAITED)
		return -ENOMEM;
	waiters = preload_allocate(count * sizeof(*waiters));
	for (uint32_t i = 0; i < count && !error; i++)
		error = start_waiting(process, &waiters[i], &user[i]);
	error = error ?: sleep_until_done(args, waiters);
	for (uint32_t i = 0;
	     i < count && !error && args->wait_result == KFD_IOC_WAIT_RESULT_COMPLETE; i++)
		error = give_data(&waiters[i], &user[i]);
	for (uint32_t i = 0; i < count; i++)
		stop_waiting(&waiters[i], error == -EINTR);
	free(waiters);
	if (error)
		args->wait_result = KFD_IOC_WAIT_RESULT_FAIL;
	return error;
}
