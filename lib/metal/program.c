// SPDX-License-Identifier: MIT
/* Libraries, from source or from a .metallib, and their pipelines. */
#include <stdlib.h>
#include <string.h>

#include "metal/internal.h"

#define METALLIB_MAGIC "MTLB"
#define ELF_MAGIC      "\177ELF"

struct metal_program {
	id library;
	size_t name_count;
	char *names[]; /* of its kernels */
};

id metal_library_of(const struct rig_program *program)
{
	return ((const struct metal_program *)program->priv)->library;
}

/* Warnings come as an error beside a library, so only the library tells of success. */
int metal_compile(id device, const char *source, id *library)
{
	id text = metal_string(source), options, error = NULL;

	if (!text)
		return error_set(-ENOEXEC, "the program is neither a .metallib nor UTF-8 source");
	options = ns_init(ns_alloc(metal.options_class));
	if (!options)
		return error_no_memory();
	mtl_set_fast_math(options, false);
	*library = mtl_compile(device, text, options, &error);
	metal_release(options);
	if (!*library)
		return error_set(-ENOEXEC, "the Metal source does not compile:\n%s",
				 metal_error_text(error));
	return 0;
}

static int load_source(id device, const char *code, size_t bytes, id *library)
{
	char *source = strndup(code, bytes);
	int err = source ? metal_compile(device, source, library) : error_no_memory();

	free(source);
	return err;
}

static int load_metallib(id device, const void *code, size_t bytes, id *library)
{
	/* With no destructor, it keeps a copy of the bytes. */
	id data = metal.create_data(code, bytes, NULL, NULL), error = NULL;

	if (!data)
		return error_no_memory();
	*library = mtl_load(device, data, &error);
	metal.release_data(data);
	if (!*library)
		return error_set(-ENOEXEC,
				 "the program is not a .metallib that this Mac can load: %s",
				 metal_error_text(error));
	return 0;
}

static bool starts_with(const char *code, size_t bytes, const char *magic)
{
	return bytes >= strlen(magic) && !memcmp(code, magic, strlen(magic));
}

static int load_library(id device, const char *code, size_t bytes, id *library)
{
	if (starts_with(code, bytes, ELF_MAGIC))
		return error_set(
			-ENOEXEC,
			"the program is an ELF file; Metal takes its own source or a .metallib");
	/* Source may end in a NUL, but has no other. */
	if (starts_with(code, bytes, METALLIB_MAGIC) || memchr(code, '\0', bytes - 1))
		return load_metallib(device, code, bytes, library);
	return load_source(device, code, bytes, library);
}

static bool is_kernel(id library, id name)
{
	id function = mtl_new_function(library, name);
	bool is = mtl_function_type(function) == MTLFunctionTypeKernel;

	metal_release(function);
	return is;
}

static int compare_names(const void *a, const void *b)
{
	return strcmp(*(char *const *)a, *(char *const *)b);
}

static int list_kernels(struct rig_program *program, id names, size_t count)
{
	struct metal_program *own = program->priv;
	int err;

	for (size_t i = 0; i < count; i++) {
		id name = ns_array_at(names, i);

		if (!is_kernel(own->library, name))
			continue;
		own->names[own->name_count] = strdup(metal_text(name));
		if (!own->names[own->name_count++])
			return error_no_memory();
	}
	qsort(own->names, own->name_count, sizeof(char *), compare_names);
	err = program_reserve(program, own->name_count, 0);
	for (size_t i = 0; i < program->kernel_count; i++)
		program->kernels[i].info.name = own->names[i];
	return err;
}

int metal_program_load(struct rig_program *program, const void *code, size_t bytes)
{
	AUTORELEASE_POOL;
	struct metal_program *own;
	id library, names;
	size_t count;
	int err = load_library(metal_device_of(program->device)->device, code, bytes, &library);

	if (err)
		return err;
	names = mtl_function_names(library);
	count = ns_array_count(names);
	own = program->priv = calloc(1, sizeof(*own) + count * sizeof(char *));
	if (!own) {
		metal_release(library);
		return error_no_memory();
	}
	own->library = library;
	err = list_kernels(program, names, count);
	if (err)
		metal_program_free(program);
	return err;
}

void metal_program_free(struct rig_program *program)
{
	struct metal_program *own = program->priv;

	for (size_t i = 0; i < program->kernel_count; i++)
		metal_kernel_free(&program->kernels[i]);
	for (size_t i = 0; i < own->name_count; i++)
		free(own->names[i]);
	metal_release(own->library);
	free(own);
}

int metal_make_pipeline(id device, id library, const char *name, id *pipeline, id *reflection)
{
	const uint64_t options = MTLPipelineOptionArgumentInfo | MTLPipelineOptionBufferTypeInfo;
	id text = metal_string(name), error = NULL;
	id function = text ? mtl_new_function(library, text) : NULL;
	int err = 0;

	if (!function)
		return error_set(-ENOEXEC, "Metal cannot load %s", name);
	/* Metal ends the process if it is asked for the pipeline of such a function. */
	if (ns_dictionary_count(mtl_function_constants(function))) {
		err = error_set(
			-EOPNOTSUPP,
			"%s has function constants, which rig cannot set; make them arguments",
			name);
	} else {
		*pipeline = mtl_new_pipeline(device, function, options, reflection, &error);
		if (!*pipeline)
			err = error_set(-ENOEXEC, "%s does not compile for this GPU:\n%s", name,
					metal_error_text(error));
	}
	metal_release(function);
	return err;
}
