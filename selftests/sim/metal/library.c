// SPDX-License-Identifier: MIT
/* Libraries, functions, pipelines and reflection. */
#include <stdlib.h>
#include <string.h>

#include "metal/metal.h"

/* The stand-in's .metallib is these bytes, with their NUL, and then source. */
#define METALLIB_START "MTLB"
#define SIMD_WIDTH     32

enum {
	LIBRARY_UNSUPPORTED = 1,
	LIBRARY_INTERNAL,
	LIBRARY_COMPILE_FAILURE,
	LIBRARY_COMPILE_WARNING
};
enum {
	FUNCTION_VERTEX = 1,
	FUNCTION_KERNEL = 3
};
enum {
	OPTION_ARGUMENT_INFO = 1,
	OPTION_BUFFER_TYPE_INFO = 2
};
enum {
	BINDING_BUFFER,
	BINDING_THREADGROUP,
	BINDING_TEXTURE
};
enum {
	ACCESS_READ_ONLY,
	ACCESS_READ_WRITE
};

struct library {
	struct object object;
	struct device *device;
	struct shader *shaders;
	size_t count;
};

struct binding {
	struct object object;
	const struct parameter *parameter;
};

static void set_fast_math(void *self, SEL selector, signed char is_enabled)
{
	REQUIRE(is_enabled == 0 || is_enabled == 1, "%s is given %d for a BOOL", selector,
		is_enabled);
}

static const struct class options_class = {
	.name = "MTLCompileOptions",
	.bytes = sizeof(struct object),
	.methods = METHODS({ "setFastMathEnabled:", "vc", set_fast_math }),
};

static void *function_constants(struct pipeline *self, SEL selector)
{
	struct array *constants = sim_objc_create(&dictionary_class);

	if (self->shader->has_constants)
		array_add(constants, new_string("constant"));
	return sim_objc_autorelease(constants);
}

GETTER(function_type, struct pipeline, self->shader->is_kernel ? FUNCTION_KERNEL : FUNCTION_VERTEX)

static const struct class function_class = {
	.name = "MTLFunction",
	.bytes = sizeof(struct pipeline),
	.methods = METHODS({ "functionType", "Q", function_type },
			   { "functionConstantsDictionary", "@", function_constants }),
};

static void *function_names(struct library *self, SEL selector)
{
	struct array *names = sim_objc_create(&array_class);

	for (size_t i = 0; i < self->count; i++)
		array_add(names, new_string(self->shaders[i].name));
	return sim_objc_autorelease(names);
}

static void *new_function(struct library *self, SEL selector, struct string *name)
{
	sim_objc_expect(name, &string_class);
	for (size_t i = 0; i < self->count; i++) {
		struct pipeline *function;

		if (strcmp(self->shaders[i].name, name->text) != 0)
			continue;
		function = sim_objc_create(&function_class);
		function->device = self->device;
		function->shader = &self->shaders[i];
		return function;
	}
	return NULL;
}

static const struct class library_class = {
	.name = "MTLLibrary",
	.bytes = sizeof(struct library),
	.methods = METHODS({ "functionNames", "@", function_names },
			   { "newFunctionWithName:", "@@", new_function }),
};

static void *report(void **error, int64_t code, const char *description)
{
	if (error)
		*error = sim_objc_autorelease(new_error(code, description));
	return NULL;
}

static void *new_library(struct device *device, const char *source, void **error)
{
	struct library *library;
	char *log;

	if (creation_fails())
		return report(error, LIBRARY_INTERNAL, "the compiler service was interrupted");
	library = sim_objc_create(&library_class);
	library->device = device;
	log = compile(source, &library->shaders, &library->count);
	if (!log) {
		/* As after a warning, which is no failure. */
		report(error, LIBRARY_COMPILE_WARNING, "Compilation succeeded with warnings");
		return library;
	}
	report(error, LIBRARY_COMPILE_FAILURE, log);
	free(log);
	sim_objc_release(library);
	return NULL;
}

void *new_library_with_source(struct device *device, SEL selector, void *source, void *options,
			      void **error)
{
	const struct string *text = sim_objc_expect(source, &string_class);

	if (options)
		sim_objc_expect(options, &options_class);
	return new_library(device, text->text, error);
}

void *new_library_with_data(struct device *device, SEL selector, void *data, void **error)
{
	const struct data *file = sim_objc_expect(data, &data_class);

	if (file->size < sizeof(METALLIB_START) || strcmp(file->bytes, METALLIB_START) != 0)
		return report(error, LIBRARY_UNSUPPORTED, "Invalid library file");
	return new_library(device, file->bytes + sizeof(METALLIB_START), error);
}

GETTER(binding_name, struct binding, sim_objc_autorelease(new_string(self->parameter->name)))
GETTER(binding_index, struct binding, self->parameter->index)
GETTER(binding_access, struct binding,
       self->parameter->is_const ? ACCESS_READ_ONLY : ACCESS_READ_WRITE)
GETTER(binding_bytes, struct binding, self->parameter->bytes)
GETTER(binding_alignment, struct binding, self->parameter->alignment)

static int64_t binding_type(struct binding *self, SEL selector)
{
	static const int64_t types[] = {
		[FROM_BUFFER] = BINDING_BUFFER,
		[FROM_THREADGROUP] = BINDING_THREADGROUP,
		[FROM_TEXTURE] = BINDING_TEXTURE,
	};

	return types[self->parameter->source];
}

static const struct class binding_class = {
	.name = "MTLBinding",
	.bytes = sizeof(struct binding),
	.methods = METHODS({ "name", "@", binding_name }, { "type", "q", binding_type },
			   { "index", "Q", binding_index }, { "access", "Q", binding_access }),
};

static const struct class buffer_binding_class = {
	.name = "MTLBufferBinding",
	.parent = &binding_class,
	.bytes = sizeof(struct binding),
	.methods = METHODS({ "bufferDataSize", "Q", binding_bytes },
			   { "bufferAlignment", "Q", binding_alignment }),
};

static const struct class threadgroup_binding_class = {
	.name = "MTLThreadgroupBinding",
	.parent = &binding_class,
	.bytes = sizeof(struct binding),
	.methods = METHODS({ "threadgroupMemoryDataSize", "Q", binding_bytes }),
};

static void *bindings(struct pipeline *self, SEL selector)
{
	static const struct class *const classes[SOURCE_COUNT] = {
		[FROM_BUFFER] = &buffer_binding_class,
		[FROM_THREADGROUP] = &threadgroup_binding_class,
		[FROM_TEXTURE] = &binding_class,
	};
	struct array *all = sim_objc_create(&array_class);

	for (size_t i = 0; i < self->shader->parameter_count; i++) {
		const struct parameter *parameter = &self->shader->parameters[i];
		struct binding *binding;

		if (!classes[parameter->source])
			continue;
		binding = sim_objc_create(classes[parameter->source]);
		binding->parameter = parameter;
		array_add(all, binding);
	}
	return sim_objc_autorelease(all);
}

static const struct class reflection_class = {
	.name = "MTLComputePipelineReflection",
	.bytes = sizeof(struct pipeline),
	.methods = METHODS({ "bindings", "@", bindings }),
};

GETTER(max_threads, void, THREADGROUP_THREADS)
GETTER(execution_width, void, SIMD_WIDTH)
GETTER(static_bytes, struct pipeline, self->shader->static_bytes)

const struct class pipeline_class = {
	.name = "MTLComputePipelineState",
	.bytes = sizeof(struct pipeline),
	.methods = METHODS({ "maxTotalThreadsPerThreadgroup", "Q", max_threads },
			   { "threadExecutionWidth", "Q", execution_width },
			   { "staticThreadgroupMemoryLength", "Q", static_bytes }),
};

static void *new_view(const struct class *class, const struct pipeline *function)
{
	struct pipeline *view = sim_objc_create(class);

	view->device = function->device;
	view->shader = function->shader;
	return view;
}

void *new_pipeline(struct device *device, SEL selector, void *function, uint64_t options,
		   void **reflection, void **error)
{
	const struct pipeline *chosen = sim_objc_expect(function, &function_class);
	const struct shader *shader = chosen->shader;

	REQUIRE(chosen->device == device && shader->is_kernel, "%s is no kernel of this device",
		shader->name);
	REQUIRE(!shader->has_constants, "%s needs its function constants", shader->name);
	REQUIRE(!(options & ~(OPTION_ARGUMENT_INFO | OPTION_BUFFER_TYPE_INFO)),
		"unknown pipeline options %#lx", options);
	if (creation_fails())
		return report(error, LIBRARY_INTERNAL, "the compiler service was interrupted");
	if (shader->static_bytes > THREADGROUP_BYTES)
		return report(error, LIBRARY_COMPILE_FAILURE,
			      "Threadgroup memory size exceeds the maximum allowed");
	if (reflection && (options & OPTION_ARGUMENT_INFO))
		*reflection = sim_objc_autorelease(new_view(&reflection_class, chosen));
	return new_view(&pipeline_class, chosen);
}

REGISTER_CLASSES(&options_class, &function_class, &library_class, &binding_class,
		 &buffer_binding_class, &threadgroup_binding_class, &reflection_class,
		 &pipeline_class)
