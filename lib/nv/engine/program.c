// SPDX-License-Identifier: MIT
/* Every program becomes one cubin, whose image goes to VRAM. */
#include <stdlib.h>
#include <string.h>

#include "core/util.h"
#include "nv/engine/engine.h"
#include "nv/formats/loader.h"

/* The GPU fetches instructions past the end of the code. */
#define PREFETCH_BYTES 4096

struct nv_program {
	struct rig_cubin *cubin;
	struct rig_cubin_info info;
	struct nv_piece image;
	struct nv_piece managed; /* the __managed__ variables, in pinned memory */
	const struct rig_program *user;
	const char *missing; /* the symbol that could not be resolved */
};

static int compile(struct nv_loader *loader, char *ptx)
{
	size_t bytes;
	void *cubin;
	int err = nv_compile_ptx(ptx, loader->sm, &cubin, &bytes);

	if (err)
		return err;
	err = nv_load_cubin(loader, cubin, bytes);
	free(cubin);
	return err;
}

static struct rig_cubin_global global_at(const struct nv_program *loaded, uint32_t index)
{
	struct rig_cubin_global global = { .size = sizeof(global) };

	rig_cubin_get_global(loaded->cubin, index, &global);
	return global;
}

static int place_globals(struct rig_program *program, struct nv_program *loaded)
{
	uint64_t managed_bytes = 0;
	int err = 0;

	for (uint32_t i = 0; i < program->global_count; i++) {
		struct rig_cubin_global global = global_at(loaded, i);

		if (global.flags & RIG_CUBIN_GLOBAL_MANAGED)
			managed_bytes += align_up(global.bytes + 1, HEAP_GRANULE);
	}
	if (managed_bytes)
		err = nv_piece_alloc(nv_engine_of(program->device), NV_MEMORY_HOST, managed_bytes,
				     0, &loaded->managed);
	managed_bytes = 0;
	for (uint32_t i = 0; i < program->global_count && !err; i++) {
		struct rig_cubin_global global = global_at(loaded, i);
		struct rig_buffer *buffer = &program->globals[i].buffer;

		program->globals[i].name = global.name;
		buffer->bytes = global.bytes;
		buffer->address = loaded->image.address + global.offset;
		buffer->priv = &loaded->image;
		if (!(global.flags & RIG_CUBIN_GLOBAL_MANAGED))
			continue;
		buffer->memory = RIG_MEMORY_PINNED;
		buffer->address = loaded->managed.address + managed_bytes;
		buffer->host = (char *)loaded->managed.host + managed_bytes;
		buffer->priv = &loaded->managed;
		managed_bytes += align_up(global.bytes + 1, HEAP_GRANULE);
	}
	return err;
}

static int resolve(void *context, const char *symbol, uint64_t *address)
{
	struct nv_program *loaded = context;
	uint32_t index;

	if (!strcmp(symbol, "__assertfail")) {
		*address = NV_ASSERT_ADDRESS;
		return 0;
	}
	if (!rig_cubin_find_global(loaded->cubin, symbol, &index)) {
		*address = loaded->user->globals[index].buffer.address;
		return 0;
	}
	loaded->missing = symbol;
	return -ENOENT;
}

static int write_image(struct rig_program *program, struct nv_program *loaded, uint8_t *image)
{
	const struct rig_cubin_imports imports = { sizeof(imports), resolve, loaded };
	int err = rig_cubin_write_image(loaded->cubin, loaded->image.address, &imports, image,
					loaded->info.image_bytes);

	if (err == -ENOENT && loaded->missing)
		return error_set(
			-EOPNOTSUPP,
			"it needs %s, which it does not define; only the CUDA path gives kernels printf() and malloc()",
			loaded->missing);
	for (uint32_t i = 0; i < program->global_count && !err; i++) {
		const struct rig_buffer *buffer = &program->globals[i].buffer;

		if (buffer->host)
			memcpy(buffer->host, image + global_at(loaded, i).offset, buffer->bytes);
	}
	for (uint32_t i = 0; i < program->kernel_count && !err; i++)
		err = nv_kernel_load(&program->kernels[i], loaded->cubin, i, image,
				     loaded->image.address);
	return err;
}

static int upload(struct rig_device *device, struct nv_program *loaded, const uint8_t *image)
{
	struct rig_buffer target = {
		.device = device,
		.bytes = loaded->info.image_bytes,
		.address = loaded->image.address,
		.priv = &loaded->image,
	};
	int err = rig_write(device->queue, &target, 0, image, target.bytes);
	/* Also after a failure, since the image is then freed. */
	int finished = rig_queue_finish(device->queue);

	nv_engine_of(device)->code_epoch++;
	return err ?: finished;
}

static int load(struct rig_program *program, struct nv_program *loaded)
{
	struct rig_cubin_info *info = &loaded->info;
	uint8_t *image;
	int err;

	info->size = sizeof(*info);
	err = rig_cubin_get_info(loaded->cubin, info) ?:
		      program_reserve(program, info->kernel_count, info->global_count);
	if (err)
		return err;
	err = nv_piece_alloc(nv_engine_of(program->device), NV_MEMORY_DEVICE,
			     info->image_bytes + PREFETCH_BYTES, info->image_alignment,
			     &loaded->image);
	if (err)
		return error_prefix(err, "cannot place the program's code and variables");
	image = malloc(info->image_bytes + 1);
	if (!image)
		return error_no_memory();
	err = place_globals(program, loaded) ?: write_image(program, loaded, image);
	if (!err)
		err = upload(program->device, loaded, image);
	free(image);
	return err;
}

int nv_program_load(struct rig_program *program, const void *code, size_t bytes)
{
	struct nv_loader loader = { .sm = nv_engine_of(program->device)->chip->sm,
				    .compile = compile };
	struct nv_program *loaded = calloc(1, sizeof(*loaded));
	int err;

	if (!loaded)
		return error_no_memory();
	err = nv_load(&loader, code, bytes);
	if (err) {
		free(loaded);
		return err;
	}
	loaded->cubin = loader.cubin;
	loaded->user = program;
	program->priv = loaded;
	err = load(program, loaded);
	if (err)
		nv_program_free(program);
	return err;
}

void nv_program_free(struct rig_program *program)
{
	struct nv_program *loaded = program->priv;

	for (size_t i = 0; i < program->kernel_count; i++)
		free(program->kernels[i].priv);
	nv_piece_free(&loaded->managed);
	nv_piece_free(&loaded->image);
	rig_cubin_free(loaded->cubin);
	free(loaded);
}

/* Loading has placed it. */
int nv_global_prepare(struct rig_program *program, struct global *global)
{
	(void)program;
	(void)global;
	return 0;
}
