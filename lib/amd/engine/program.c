// SPDX-License-Identifier: MIT
/* Loading a code object into device memory, and its globals. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "amd/engine/program.h"
#include "amd/engine/stream.h"
#include "amd/formats/object.h"

/* The GPU fetches instructions ahead of the last one that it runs. */
#define PREFETCH_BYTES 4096

#define MANAGED_SUFFIX ".managed"

static int parse_best_entry(const struct rig_amd_gpu *gpu, const void *code, size_t bytes,
			    struct rig_amd_object **object)
{
	struct rig_amd_bundle_entry entry = { .size = sizeof(entry) };
	struct rig_amd_bundle *bundle;
	uint32_t index;
	int err = rig_amd_bundle_parse(code, bytes, &bundle);

	if (err)
		return err;
	err = rig_amd_bundle_select(bundle, gpu, &index) ?:
		      rig_amd_bundle_get_entry(bundle, index, &entry);
	if (!err)
		err = rig_amd_object_parse(entry.data, entry.bytes, object);
	rig_amd_bundle_free(bundle);
	return err;
}

static int parse(const struct rig_amd_gpu *gpu, const void *code, size_t bytes,
		 struct rig_amd_object **object)
{
	if (rig_amd_format_of(code, bytes) == RIG_AMD_FORMAT_BUNDLE)
		return parse_best_entry(gpu, code, bytes, object);
	return rig_amd_object_parse(code, bytes, object) ?: rig_amd_object_runs_on(*object, gpu);
}

static int list_names(struct rig_program *program, const struct rig_amd_object *object)
{
	int err = program_reserve(program, object->kernel_count, object->global_count);

	if (err)
		return err;
	for (size_t i = 0; i < object->kernel_count; i++)
		program->kernels[i].info.name = object->kernels[i].symbol.name;
	for (size_t i = 0; i < object->global_count; i++)
		program->globals[i].name = object->globals[i].name;
	return 0;
}

/* The value of a HIP __managed__ variable, if @pointer is the global that points to it. */
static int find_managed(const struct rig_amd_object *object, const struct amd_symbol *pointer,
			const struct amd_symbol **value)
{
	char *name;

	*value = NULL;
	if (pointer->elf->size != sizeof(uint64_t))
		return 0;
	if (asprintf(&name, "%s" MANAGED_SUFFIX, pointer->name) < 0)
		return error_no_memory();
	*value = amd_object_global(object, name);
	free(name);
	return 0;
}

/* Each moves to host memory, where both sides can address it. */
static int place_managed(struct amd_device *device, struct amd_program *ours, char *image)
{
	const struct rig_amd_object *object = ours->object;

	for (size_t i = 0; i < object->global_count; i++) {
		const struct amd_symbol *pointer = &object->globals[i], *value;
		struct amd_buffer *home;
		int err = find_managed(object, pointer, &value);

		if (err)
			return err;
		if (!value)
			continue;
		home = &ours->managed[value - object->globals];
		err = amd_piece_alloc(device, AMD_MEMORY_HOST, MAX(value->elf->size, 1),
				      object->image.alignment, &home->piece);
		if (err)
			return error_prefix(err, "managed variable %s", pointer->name);
		home->region = amd_region_of(&home->piece);
		memcpy(home->piece.host, image + value->offset, value->elf->size);
		memcpy(image + pointer->offset, &home->piece.address, sizeof(uint64_t));
	}
	return 0;
}

/* On a stream of its own, so that it does not wait for the device's queues. */
static int upload(struct amd_device *device, uint64_t to, uint64_t from, uint64_t bytes)
{
	struct amd_stream stream;
	int err =
		amd_stream_open(&stream, device, NULL) ?: amd_stream_copy(&stream, to, from, bytes);

	if (!err)
		err = amd_stream_await(&stream, stream.timeline->last + 1);
	amd_stream_close(&stream);
	/* Freeing stops the rings of a device that is known to be lost. */
	return err == -ENODEV ? device_result(device->core, err) : err;
}

static int load_image(struct amd_device *device, struct amd_program *ours)
{
	const struct amd_image *layout = &ours->object->image;
	struct heap_piece *image = &ours->image.piece, staging = { 0 };
	int err = amd_piece_alloc(device, AMD_MEMORY_DEVICE, layout->size + PREFETCH_BYTES,
				  layout->alignment, image);

	if (err)
		return error_prefix(err, "cannot place the program's image");
	ours->image.region = amd_region_of(image);
	if (!layout->size)
		return 0;
	err = amd_piece_alloc(device, AMD_MEMORY_HOST, layout->size, 0, &staging);
	if (!err)
		err = rig_amd_object_write_image(ours->object, image->address, staging.host,
						 layout->size);
	if (!err)
		err = place_managed(device, ours, staging.host) ?:
			      upload(device, image->address, staging.address, layout->size);
	amd_piece_free(&staging);
	device->programs_loaded++;
	return err;
}

int amd_program_load(struct rig_program *program, const void *code, size_t bytes)
{
	struct amd_device *device = amd_device_of(program->device);
	struct amd_program *ours = calloc(1, sizeof(*ours));
	int err;

	if (!ours)
		return error_no_memory();
	program->priv = ours;
	err = parse(&device->facts->gpu, code, bytes, &ours->object) ?:
		      list_names(program, ours->object);
	if (!err) {
		ours->managed = calloc(program->global_count + 1, sizeof(*ours->managed));
		err = ours->managed ? load_image(device, ours) : error_no_memory();
	}
	if (err)
		amd_program_free(program);
	return err;
}

void amd_program_free(struct rig_program *program)
{
	struct amd_program *ours = program->priv;

	for (size_t i = 0; i < program->kernel_count; i++)
		free(program->kernels[i].priv);
	for (size_t i = 0; ours->managed && i < program->global_count; i++)
		amd_piece_free(&ours->managed[i].piece);
	free(ours->managed);
	amd_piece_free(&ours->image.piece);
	rig_amd_object_free(ours->object);
	free(ours);
}

/* A managed variable's own name gives its value too, as it does in the source. */
int amd_global_prepare(struct rig_program *program, struct global *global)
{
	struct amd_program *ours = program->priv;
	const struct amd_symbol *symbol = &ours->object->globals[global - program->globals], *value;
	struct rig_buffer *buffer = &global->buffer;
	struct amd_buffer *managed;
	int err = find_managed(ours->object, symbol, &value);

	if (err)
		return err;
	symbol = value ?: symbol;
	managed = &ours->managed[symbol - ours->object->globals];
	buffer->bytes = symbol->elf->size;
	if (managed->region) {
		buffer->memory = RIG_MEMORY_PINNED;
		buffer->address = managed->piece.address;
		buffer->host = managed->piece.host;
		buffer->priv = managed;
	} else {
		buffer->address = ours->image.piece.address + symbol->offset;
		buffer->priv = &ours->image;
	}
	return 0;
}
