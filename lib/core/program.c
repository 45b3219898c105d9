// SPDX-License-Identifier: MIT
/* Loading programs, and finding their kernels and globals by name. */
#include <stdlib.h>
#include <string.h>

#include "core/file.h"
#include "core/program.h"
#include "core/util.h"

#define PROGRAM_BYTES_MAX ((size_t)1 << 30)
#define NAMES_LISTED_MAX  40

int program_reserve(struct rig_program *program, size_t kernel_count, size_t global_count)
{
	program->kernels = calloc(kernel_count + 1, sizeof(*program->kernels));
	program->globals = calloc(global_count + 1, sizeof(*program->globals));
	if (!program->kernels || !program->globals)
		return error_no_memory();
	program->kernel_count = kernel_count;
	program->global_count = global_count;
	for (size_t i = 0; i < kernel_count; i++) {
		program->kernels[i].info.size = sizeof(struct rig_kernel_info);
		program->kernels[i].program = program;
	}
	for (size_t i = 0; i < global_count; i++) {
		program->globals[i].buffer.device = program->device;
		program->globals[i].buffer.origin = BUFFER_GLOBAL;
	}
	return 0;
}

int kernel_reserve_args(struct rig_kernel *kernel, size_t arg_count)
{
	kernel->arg_sizes = calloc(2 * arg_count + 1, sizeof(*kernel->arg_sizes));
	if (!kernel->arg_sizes)
		return error_no_memory();
	kernel->arg_offsets = kernel->arg_sizes + arg_count;
	kernel->info.arg_sizes = kernel->arg_sizes;
	kernel->info.arg_count = arg_count;
	return 0;
}

static void free_tables(struct rig_program *program)
{
	for (size_t i = 0; i < program->kernel_count; i++)
		free(program->kernels[i].arg_sizes);
	free(program->kernels);
	free(program->globals);
	pthread_mutex_destroy(&program->prepare_lock);
	free(program);
}

int rig_program_load(struct rig_device *device, const void *code, size_t bytes,
		     struct rig_program **program)
{
	struct rig_program *loaded;
	int err;

	REQUIRE(device);
	REQUIRE(program);
	if (!bytes)
		return error_set(-ENOEXEC, "the program is empty");
	REQUIRE(code);
	if (bytes > PROGRAM_BYTES_MAX)
		return error_set(-EFBIG, "the program has %zu bytes; the limit is 1 GiB", bytes);
	err = device_usable(device);
	if (err)
		return err;

	loaded = calloc(1, sizeof(*loaded));
	if (!loaded)
		return error_no_memory();
	loaded->device = device;
	pthread_mutex_init(&loaded->prepare_lock, NULL);
	err = device->ops->program_load(loaded, code, bytes);
	if (err) {
		free_tables(loaded);
		return device_result(device, err);
	}
	roster_add(&device->programs, &loaded->entry);
	*program = loaded;
	return 0;
}

int rig_program_load_file(struct rig_device *device, const char *path, struct rig_program **program)
{
	size_t bytes;
	void *code;
	int err;

	REQUIRE(device);
	REQUIRE(path);
	REQUIRE(program);
	err = file_read(path, PROGRAM_BYTES_MAX, &code, &bytes);
	if (err)
		return err;
	err = rig_program_load(device, code, bytes, program);
	free(code);
	return err ? error_prefix(err, "%s", path) : 0;
}

void program_destroy(void *object)
{
	struct rig_program *program = object;

	uses_end(&program->uses);
	for (size_t i = 0; i < program->global_count; i++)
		uses_end(&program->globals[i].buffer.uses);
	program->device->ops->program_free(program);
	free_tables(program);
}

void rig_program_free(struct rig_program *program)
{
	if (!program || program->device->is_inherited)
		return;
	device_quiesce(program->device);
	roster_remove(&program->device->programs, &program->entry);
	program_destroy(program);
}

const char *rig_program_kernel_name(const struct rig_program *program, size_t index)
{
	return program && index < program->kernel_count ? program->kernels[index].info.name : NULL;
}

static const char *global_name(const struct rig_program *program, size_t index)
{
	return program->globals[index].name;
}

/* Searches the @count sorted names that @name_at gives, and lists them if @name is not one. */
static int find_name(const struct rig_program *program, const char *what, size_t count,
		     const char *(*name_at)(const struct rig_program *, size_t), const char *name,
		     size_t *index)
{
	for (size_t low = 0, high = count; low < high;) {
		int order;

		*index = low + (high - low) / 2;
		order = strcmp(name, name_at(program, *index));
		if (!order)
			return 0;
		if (order < 0)
			high = *index;
		else
			low = *index + 1;
	}

	error_format("no %s is named '%s'; the program has%s", what, name, count ? ":" : " none");
	for (size_t i = 0; i < MIN(count, NAMES_LISTED_MAX); i++)
		error_append("%s %s", i ? "," : "", name_at(program, i));
	if (count > NAMES_LISTED_MAX)
		error_append(" and %zu more", count - NAMES_LISTED_MAX);
	return -ENOENT;
}

int rig_program_kernel(struct rig_program *program, const char *name, struct rig_kernel **kernel)
{
	struct rig_kernel *found;
	size_t index;
	int err;

	REQUIRE(program);
	REQUIRE(name);
	REQUIRE(kernel);
	err = device_usable(program->device);
	if (!err)
		err = find_name(program, "kernel", program->kernel_count, rig_program_kernel_name,
				name, &index);
	if (err)
		return err;

	found = &program->kernels[index];
	pthread_mutex_lock(&program->prepare_lock);
	if (!found->prepared) {
		err = program->device->ops->kernel_prepare(found);
		found->prepared = !err;
	}
	pthread_mutex_unlock(&program->prepare_lock);
	if (!err)
		*kernel = found;
	return device_result(program->device, err);
}

int rig_program_global(struct rig_program *program, const char *name, struct rig_buffer **buffer)
{
	struct global *found;
	size_t index;
	int err;

	REQUIRE(program);
	REQUIRE(name);
	REQUIRE(buffer);
	err = device_usable(program->device);
	if (!err)
		err = find_name(program, "global", program->global_count, global_name, name,
				&index);
	if (err)
		return err;

	found = &program->globals[index];
	pthread_mutex_lock(&program->prepare_lock);
	if (!found->prepared) {
		err = program->device->ops->global_prepare(program, found);
		found->prepared = !err;
	}
	pthread_mutex_unlock(&program->prepare_lock);
	if (!err)
		*buffer = &found->buffer;
	return device_result(program->device, err);
}
