// SPDX-License-Identifier: MIT
/*
 * Every program becomes one cubin, which rig reads before the driver does: the driver takes no
 * length with an image, and before CUDA 12.4 it cannot tell a kernel's arguments.
 */
#include <stdlib.h>
#include <string.h>

#include "core/util.h"
#include "cuda/internal.h"
#include "nv/formats/loader.h"

struct loading {
	struct nv_loader loader;
	cu_module module;
};

/* Options that have the driver write its compiler's or loader's errors into @text. */
struct jit_log {
	unsigned int options[2];
	void *values[2];
	char text[ERROR_MESSAGE_MAX - 1024];
};

static void jit_log_init(struct jit_log *log)
{
	*log = (struct jit_log){
		.options = { CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES },
		.values = { log->text, (void *)(sizeof(log->text) - 1) },
	};
}

static void append_log(const struct jit_log *log)
{
	int length = strlen(log->text);

	while (length && log->text[length - 1] == '\n')
		length--;
	if (length)
		error_append("\n%.*s", length, log->text);
}

static int load_module(struct nv_loader *loader, const void *code, size_t bytes)
{
	/* The driver reads the headers in place. */
	void *aligned = malloc(bytes);
	struct jit_log log;
	int err;

	if (!aligned)
		return error_no_memory();
	jit_log_init(&log);
	err = CU(cuModuleLoadDataEx, &((struct loading *)loader)->module,
		 memcpy(aligned, code, bytes), ARRAY_SIZE(log.options), log.options, log.values);
	if (err)
		append_log(&log);
	free(aligned);
	return err;
}

static int compile(struct nv_loader *loader, char *text)
{
	struct jit_log log;
	size_t cubin_bytes = 0;
	void *cubin = NULL;
	cu_link link;
	int err;

	jit_log_init(&log);
	err = CU(cuLinkCreate, ARRAY_SIZE(log.options), log.options, log.values, &link);
	if (err)
		return err;
	err = CU(cuLinkAddData, link, CU_JIT_INPUT_PTX, text, strlen(text) + 1, "ptx", 0, NULL,
		 NULL);
	if (!err)
		err = CU(cuLinkComplete, link, &cubin, &cubin_bytes);
	/* An undefined symbol is reported under several results, none of them about the device. */
	if (err == -EIO || err == -EINVAL || err == -ENOENT)
		err = log.text[0] ? -ENOEXEC : err;
	if (err)
		append_log(&log);
	else
		err = nv_load_cubin(loader, cubin, cubin_bytes);
	cuda.cuLinkDestroy(link);
	return err;
}

static int list_kernel(const struct rig_cubin *cubin, uint32_t index, struct rig_kernel *kernel)
{
	struct rig_cubin_kernel found = { .size = sizeof(found) };
	int err = rig_cubin_get_kernel(cubin, index, &found);

	if (err)
		return err;
	if (found.arg_bytes > CUDA_ARG_BYTES_MAX)
		return error_set(-ENOEXEC, "%s has %u bytes of arguments; the limit is %d",
				 found.name, found.arg_bytes, CUDA_ARG_BYTES_MAX);
	kernel->info.name = found.name;
	kernel->arg_bytes = found.arg_bytes;
	err = kernel_reserve_args(kernel, found.arg_count);
	for (uint32_t i = 0; i < found.arg_count && !err; i++) {
		struct rig_cubin_arg arg = { .size = sizeof(arg) };

		err = rig_cubin_get_arg(cubin, index, i, &arg);
		kernel->arg_offsets[i] = arg.offset;
		kernel->arg_sizes[i] = arg.bytes;
	}
	return err;
}

static int list_contents(struct rig_program *program, const struct rig_cubin *cubin)
{
	struct rig_cubin_info info = { .size = sizeof(info) };
	int err = rig_cubin_get_info(cubin, &info);

	if (!err)
		err = program_reserve(program, info.kernel_count, info.global_count);
	for (uint32_t i = 0; i < info.kernel_count && !err; i++)
		err = list_kernel(cubin, i, &program->kernels[i]);
	for (uint32_t i = 0; i < info.global_count && !err; i++) {
		struct rig_cubin_global global = { .size = sizeof(global) };

		err = rig_cubin_get_global(cubin, i, &global);
		program->globals[i].name = global.name;
		if (global.flags & RIG_CUBIN_GLOBAL_MANAGED)
			program->globals[i].buffer.memory = RIG_MEMORY_MANAGED;
	}
	return err;
}

int cuda_program_load(struct rig_program *program, const void *code, size_t bytes)
{
	/*
	 * A driver refuses a much newer compiler's cubins, and may still take the PTX beside them.
	 */
	struct loading loading = { .loader = { .sm = cuda_device_of(program->device)->sm,
					       .falls_back = true,
					       .compile = compile,
					       .load = load_module } };
	struct cuda_program *loaded = calloc(1, sizeof(*loaded));
	int err;

	if (!loaded)
		return error_no_memory();
	err = IN_CONTEXT(program->device, nv_load(&loading.loader, code, bytes));
	if (err) {
		free(loaded);
		return err;
	}
	*loaded = (struct cuda_program){ loading.module, loading.loader.cubin };
	program->priv = loaded;
	err = list_contents(program, loaded->cubin);
	if (err)
		cuda_program_free(program);
	return err;
}

void cuda_program_free(struct rig_program *program)
{
	struct cuda_program *loaded = program->priv;
	struct cuda_caller caller;

	if (cuda_enter_to_free(program->device, &caller)) {
		cuda.cuModuleUnload(loaded->module);
		cuda_leave(caller);
	}
	for (size_t i = 0; i < program->kernel_count; i++)
		free(program->kernels[i].priv);
	rig_cubin_free(loaded->cubin);
	free(loaded);
}

int cuda_global_prepare(struct rig_program *program, struct global *global)
{
	const struct cuda_program *loaded = program->priv;
	struct rig_buffer *buffer = &global->buffer;
	cu_address address;
	int err = IN_CONTEXT(program->device, CU(cuModuleGetGlobal, &address, &buffer->bytes,
						 loaded->module, global->name));

	if (err)
		return error_prefix(err, "%s", global->name);
	buffer->address = address;
	if (buffer->memory == RIG_MEMORY_MANAGED)
		buffer->host = (void *)(uintptr_t)address;
	return 0;
}
