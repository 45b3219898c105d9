// SPDX-License-Identifier: MIT
#include <rig/amd_abi.h>

#include "inspect.h"

struct args_of {
	const struct rig_amd_object *object;
	uint32_t kernel;
	int (*get)(const struct rig_amd_object *object, uint32_t kernel, uint32_t index,
		   struct rig_amd_arg *arg);
};

static json_t *describe_arg(const void *context, uint32_t index)
{
	const struct args_of *args = context;
	struct rig_amd_arg arg = { .size = sizeof(arg) };

	if (args->get(args->object, args->kernel, index, &arg))
		return NULL;
	return INSPECT_OBJECT({ "offset", json_integer(arg.offset) },
			      { "size", json_integer(arg.bytes) },
			      { "kind", inspect_string(arg.kind) });
}

static json_t *describe_args(const struct rig_amd_kernel *kernel, const struct args_of *args,
			     uint32_t count)
{
	if (kernel->flags & RIG_AMD_KERNEL_NO_METADATA)
		return json_null();
	return inspect_list(args, count, describe_arg);
}

static json_t *describe_kernel(const void *object, uint32_t index)
{
	const struct args_of explicit = { object, index, rig_amd_object_get_arg };
	const struct args_of hidden = { object, index, rig_amd_object_get_hidden_arg };
	struct rig_amd_kernel kernel = { .size = sizeof(kernel) };

	if (rig_amd_object_get_kernel(object, index, &kernel))
		return NULL;
	return INSPECT_OBJECT(
		{ "name", inspect_string(kernel.name) },
		{ "arg_bytes", json_integer(kernel.arg_bytes) },
		{ "explicit_arg_bytes", json_integer(kernel.explicit_arg_bytes) },
		{ "shared_bytes", json_integer(kernel.shared_bytes) },
		{ "private_bytes", json_integer(kernel.private_bytes) },
		{ "unbounded_stack",
		  json_boolean(kernel.properties & RIG_AMD_PROPERTY_DYNAMIC_STACK) },
		{ "warp_threads",
		  json_integer(kernel.properties & RIG_AMD_PROPERTY_WAVE32 ? 32 : 64) },
		{ "max_block_threads", inspect_limit(kernel.max_threads) },
		{ "required_block", inspect_shape(kernel.required_block) },
		{ "code_offset", json_integer(kernel.code_offset) },
		{ "args", describe_args(&kernel, &explicit, kernel.arg_count) },
		{ "hidden_args", describe_args(&kernel, &hidden, kernel.hidden_arg_count) });
}

static json_t *describe_global(const void *object, uint32_t index)
{
	struct rig_amd_global global = { .size = sizeof(global) };

	if (rig_amd_object_get_global(object, index, &global))
		return NULL;
	return INSPECT_OBJECT(
		{ "name", inspect_string(global.name) },
		{ "space",
		  json_string(global.flags & RIG_AMD_GLOBAL_CONSTANT ? "constant" : "device") },
		{ "offset", json_integer(global.offset) }, { "size", json_integer(global.bytes) });
}

static json_t *describe_object(const struct rig_amd_object *object)
{
	static const char *const modes[] = {
		[RIG_AMD_MODE_UNSUPPORTED] = "unsupported",
		[RIG_AMD_MODE_ANY] = "any",
		[RIG_AMD_MODE_OFF] = "off",
		[RIG_AMD_MODE_ON] = "on",
	};
	struct rig_amd_object_info info = { .size = sizeof(info) };

	if (rig_amd_object_get_info(object, &info))
		return NULL;
	return INSPECT_OBJECT(
		{ "format", json_string("code_object") }, { "target", json_string(info.target) },
		{ "code_object_version", json_integer(info.version) },
		{ "xnack", json_string(modes[info.xnack]) },
		{ "sramecc", json_string(modes[info.sramecc]) },
		{ "linked", json_boolean(!(info.flags & RIG_AMD_OBJECT_RELOCATABLE)) },
		{ "image_bytes", json_integer(info.image_bytes) },
		{ "kernels", inspect_list(object, info.kernel_count, describe_kernel) },
		{ "globals", inspect_list(object, info.global_count, describe_global) });
}

int inspect_amd_object(struct inspection *inspection, const void *data, size_t size)
{
	struct rig_amd_object *object;
	int status;

	if (rig_amd_object_parse(data, size, &object))
		return inspect_fail(inspection);
	status = inspect_add(inspection, describe_object(object));
	rig_amd_object_free(object);
	return status;
}

static json_t *describe_entry(const void *bundle, uint32_t index)
{
	struct rig_amd_bundle_entry entry = { .size = sizeof(entry) };

	if (rig_amd_bundle_get_entry(bundle, index, &entry))
		return NULL;
	return INSPECT_OBJECT({ "target", inspect_string(entry.target) },
			      { "format", json_string(entry.target ? "code_object" : "other") },
			      { "size", json_integer(entry.bytes) },
			      { "id", inspect_string(entry.id) });
}

static int inspect_entry(struct inspection *inspection, const struct rig_amd_bundle *bundle,
			 uint32_t index)
{
	struct rig_amd_bundle_entry entry = { .size = sizeof(entry) };

	if (rig_amd_bundle_get_entry(bundle, index, &entry))
		return inspect_fail(inspection);
	if (!entry.target)
		return inspect_add(inspection, json_pack("{sn}", "kernels"));
	return inspect_amd_object(inspection, entry.data, entry.bytes);
}

int inspect_amd_bundle(struct inspection *inspection, const void *data, size_t size)
{
	struct rig_amd_bundle_info info = { .size = sizeof(info) };
	struct rig_amd_bundle *bundle = NULL;
	uint32_t index = 0;
	int status;

	if (rig_amd_bundle_parse(data, size, &bundle) || rig_amd_bundle_get_info(bundle, &info))
		status = inspect_fail(inspection);
	else
		status = inspect_choose(inspection, "bundle",
					inspect_list(bundle, info.entry_count, describe_entry),
					"code_object", &index);
	if (!status)
		status = inspect_entry(inspection, bundle, index);
	rig_amd_bundle_free(bundle);
	return status;
}
