// SPDX-License-Identifier: MIT
#include "sim-kfd/client.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PATIENCE_MS 20000

#define MUST(condition)                                                                   \
	do {                                                                              \
		if (!(condition)) {                                                       \
			fprintf(stderr, "# client.c:%d: %s: %m\n", __LINE__, #condition); \
			abort();                                                          \
		}                                                                         \
	} while (0)

/* As recorded on those cards; gfx1100's follow from the kernel's formula. */
static const struct save_area {
	uint32_t target, control_stack, size, debug;
} save_areas[] = {
	{ 110000, 40960, 46047232, 98304 },
	{ 120001, 28672, 30699520, 65536 },
	{ 90402, 12288, 23203840, 48640 },
	{ 90500, 12288, 22687744, 40960 },
};

int call(int descriptor, unsigned long request, void *args)
{
	return ioctl(descriptor, request, args) ? errno : 0;
}

uint64_t property(const char *file, unsigned int node, const char *name)
{
	uint64_t value = UINT64_MAX;
	char text[128];
	FILE *stream;

	snprintf(text, sizeof(text), NODES "/%u/%s", node, file);
	stream = fopen(text, "r");
	MUST(stream);
	while (fgets(text, sizeof(text), stream))
		if (!strncmp(text, name, strlen(name)) && (!*name || text[strlen(name)] == ' '))
			value = strtoull(text + strlen(name), NULL, 10);
	fclose(stream);
	return value;
}

struct gpu open_gpu(unsigned int node)
{
	struct gpu gpu = { .kfd = open("/dev/kfd", O_RDWR),
			   .node = node,
			   .id = property("gpu_id", node, ""),
			   .target = property("properties", node, "gfx_target_version") };
	char path[32];

	snprintf(path, sizeof(path), "/dev/dri/renderD%u",
		 (unsigned int)property("properties", node, "drm_render_minor"));
	gpu.render = open(path, O_RDWR);
	MUST(!KFD(&gpu, ACQUIRE_VM, (&(struct kfd_ioctl_acquire_vm_args){ gpu.render, gpu.id })));
	return gpu;
}

struct kfd_ioctl_alloc_memory_of_gpu_args valid_allocation(const struct gpu *gpu, uint64_t bytes,
							   uint32_t flags)
{
	/* A page after it stays unmapped. */
	void *address = mmap(NULL, bytes + PAGE, PROT_NONE,
			     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	MUST(address != MAP_FAILED);
	return (struct kfd_ioctl_alloc_memory_of_gpu_args){
		.va_addr = (uintptr_t)address, .size = bytes, .gpu_id = gpu->id, .flags = flags
	};
}

int map_to(const struct gpu *gpu, uint64_t handle, bool map)
{
	struct kfd_ioctl_map_memory_to_gpu_args args = { handle, (uintptr_t)&gpu->id, 1, 0 };

	return map ? KFD(gpu, MAP_MEMORY_TO_GPU, &args) : KFD(gpu, UNMAP_MEMORY_FROM_GPU, &args);
}

struct buffer allocate(const struct gpu *gpu, uint64_t bytes, uint32_t flags)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args args = valid_allocation(gpu, bytes, flags);
	void *address = (void *)args.va_addr;

	MUST(!KFD(gpu, ALLOC_MEMORY_OF_GPU, &args) && !map_to(gpu, args.handle, true));
	MUST(mmap(address, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
		  flags & FLAG(MMIO_REMAP) ? gpu->kfd : gpu->render, args.mmap_offset) == address);
	return (struct buffer){ args.handle, address };
}

uint32_t create_event(const struct gpu *gpu, uint32_t type, uint32_t **slots)
{
	struct kfd_ioctl_create_event_args args = { .event_type = type, .auto_reset = 1 };

	if (slots) {
		struct buffer page = allocate(gpu, KFD_SIGNAL_EVENT_LIMIT * 8, HOST);

		args.event_page_offset = page.handle;
		*slots = page.words;
	}
	MUST(!KFD(gpu, CREATE_EVENT, &args));
	return args.event_id;
}

bool await_event(const struct gpu *gpu, struct kfd_event_data *event, uint32_t milliseconds)
{
	struct kfd_ioctl_wait_events_args args = { .events_ptr = (uintptr_t)event,
						   .num_events = 1,
						   .timeout = milliseconds };

	MUST(!KFD(gpu, WAIT_EVENTS, &args));
	return args.wait_result == KFD_IOC_WAIT_RESULT_COMPLETE;
}

struct queue valid_queue(const struct gpu *gpu, uint32_t type)
{
	struct queue queue = { .ring = allocate(gpu, PAGE, HOST),
			       .pointers = allocate(gpu, PAGE, HOST) };
	uint64_t dies = gpu->target < 100000 ? property("properties", gpu->node, "num_xcc") : 1;
	const struct save_area *save = save_areas;

	while (save->target != gpu->target)
		save++;
	queue.pointers.words[136 / 4] = 128;
	queue.args = (struct kfd_ioctl_create_queue_args){
		.ring_base_address = (uintptr_t)queue.ring.words,
		.ring_size = PAGE,
		.write_pointer_address = (uintptr_t)queue.pointers.words + 56,
		.read_pointer_address = (uintptr_t)queue.pointers.words + 128,
		.gpu_id = gpu->id,
		.queue_type = type,
		.queue_percentage = 100,
		.queue_priority = 7,
	};
	if (type == KFD_IOC_QUEUE_TYPE_SDMA)
		return queue;
	queue.args.eop_buffer_address = (uintptr_t)allocate(gpu, PAGE, HOST).words;
	queue.args.eop_buffer_size = PAGE;
	queue.args.ctx_save_restore_address =
		(uintptr_t)allocate(gpu, (save->size + save->debug) * dies, HOST).words;
	queue.args.ctx_save_restore_size = save->size;
	queue.args.ctl_stack_size = save->control_stack;
	return queue;
}

struct queue create_queue(const struct gpu *gpu, uint32_t type)
{
	struct queue queue = valid_queue(gpu, type);
	char *doorbells;

	MUST(!KFD(gpu, CREATE_QUEUE, &queue.args));
	doorbells = mmap(NULL, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_SHARED, gpu->kfd,
			 queue.args.doorbell_offset & ~(2ull * PAGE - 1));
	MUST(doorbells != MAP_FAILED);
	queue.doorbell = (uint64_t *)(doorbells + queue.args.doorbell_offset % (2 * PAGE));
	return queue;
}

void put_words(struct queue *queue, const uint32_t *words, size_t count)
{
	for (size_t i = 0; i < count; i++)
		queue->ring.words[queue->words++ % (PAGE / 4)] = words[i];
}

void submit(struct queue *queue)
{
	bool aql = queue->args.queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL;
	uint64_t pointer = aql						     ? queue->words / 16 :
			   queue->args.queue_type == KFD_IOC_QUEUE_TYPE_SDMA ? queue->words * 4 :
									       queue->words;

	__atomic_store_n((uint64_t *)queue->args.write_pointer_address, pointer, __ATOMIC_RELEASE);
	__atomic_store_n(queue->doorbell, pointer - aql, __ATOMIC_RELEASE);
}

bool await_word(const volatile uint32_t *word, uint32_t value)
{
	for (int i = 0; i < PATIENCE_MS && *word != value; i++)
		usleep(1000);
	return __atomic_load_n(word, __ATOMIC_ACQUIRE) == value;
}

bool await_complaint(const char *text)
{
	int file = open(getenv("RIG_SIM_COMPLAINTS") ?: "", O_RDWR);
	char all[8192] = "";

	MUST(file >= 0);
	for (int i = 0; i < PATIENCE_MS && !strstr(all, text); i++) {
		usleep(1000);
		MUST(pread(file, all, sizeof(all) - 1, 0) >= 0);
	}
	MUST(!ftruncate(file, 0) && !close(file));
	if (!strstr(all, text))
		fprintf(stderr, "# the complaints were: %s\n", all);
	return strstr(all, text);
}
