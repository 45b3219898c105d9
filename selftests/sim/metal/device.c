// SPDX-License-Identifier: MIT
/* Devices, one for each `apple` in RIG_SIM_CARDS, and their buffers. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "metal/metal.h"

#define DEVICES_MAX	  32
#define LAST_REGISTRY_ID  UINT64_C(0x1000007ff)
#define DEFAULT_MEMORY	  (UINT64_C(1) << 30)
#define BUFFER_ALIGNMENT  256
#define DIRT		  0xd7
#define STORAGE_PRIVATE	  0x20
#define HAZARDS_UNTRACKED 0x100

enum family {
	FAMILY_APPLE_1 = 1001,
	FAMILY_APPLE_8 = 1008,
	FAMILY_MAC_2 = 2002,
	FAMILY_METAL_3 = 5001,
};

static struct device *devices[DEVICES_MAX];
static size_t device_count;
static uint64_t memory_bytes;
static bool has_metal_3;
static atomic_long creations_left = -1;

long sim_metal_fail_creation(long count)
{
	return atomic_exchange(&creations_left, count);
}

bool creation_fails(void)
{
	if (creations_left < 0)
		return false;
	return !creations_left--;
}

static void destroy_buffer(void *object)
{
	struct buffer *buffer = object;

	if (buffer->is_borrowed)
		return;
	buffer->device->allocated -= buffer->length;
	free(buffer->bytes);
}

static void *buffer_contents(struct buffer *self, SEL selector)
{
	REQUIRE(!self->is_private, "a private buffer is asked for its contents");
	return self->bytes;
}

GETTER(buffer_address, struct buffer, self->bytes)

const struct class buffer_class = {
	.name = "MTLBuffer",
	.bytes = sizeof(struct buffer),
	.destroy = destroy_buffer,
	.methods = METHODS({ "contents", "^", buffer_contents },
			   { "gpuAddress", "Q", buffer_address }),
};

static void *new_buffer(struct device *self, SEL selector, uint64_t length, uint64_t options)
{
	struct buffer *buffer;
	void *bytes = NULL;

	REQUIRE(length && length <= memory_bytes / 2, "a buffer cannot have %lu bytes", length);
	REQUIRE(!(options & ~(STORAGE_PRIVATE | HAZARDS_UNTRACKED)),
		"unknown resource options %#lx", options);
	if (creation_fails() || self->allocated + length > memory_bytes ||
	    posix_memalign(&bytes, BUFFER_ALIGNMENT, length))
		return NULL;
	buffer = sim_objc_create(&buffer_class);
	buffer->device = self;
	buffer->length = length;
	buffer->is_private = options & STORAGE_PRIVATE;
	buffer->bytes = memset(bytes, DIRT, length);
	self->allocated += length;
	return buffer;
}

static void *wrap_memory(struct device *self, SEL selector, void *bytes, uint64_t length,
			 uint64_t options, void *deallocator)
{
	struct buffer *buffer;

	REQUIRE(length && length <= memory_bytes / 2 &&
			!(((uintptr_t)bytes | length) % getpagesize()),
		"%s takes whole pages", selector);
	REQUIRE(!(options & ~HAZARDS_UNTRACKED) && !deallocator,
		"%s takes shared storage, and here no block", selector);
	if (creation_fails())
		return NULL;
	buffer = sim_objc_create(&buffer_class);
	buffer->device = self;
	buffer->length = length;
	buffer->is_borrowed = true;
	buffer->bytes = bytes;
	return buffer;
}

static uint64_t supports_family(struct device *self, SEL selector, int64_t family)
{
	if (family >= FAMILY_APPLE_1 && family <= FAMILY_APPLE_8)
		return BOOL_RESULT(self->is_apple);
	return BOOL_RESULT(family == FAMILY_MAC_2 || (family == FAMILY_METAL_3 && has_metal_3));
}

static struct size max_threads(struct device *self, SEL selector)
{
	return (struct size){ THREADGROUP_THREADS, THREADGROUP_THREADS, THREADGROUP_THREADS };
}

GETTER(architecture_name, void, sim_objc_autorelease(new_string("applegpu_g14g")))

static const struct class architecture_class = {
	.name = "MTLArchitecture",
	.bytes = sizeof(struct object),
	.methods = METHODS({ "name", "@", architecture_name }),
};

GETTER(name, struct device,
       sim_objc_autorelease(new_string(self->is_apple ? "Apple M2" : "AMD Radeon Pro 5500M")))
GETTER(architecture, void, sim_objc_autorelease(sim_objc_create(&architecture_class)))
GETTER(registry_id, struct device, self->registry_id)
GETTER(is_unified, struct device, BOOL_RESULT(self->is_apple))
GETTER(working_set, void, memory_bytes)
GETTER(allocated, struct device, self->allocated)
GETTER(max_buffer, void, memory_bytes / 2)
GETTER(max_threadgroup_bytes, void, THREADGROUP_BYTES)

static void destroy_device(void *device)
{
	sim_objc_complain("a device is released more often than it was retained");
}

static const struct class macos_13_device_class = {
	.name = "MTLDevice of macOS 13",
	.bytes = sizeof(struct device),
	.destroy = destroy_device,
	.methods = METHODS(
		{ "name", "@", name }, { "registryID", "Q", registry_id },
		{ "supportsFamily:", "cq", supports_family },
		{ "hasUnifiedMemory", "c", is_unified },
		{ "recommendedMaxWorkingSetSize", "Q", working_set },
		{ "currentAllocatedSize", "Q", allocated }, { "maxBufferLength", "Q", max_buffer },
		{ "maxThreadsPerThreadgroup", "{QQQ}", max_threads },
		{ "maxThreadgroupMemoryLength", "Q", max_threadgroup_bytes },
		{ "newBufferWithLength:options:", "@QQ", new_buffer },
		{ "newBufferWithBytesNoCopy:length:options:deallocator:", "@^QQ^", wrap_memory },
		{ "newCommandQueueWithMaxCommandBufferCount:", "@Q", new_queue },
		{ "newSharedEvent", "@", new_shared_event }, { "newFence", "@", new_fence },
		{ "newLibraryWithSource:options:error:", "@@@^", new_library_with_source },
		{ "newLibraryWithData:error:", "@@^", new_library_with_data },
		{ "newComputePipelineStateWithFunction:options:reflection:error:", "@@Q^^",
		  new_pipeline }),
};

static const struct class device_class = {
	.name = "MTLDevice",
	.parent = &macos_13_device_class,
	.bytes = sizeof(struct device),
	.destroy = destroy_device,
	.methods = METHODS({ "architecture", "@", architecture }),
};

/* They come against the order of their registry ids, since Metal promises no order. */
static void make_devices(void)
{
	const char *cards = getenv("RIG_SIM_CARDS") ?: "", *option = getenv("RIG_SIM_METAL") ?: "";
	bool is_apple = !*option;

	has_metal_3 = strcmp(option, "no-metal3") != 0;
	memory_bytes = strtoull(getenv("RIG_SIM_MEMORY") ?: "", NULL, 10) ?: DEFAULT_MEMORY;
	for (; (cards = strstr(cards, "apple@")) && device_count < DEVICES_MAX; cards++) {
		struct device *device =
			sim_objc_create(is_apple ? &device_class : &macos_13_device_class);

		device->registry_id = LAST_REGISTRY_ID - device_count;
		device->is_apple = is_apple;
		sim_objc_make_permanent(device);
		devices[device_count++] = device;
	}
}

EXPORTED void *MTLCopyAllDevices(void);
void *MTLCopyAllDevices(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct array *all = sim_objc_create(&array_class);

	pthread_once(&once, make_devices);
	for (size_t i = 0; i < device_count; i++)
		array_add(all, sim_objc_retain(devices[i]));
	return all;
}

REGISTER_CLASSES(&device_class, &architecture_class, &buffer_class)
