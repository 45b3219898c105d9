// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "core/buffer.h"
#include "core/util.h"

static const struct {
	uint64_t feature;
	const char *name;
} memories[] = {
	[RIG_MEMORY_DEVICE] = { 0, "device memory" },
	[RIG_MEMORY_PINNED] = { 0, "pinned memory" },
	[RIG_MEMORY_MAPPED] = { RIG_FEATURE_MAPPED_MEMORY, "device memory mapped for the host" },
	[RIG_MEMORY_MANAGED] = { RIG_FEATURE_MANAGED_MEMORY, "managed memory" },
};

static void release(struct rig_buffer *buffer)
{
	if (!buffer)
		return;
	roster_remove(&buffer->device->buffers, &buffer->entry);
	buffer_destroy(buffer);
}

/* NULL for a buffer that is not kept when it is freed. */
static struct rig_buffer *_Atomic *spare_place(struct rig_device *device, enum rig_memory memory,
					       size_t bytes)
{
	if (memory != RIG_MEMORY_DEVICE || !bytes || bytes >> SPARE_BUFFER_CLASSES || device->lost)
		return NULL;
	return &device->spare_buffers[log2_floor(bytes)];
}

static bool release_spares(struct rig_device *device)
{
	bool found = false;

	for (size_t i = 0; i < SPARE_BUFFER_CLASSES; i++) {
		struct rig_buffer *spare = atomic_exchange(&device->spare_buffers[i], NULL);

		found |= !!spare;
		release(spare);
	}
	return found;
}

static int buffer_create(const struct rig_buffer *wanted, uint64_t feature, const char *what,
			 struct rig_buffer **created)
{
	struct rig_device *device = wanted->device;
	struct rig_buffer *buffer;
	int err = device_require(device, feature, what);

	if (err)
		return err;
	if (!wanted->bytes)
		return error_set(-EINVAL, "a buffer cannot have 0 bytes");
	buffer = malloc(sizeof(*buffer));
	if (!buffer)
		return error_no_memory();
	*buffer = *wanted;
	err = device->ops->buffer_create(buffer);
	if (err == -ENOMEM && release_spares(device)) {
		*buffer = *wanted;
		err = device->ops->buffer_create(buffer);
	}
	if (err) {
		free(buffer);
		if (err != -ENODEV)
			error_format_prefix("cannot get %zu bytes of %s", wanted->bytes, what);
		return device_result(device, err);
	}
	roster_add(&device->buffers, &buffer->entry);
	*created = buffer;
	return 0;
}

int rig_buffer_alloc(struct rig_device *device, enum rig_memory memory, size_t bytes,
		     struct rig_buffer **buffer)
{
	struct rig_buffer *_Atomic *place, *spare;

	REQUIRE(device);
	REQUIRE(buffer);
	if ((size_t)memory >= ARRAY_SIZE(memories))
		return error_set(-EINVAL, "unknown kind of memory, %u", memory);
	place = spare_place(device, memory, bytes);
	spare = place && *place ? atomic_exchange(place, NULL) : NULL;
	if (spare && spare->bytes == bytes) {
		*buffer = spare;
		return 0;
	}
	release(spare);
	return buffer_create(
		&(struct rig_buffer){ .device = device, .memory = memory, .bytes = bytes },
		memories[memory].feature, memories[memory].name, buffer);
}

int rig_buffer_register(struct rig_device *device, void *host, size_t bytes,
			struct rig_buffer **buffer)
{
	struct rig_buffer wanted = {
		.device = device,
		.origin = BUFFER_REGISTERED,
		.memory = RIG_MEMORY_PINNED,
		.bytes = bytes,
		.host = host,
	};

	REQUIRE(device);
	REQUIRE(host);
	REQUIRE(buffer);
	if (!range_fits((uintptr_t)host, bytes, UINTPTR_MAX))
		return error_set(-EINVAL, "%zu bytes at %p pass the end of memory", bytes, host);
	return buffer_create(&wanted, RIG_FEATURE_REGISTER, "registered memory", buffer);
}

int rig_buffer_import(struct rig_device *device, uint64_t address, size_t bytes,
		      struct rig_buffer **buffer)
{
	struct rig_buffer wanted = {
		.device = device,
		.origin = BUFFER_IMPORTED,
		.bytes = bytes,
		.address = address,
	};

	REQUIRE(device);
	REQUIRE(buffer);
	return buffer_create(&wanted, RIG_FEATURE_IMPORT, "imported memory", buffer);
}

void buffer_destroy(void *object)
{
	struct rig_buffer *buffer = object;

	uses_end(&buffer->uses);
	buffer->device->ops->buffer_free(buffer);
	free(buffer);
}

void rig_buffer_free(struct rig_buffer *buffer)
{
	struct rig_buffer *_Atomic *place;

	if (!buffer || buffer->origin == BUFFER_GLOBAL || buffer->device->is_inherited)
		return;
	device_quiesce(buffer->device);
	place = spare_place(buffer->device, buffer->memory, buffer->bytes);
	if (place && buffer->origin == BUFFER_ALLOCATED) {
		uses_end(&buffer->uses);
		buffer = atomic_exchange(place, buffer);
	}
	release(buffer);
}

size_t rig_buffer_size(const struct rig_buffer *buffer)
{
	return buffer ? buffer->bytes : 0;
}

uint64_t rig_buffer_address(const struct rig_buffer *buffer)
{
	return buffer ? buffer->address : 0;
}

void *rig_buffer_host(const struct rig_buffer *buffer)
{
	return buffer ? buffer->host : NULL;
}

int buffer_check_range(const struct rig_buffer *buffer, size_t offset, size_t bytes,
		       const char *what)
{
	if (range_fits(offset, bytes, buffer->bytes))
		return 0;
	return error_set(-ERANGE, "%s of %zu bytes at offset %zu ends past its %zu-byte buffer",
			 what, bytes, offset, buffer->bytes);
}

int buffer_check_migration(struct rig_device *device, const struct rig_buffer *buffer,
			   size_t offset, size_t bytes, struct rig_device *place)
{
	if (buffer->memory != RIG_MEMORY_MANAGED)
		return error_set(-EINVAL, "only managed memory migrates, and this buffer is %s",
				 memories[buffer->memory].name);
	if (place && place->ops != device->ops)
		return error_set(-EXDEV, "the memory of %s cannot migrate to %s",
				 device->gpu.info.name, place->gpu.info.name);
	return buffer_check_range(buffer, offset, bytes, "the range") ?:
		       device_require(device, RIG_FEATURE_MIGRATION, "advice and prefetches");
}

int rig_buffer_advise(struct rig_buffer *buffer, size_t offset, size_t bytes,
		      enum rig_advice advice, struct rig_device *place)
{
	struct rig_device *device;
	int err;

	REQUIRE(buffer);
	if ((unsigned int)advice > RIG_ADVICE_ACCESSED_BY)
		return error_set(-EINVAL, "unknown advice, %u", advice);
	device = buffer->device;
	err = buffer_check_migration(device, buffer, offset, bytes, place);
	if (err || !bytes)
		return err;
	return device_result(device, device->ops->advise(buffer, offset, bytes, advice, place));
}
